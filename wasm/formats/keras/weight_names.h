// Keras 3 calls a layer's group after its class and numbers its variables, and the older layout
// says a layer's name twice. This gives each tensor the name that a person would: "head/kernel".
#pragma once

#include <vector>

#include "formats/keras/hdf5_lister.h"

namespace loupe::keras {

// Sets readable names and roles, and ties optimizer state to its variable where its name says
// which. Keras 3's own layout only numbers that state.
void NameWeights(const hdf5::GroupNames& group_names, std::vector<StoredTensor>& tensors);

}  // namespace loupe::keras
