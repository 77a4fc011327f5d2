// Which tensors go into a file of NumPy or safetensors, and under which names.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "base/reflect.h"
#include "features/checkpoints/cut.h"

namespace loupe {

enum class ArrayFormat { kNpy, kNpz, kSafetensors };
LOUPE_ENUM(ArrayFormat, "npy, npz, safetensors")

// Borrows the entries.
struct ArrayPlan {
  ArrayFormat format = ArrayFormat::kNpy;
  std::vector<KeptTensor> arrays;  // In the order of the file, with their names as keys.
  std::vector<std::string> notes;  // What is left out or widened.
  std::string header;              // Of a safetensors file.
};

// "dense/kernel/.ATTRIBUTES/VARIABLE_VALUE" is named "dense/kernel". Names are distinct, and in
// NumPy's formats safe as paths in a zip. Fails if no tensor fits the format, or if one that does
// cannot be read.
Result<ArrayPlan> PlanArrays(const Weights& weights, const std::vector<KeptTensor>& tensors,
                             ArrayFormat format);

}  // namespace loupe
