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

// Points into the checkpoint's entries, so the checkpoint must outlive it.
struct ArrayPlan {
  ArrayFormat format = ArrayFormat::kNpy;
  std::vector<KeptTensor> arrays;  // In the order of the file, with their names as keys.
  std::vector<std::string> notes;  // Sentences for the user on what is left out or widened.
  std::string header;              // Of a safetensors file.
};

// Chooses names and an order, and reads nothing. A tensor is named by its path.
// Names are distinct, and for NumPy also safe as paths in a zip. Fails if
// no tensor fits the format, if one that does cannot be read, or if the format cannot hold so many
// tensors or such long names.
Result<ArrayPlan> PlanArrays(const Weights& weights, const std::vector<KeptTensor>& tensors,
                             ArrayFormat format);

}  // namespace loupe
