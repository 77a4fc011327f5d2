// Reads the header of a .npy file. It is a Python literal, and not JSON:
// {'descr': '<f4', 'fortran_order': False, 'shape': (3,), }
#pragma once

#include <optional>

#include "formats/weight_files/stored_tensor.h"

namespace loupe {

constexpr uint32_t kMaxNpyHeaderBytes = 1 << 20;

// Describes the array that is the whole of `npy`, and settles it. Returns the problem of a read,
// which may be pending. A header that is wrong only spoils the array.
std::optional<Problem> ReadNpyHeader(const File& npy, StoredTensor& array);

}  // namespace loupe
