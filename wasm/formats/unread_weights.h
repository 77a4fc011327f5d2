// Files whose names mislead about weights. weight_files/ implements this.
#pragma once

#include "formats/finding.h"

namespace loupe {

// Adds a problem to `found` for such files among `paths`, so that nobody wonders where they went.
// Call it after every format has looked, since it skips the files that a unit has taken.
void ReportUnreadWeights(const Paths& paths, Heads& heads, Discovery& found);

// A .pth.tar is seldom a tar: the files that hold weights and so are not to be unpacked.
// The formats have asked for the heads of such files.
Paths TarsOfWeights(const std::vector<FileHead>& heads);

}  // namespace loupe
