// Finds the tensors and the plain values in what torch.save was given. A key is the steps that
// lead there, joined by dots, so that a whole module gets the names of its state_dict.
#pragma once

#include "formats/pytorch/pickle.h"
#include "formats/pytorch/rebuilding.h"
#include "formats/weight_files/tensor_listing.h"

namespace loupe::pytorch {

constexpr size_t kMaxPickleDepth = 500;  // Python cannot write deeper ones by default.
constexpr size_t kMaxPlainValues = 1000;

// Adds them and the pickle's globals to `listing`, which must be that of `rebuilder`.
void ListPickle(const Pickle& pickle, const File& file, Rebuilder& rebuilder,
                TensorListing& listing);

}  // namespace loupe::pytorch
