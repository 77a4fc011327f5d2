// A tensor that need not be in memory, as the viewer reads it.
#pragma once

#include <cstdint>
#include <optional>
#include <utility>

#include "model/tensor/slice.h"
#include "model/tensor/tensor.h"

namespace loupe {

// Reads may fail, and may be pending as in io/file.h.
class TensorSource {
 public:
  virtual ~TensorSource() = default;

  virtual DType dtype() const = 0;
  virtual const Shape& shape() const = 0;

  // Roughly what an element costs to read and to hold. At least 1.
  virtual uint64_t bytes_per_element() const = 0;

  // The elements [first, first + count), which must exist, as a tensor of shape [count].
  virtual Result<Tensor> Read(uint64_t first, uint64_t count) const = 0;

  // The length in bytes of the longest element of a string tensor.
  virtual Result<uint64_t> LongestString() const = 0;

  // The whole tensor if it is in memory, and else null.
  virtual const Tensor* whole() const { return nullptr; }

  const DTypeInfo& info() const { return InfoOf(dtype()); }
};

// A source for a tensor that is already in memory. Its reads are never pending.
class MemorySource final : public TensorSource {
 public:
  explicit MemorySource(Tensor tensor) : tensor_(std::move(tensor)) {}

  DType dtype() const override { return tensor_.dtype(); }
  const Shape& shape() const override { return tensor_.shape(); }
  uint64_t bytes_per_element() const override;
  Result<Tensor> Read(uint64_t first, uint64_t count) const override;
  Result<uint64_t> LongestString() const override;
  const Tensor* whole() const override { return &tensor_; }

 private:
  Tensor tensor_;
  mutable std::optional<uint64_t> longest_;
};

// Reads the slice's elements from position `first`, which must exist, as a flat tensor. It gives at
// least one and at most `most`, and stops before it would touch more than a few megabytes, however
// far apart they lie. May be pending.
Result<Tensor> Gather(const TensorSource& source, const Slice& slice, uint64_t first,
                      uint64_t most);

}  // namespace loupe
