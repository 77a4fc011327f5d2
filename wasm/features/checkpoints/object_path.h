// Finds what a user's path, such as "model/encoder", names in a checkpoint.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "base/reflect.h"
#include "model/weights/weights.h"

namespace loupe {

struct FoundObject {
  uint32_t node = 0;
  ObjectRoute route;  // The path's last step. It has no parent if the path is empty.
};

// Follows any route from `start`, not only the one in the keys. Names may be escaped as in keys or
// plain, and a tensor's key names its object.
Result<FoundObject> FindObject(const Weights& weights, uint32_t start, Bytes path);

// Without the slashes at its ends.
Bytes Trimmed(Bytes path);

// For checkpoints without objects: whether `name` is `pattern` or lies in that name scope. `*`
// stands for any characters.
bool IsInScope(Bytes name, Bytes pattern, char separator = '/');

struct Branch {
  std::string name;
  std::string path;
  bool has_branches = false;
  LOUPE_FIELDS(Branch, name, path, has_branches)
};

struct Branches {
  std::vector<Branch> first;
  uint32_t count = 0;
  LOUPE_FIELDS(Branches, first, count)
};

// The children of an object, but for those known to hold no values; or the parts of a name scope.
Result<Branches> BranchesOf(const Weights& weights, Bytes path, size_t most);

}  // namespace loupe
