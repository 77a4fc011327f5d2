// Keras 3 lists a model's weights in its optimizer, so their first route, and with it their keys,
// often go through the optimizer. Its state per weight is not stored as slots either. This works
// out where a person would look for both.
#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "model/weights/weights.h"

namespace loupe {

struct KerasSlot {
  uint32_t variable = 0;
  std::string name;  // Such as "momentum".
};

// Both maps are keyed by object node. Only variables without children are moved, so that the tree
// of objects stays a tree.
struct KerasLayout {
  std::map<uint32_t, ObjectRoute> weights;  // The first route that avoids the optimizer's list.
  std::map<uint32_t, KerasSlot> slots;  // Optimizer state, with the variable that it belongs to.
};

// Reads nothing. The result is empty for a checkpoint that Keras 3 did not write.
KerasLayout FindKerasLayout(const Weights& weights);

}  // namespace loupe
