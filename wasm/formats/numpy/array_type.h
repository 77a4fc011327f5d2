// NumPy's codes for dtypes, as .npy files and pickles spell them.
#pragma once

#include "formats/weight_files/stored_tensor.h"

namespace loupe {

// Sets the dtype and the byte order from a code such as "<f4" or "U8". The byte order is optional.
void SetArrayType(Bytes code, StoredTensor& array);

}  // namespace loupe
