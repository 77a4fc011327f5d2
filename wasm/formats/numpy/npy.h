// NumPy's file format. It has no bfloat16, float8 or 4-bit types, so those are widened, exactly,
// to float32 or to 8 bits.
#pragma once

#include <cstdint>
#include <string>

#include "model/tensor/tensor.h"

namespace loupe {

bool NumPyLacksFloat(DType dtype);

// The bytes that each element takes in the file.
size_t NpyWidth(const Tensor& tensor);

// For elements of the tensor's dtype.
std::string NpyHeader(const Tensor& tensor, const Shape& shape, size_t width);

void AppendNpyElement(const Tensor& tensor, uint64_t index, size_t width, std::string& out);

}  // namespace loupe
