// The formats that are read. This is the workspace's only way to them.
#pragma once

#include <string_view>

#include "formats/format.h"

namespace loupe {

// Finds the units of every format. It reads nothing, and asks for the bytes that it needs through
// Discovery::wanted_heads.
Discovery Discover(const Listing& listing);

// Says which files to open when the user has named one.
Companions FindCompanions(const Choice& choice);

// Null if there is none of that name.
const Format* FindFormat(std::string_view name);

}  // namespace loupe
