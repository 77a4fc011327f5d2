#pragma once

#include "checkpoint/read_tensor.h"
#include "tensor/source.h"

namespace loupe {

// A bundle's tensor, read by range. Borrows its arguments; the entry must have values.
class EntrySource final : public TensorSource {
 public:
  EntrySource(const Bundle& bundle, const BundleEntry& entry) : bundle_(bundle), entry_(entry) {}

  DType dtype() const override { return entry_.dtype; }
  const Shape& shape() const override { return entry_.shape; }

  uint64_t bytes_per_element() const override {
    if (dtype() != DType::kString) return info().bytes;
    return sizeof(std::string) + entry_.bytes / std::max<uint64_t>(entry_.elements, 1);
  }

  Result<Tensor> Read(uint64_t first, uint64_t count) const override {
    return ReadElements(bundle_, entry_, first, count);
  }

  Result<uint64_t> LongestString() const override { return FindLongestString(bundle_, entry_); }

 private:
  const Bundle& bundle_;
  const BundleEntry& entry_;
};

}  // namespace loupe
