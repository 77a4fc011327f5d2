// A tensor in memory.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "base/bytes.h"
#include "base/result.h"
#include "model/tensor/dtype.h"

namespace loupe {

using Shape = std::vector<int64_t>;

// Elements in row-major order. Fewer may be stored than the shape needs: the last one then
// repeats, and with none stored all are zero or "". Copies share the elements.
class Tensor {
 public:
  // These fail with "bad_tensor" if the elements do not fit the shape or the dtype. The message is
  // a noun phrase, for RecordFiles::Within(). If `elements` has no owner, its bytes must outlive
  // the tensor and all copies of it.
  static Result<Tensor> OfFixedWidth(DType dtype, Shape shape, SharedBytes elements);
  static Result<Tensor> OfStrings(Shape shape, std::vector<std::string> elements);

  DType dtype() const { return dtype_; }
  const DTypeInfo& info() const { return InfoOf(dtype_); }
  const Shape& shape() const { return shape_; }
  uint64_t size() const { return size_; }
  uint64_t stored_size() const { return stored_size_; }

  // The little-endian bytes of one element, or the string itself. The view is valid for as long as
  // the tensor.
  Bytes Element(uint64_t index) const;

  // These convert elements to doubles, and require info().is_real().
  double Number(uint64_t index) const;
  void Widen(uint64_t first, std::span<double> out) const;

  // Calls `visit(numbers, repeats)` so as to cover every element in order, where each of
  // `numbers` stands for `repeats` elements. Takes time for the stored elements only.
  template <typename Visitor>
  void VisitNumbers(Visitor visit) const {
    std::array<double, 1024> buffer;
    for (uint64_t first = 0; first < stored_size_; first += buffer.size()) {
      const auto count = static_cast<size_t>(std::min<uint64_t>(stored_size_ - first, 1024));
      Widen(first, {buffer.data(), count});
      visit(std::span<const double>(buffer.data(), count), uint64_t{1});
    }
    if (stored_size_ == size_) return;
    buffer[0] = Number(size_ - 1);
    visit(std::span<const double>(buffer.data(), 1), size_ - stored_size_);
  }

  // The same elements under a shape of the same size.
  Tensor Reshaped(Shape shape) const;

 private:
  static Result<Tensor> Make(DType dtype, Shape shape, uint64_t stored_size);

  DType dtype_ = DType::kInvalid;
  Shape shape_;
  uint64_t size_ = 0;
  uint64_t stored_size_ = 0;
  SharedBytes elements_;
  std::shared_ptr<const std::vector<std::string>> strings_;
};

// The bytes of all elements, with an owner that keeps them alive. Requires a dtype of fixed width,
// and stored_size() == size().
inline SharedBytes ElementBytesOf(const Tensor& tensor) {
  return {Bytes(tensor.Element(0).data(), static_cast<size_t>(tensor.size()) * tensor.info().bytes),
          std::make_shared<Tensor>(tensor)};
}

// "[2, 3]"
std::string FormatShape(const Shape& shape);

}  // namespace loupe
