// Which parameter an optimizer's state belongs to. A state_dict only numbers the parameters, in the
// order in which the program happened to pass them, so the order is never relied on.
#pragma once

#include <string>
#include <vector>

#include "formats/pytorch/pickle.h"
#include "formats/weight_files/stored_tensor.h"

namespace loupe::pytorch {

// Where a tensor was found in the pickle.
struct MetTensor {
  const Pickled* call = nullptr;
  const Pickled* parent = nullptr;
  const Pickled* model = nullptr;  // The outermost whole module that it is in, or else its parent.
  std::string name_in_model;
  std::string name_in_parent;
};

// Whether it is the dict of an optimizer, with "state" and "param_groups".
bool IsOptimizer(const Pickled& value);

// Sets `parameter_key` and `slot_name` where the state is keyed by the parameter itself or its name
// is saved, or where the shapes leave only one choice. `met` has an item for each of `tensors`.
void TieOptimizers(const std::vector<const Pickled*>& optimizers, const std::vector<MetTensor>& met,
                   std::vector<StoredTensor>& tensors);

}  // namespace loupe::pytorch
