// Which logs make up one training. docs/trainings.md gives the rules to users.
#pragma once

#include "formats/finding.h"

namespace loupe {

// As Format::find. Each unit is a training, named by its folder.
void FindTrainings(const Paths& paths, Heads& heads, Discovery& found);

// As Format::add_companions. A log that is named alone brings the configs of its folder.
void AddConfigsOfLog(const std::string& name, const Paths& neighbours, Heads& heads,
                     Paths& companions);

}  // namespace loupe
