// Takes a part of a checkpoint, as `checkpoint extract` does: makes some object the new root, drops
// others, and works out which tensors remain and under which keys.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/reflect.h"
#include "features/checkpoints/tree.h"

namespace loupe {

// Paths are as for FindObject(), from the checkpoint's root. A path to drop that names nothing
// inside `root` is tried from there. Without an object graph they are name scopes,
// of the paths in the tree or of the keys.
struct Cut {
  std::string root;
  std::vector<std::string> drop;             // Removes only the last edge of each path.
  std::vector<std::string> drop_everywhere;  // Removes every edge that leads to each object.
  LOUPE_FIELDS(Cut, root, drop, drop_everywhere)
};

struct KeptTensor {
  const WeightEntry* entry = nullptr;
  std::string key;   // Its key in the new checkpoint.
  std::string path;  // Its path from the new root, by which a file of arrays names it.
};

// An object that was dropped, and stays because another route leads to it.
struct Survivor {
  std::string dropped;
  std::string path;
  LOUPE_FIELDS(Survivor, dropped, path)
};

// What a cut leaves. Points into the checkpoint's entries, so the checkpoint must outlive it.
struct Remainder {
  std::vector<KeptTensor> tensors;   // Without the object graph.
  std::optional<std::string> graph;  // The new object graph, serialised, if there is one.
  uint32_t objects = 0;
  std::vector<Survivor> survivors;
  std::vector<std::string> notes;  // Sentences about what else the user may not expect.
  std::optional<Problem> unsafe;   // Why TensorFlow could not restore it as a checkpoint.
};

// Reads nothing. Fails if a path names nothing, or if the cut leaves no tensor.
Result<Remainder> ApplyCut(const CheckpointTree& tree, const Cut& cut);

}  // namespace loupe
