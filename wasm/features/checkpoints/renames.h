#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

namespace loupe {

struct RenameSide {
  std::string_view key;
  std::optional<uint32_t> fingerprint;
  uint64_t elements = 0;
  bool is_optimizer_state = false;
};

struct GuessedRename {
  size_t from = 0;
  size_t to = 0;
};

// Pairs removed with added tensors, all of one dtype and shape and in order of key. Each is used
// at most once. The best evidence is a fingerprint that no third tensor has; then comes the name.
std::vector<GuessedRename> GuessRenames(const std::vector<RenameSide>& removed,
                                        const std::vector<RenameSide>& added);

}  // namespace loupe
