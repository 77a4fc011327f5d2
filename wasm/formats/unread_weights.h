// Files that are named like weights, and were not read.
#pragma once

#include "formats/finding.h"

namespace loupe {

// Adds a problem to `found` for such files among `paths`, so that nobody wonders where they went.
// Call it after every format has looked, since it skips the files that a unit has taken.
void ReportUnreadWeights(const Paths& paths, Heads& heads, Discovery& found);

}  // namespace loupe
