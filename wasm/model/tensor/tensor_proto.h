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

// Decodes a serialised TensorProto, and fails with "bad_tensor". The result points into `proto`
// where it can, and shares its owner. If it has none, its bytes must outlive the tensor.
Result<Tensor> DecodeTensor(const SharedBytes& proto);

// The same for a parsed message. The elements are copied.
Result<Tensor> DecodeTensor(const pb::Tensor& proto);

// Whether the proto has no dtype, which is how a dump marks an output that it did not describe.
bool IsPlaceholderTensor(Bytes proto);

}  // namespace loupe
