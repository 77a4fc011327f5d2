// Writes NumPy's .npy format: NpyHeader(), and then each element in row-major order. NumPy has no
// bfloat16, float8 or 4-bit types, so those are widened, exactly, to float32 or to 8 bits.
#pragma once

#include <cstdint>
#include <string>

#include "model/tensor/tensor.h"

namespace loupe {

// Whether `dtype` is a float that is written as float32 because NumPy lacks it.
bool NumPyLacksFloat(DType dtype);

// The bytes that each element takes in the file. For strings, that is the length of the longest.
size_t NpyWidth(const Tensor& tensor);

// The header of an array of `shape`, whose elements take `width` bytes. Only the dtype of `tensor`
// is used, so it may be any block of the array.
std::string NpyHeader(const Tensor& tensor, const Shape& shape, size_t width);

// `width` is that of the header, and at least NpyWidth(tensor). Strings are padded to it with
// zeros.
void AppendNpyElement(const Tensor& tensor, uint64_t index, size_t width, std::string& out);

}  // namespace loupe
