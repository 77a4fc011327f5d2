// From TensorFlow's TensorProto to a Tensor. The message of a problem is a noun phrase, for
// RecordFiles::Within().
#pragma once

#include <array>
#include <cstdint>

#include "base/bytes.h"
#include "base/result.h"
#include "model/tensor/tensor.h"

namespace loupe {

namespace pb {
class Tensor;
}

// A complete tensor of fixed width, as it lies in a record.
struct ScannedTensor {
  DType dtype = DType::kInvalid;
  size_t rank = 0;
  std::array<int64_t, 8> extents;
  Bytes elements;
};

// Scans without allocating. Returns false for any tensor whose elements do not all lie raw in
// `proto`, which is no sign of damage: use DecodeTensor() then.
bool ScanTensor(Bytes proto, ScannedTensor& tensor);

// Leaves the elements where they lie if it can, so the tensor lives on `proto`'s owner.
Result<Tensor> DecodeTensor(const SharedBytes& proto);

Result<Tensor> DecodeTensor(const pb::Tensor& proto);

// Whether the proto has no dtype, which is how a dump marks an output that it did not describe.
bool IsPlaceholderTensor(Bytes proto);

}  // namespace loupe
