// Guesses which tensors were renamed between two checkpoints.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

namespace loupe {

// A tensor that only one of the checkpoints has. `key` is borrowed.
struct RenameSide {
  std::string_view key;
  std::optional<uint32_t> fingerprint;
  uint64_t elements = 0;
  bool is_optimizer_state = false;
};

struct GuessedRename {
  size_t from = 0;  // An index into `removed`.
  size_t to = 0;    // An index into `added`.
};

// Pairs removed with added tensors, all of one dtype and shape and in order of key. Each is used
// at most once. The best evidence is a fingerprint that no third tensor has; then comes the name.
std::vector<GuessedRename> GuessRenames(const std::vector<RenameSide>& removed,
                                        const std::vector<RenameSide>& added);

}  // namespace loupe
