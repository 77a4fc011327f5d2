// Tensors as `tensorloupe export` spells them. A long one is written as the stream is drained, from
// a copy of the Tensor. If its bytes have no owner, they must outlive the stream.
#pragma once

#include "model/tensor/tensor.h"
#include "rpc/json_stream.h"

namespace loupe {

// The elements alone, as a flat list. Each function returns `out`.
JsonStream& WriteElements(const Tensor& tensor, JsonStream& out);

// An object with the dtype, the shape and the elements.
JsonStream& WriteTensor(const Tensor& tensor, JsonStream& out);

// The same object, for a scalar of a real `dtype` that is held as a double.
JsonStream& WriteScalar(DType dtype, double number, JsonStream& out);

}  // namespace loupe
