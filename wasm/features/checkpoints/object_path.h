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

// Follows `path` from the node `start` along any edges, not only those that the keys spell. Names
// may be escaped as in keys or plain, and a tensor's key names its object. Requires an object
// graph. Fails with "no_such_object", in a message that lists the names that do exist there.
Result<FoundObject> FindObject(const Weights& weights, uint32_t start, Bytes path);

// `path` without slashes at either end.
Bytes Trimmed(Bytes path);

// For checkpoints without objects: whether `name` is `pattern` or lies in that name scope. `*`
// stands for any characters.
bool IsInScope(Bytes name, Bytes pattern, char separator = '/');

// A child of an object or of a name scope, for choosing a path one level at a time.
struct Branch {
  std::string name;
  std::string path;
  bool has_branches = false;
  LOUPE_FIELDS(Branch, name, path, has_branches)
};

struct Branches {
  std::vector<Branch> first;  // The first few of the `count` children.
  uint32_t count = 0;
  LOUPE_FIELDS(Branches, first, count)
};

// Up to `most` children of the object at `path`, leaving out those known to hold no values. Without
// an object graph, the parts of that name scope. Fails as FindObject() does.
Result<Branches> BranchesOf(const Weights& weights, Bytes path, size_t most);

}  // namespace loupe
