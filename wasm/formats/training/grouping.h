// Which logs make up one training. docs/trainings.md gives the rules to users.
#pragma once

#include "formats/finding.h"

namespace loupe {

// As Format::find. Each unit is a training, named by its folder.
void FindTrainings(const Paths& paths, Heads& heads, Discovery& found);

}  // namespace loupe
