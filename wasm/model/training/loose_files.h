// Event files that the user has picked one by one have no folder to say which belong together.
#pragma once

#include <cstdint>
#include <vector>

#include "model/series/run.h"

namespace loupe {

// Sorts the `files` of `log`, which are positions in Run::files, into chains. A file joins a chain
// that had ended when it began, if it takes up that chain's steps and does not start from the
// beginning. The chains are in the order of their first files.
std::vector<std::vector<uint32_t>> ChainsOf(const Run& log, const std::vector<uint32_t>& files);

}  // namespace loupe
