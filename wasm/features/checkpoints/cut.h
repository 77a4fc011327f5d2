// What is left of a checkpoint, and under which keys, with a new root and without some objects.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/reflect.h"
#include "model/weights/weights.h"

namespace loupe {

// Paths are as for FindObject(), from the checkpoint's root. A path to drop that names nothing
// inside `root` is tried from there. Without an object graph they are name scopes.
struct Cut {
  std::string root;
  std::vector<std::string> drop;             // Cuts the last step of each path.
  std::vector<std::string> drop_everywhere;  // Cuts every step that leads to each object.
  LOUPE_FIELDS(Cut, root, drop, drop_everywhere)
};

struct KeptTensor {
  const WeightEntry* entry = nullptr;
  std::string key;
};

// An object that was dropped, and stays because another route leads to it.
struct Survivor {
  std::string dropped;
  std::string path;
  LOUPE_FIELDS(Survivor, dropped, path)
};

// Borrows the checkpoint.
struct Remainder {
  std::vector<KeptTensor> tensors;   // Without the object graph.
  std::optional<std::string> graph;  // Serialised.
  uint32_t objects = 0;
  std::vector<Survivor> survivors;
  std::vector<std::string> notes;  // Sentences about what else the user may not expect.
  std::optional<Problem> unsafe;   // Why TensorFlow could not restore it as a checkpoint.
};

// Fails if a path names nothing, or if the cut leaves no tensor.
Result<Remainder> ApplyCut(const Weights& weights, const Cut& cut);

}  // namespace loupe
