#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace loupe {

struct RenameSide {
  std::string_view key;
  uint32_t checksum = 0;
  uint64_t elements = 0;
};

struct GuessedRename {
  size_t from = 0;
  size_t to = 0;
};

// Pairs removed with added tensors, all of one dtype and shape and in order of key. Each is used
// at most once. The best evidence is a checksum that no third tensor has; then comes the name.
std::vector<GuessedRename> GuessRenames(const std::vector<RenameSide>& removed,
                                        const std::vector<RenameSide>& added);

}  // namespace loupe
