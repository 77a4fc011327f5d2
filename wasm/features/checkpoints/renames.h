// Guesses which tensors were renamed between two checkpoints.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/reflect.h"
#include "model/tensor/tensor.h"

namespace loupe {

// A tensor that only one of the checkpoints has. `path` and `shape` are borrowed.
struct RenameSide {
  std::string_view path;
  std::optional<uint32_t> fingerprint;
  uint64_t elements = 0;
  bool is_optimizer_state = false;
  const Shape* shape = nullptr;
};

struct GuessedRename {
  size_t from = 0;  // An index into `removed`.
  size_t to = 0;    // An index into `added`.
};

// What the paths of the earlier checkpoint have where those of the later have `to`, such as
// "module.". Either may be empty. It stands at their start, unless a wrapper of PyTorch's added it.
struct PrefixChange {
  std::string from;
  std::string to;
  LOUPE_FIELDS(PrefixChange, from, to)
};

struct PrefixRename {
  GuessedRename rename;
  PrefixChange prefix;
};

// Pairs the removed with the added tensors whose paths differ only in the wrappers of PyTorch, or
// in a prefix that most of them share. A "/" equals a ".". Each is used at most once.
std::vector<PrefixRename> FindPrefixRenames(const std::vector<RenameSide>& removed,
                                            const std::vector<RenameSide>& added);

// Pairs removed with added tensors, all of one dtype and shape and in order of path. Each is used
// at most once. The best evidence is a fingerprint that no third tensor has; then comes the name.
std::vector<GuessedRename> GuessRenames(const std::vector<RenameSide>& removed,
                                        const std::vector<RenameSide>& added);

}  // namespace loupe
