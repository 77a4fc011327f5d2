#pragma once

#include "projector/config.h"
#include "workspace/unit.h"

namespace loupe {

struct OpenProjector {
  FilesByPath files;
  ProjectorConfig config;
};

// Opened on first use; may be pending. It lives as long as anything else in the unit's Kept().
// Throws for a unit of another kind.
Result<const OpenProjector*> ProjectorOf(Unit& unit);

}  // namespace loupe
