// Files of weights in formats that have no reader.
#pragma once

#include "formats/finding.h"

namespace loupe {

// Adds a notice for those among `paths` that none of `found.units` has taken, so that nobody
// wonders where they went.
void ReportUnreadWeights(const Paths& paths, Heads& heads, Discovery& found);

}  // namespace loupe
