#include "model/tensor/tensor.h"

#include <utility>

#include "base/limits.h"
#include "base/text.h"

namespace loupe {
namespace {

Problem BadTensor(const std::string& what) {
  return {.code = "bad_tensor", .message = "a tensor " + what + ". Its values are left out."};
}

}  // namespace

Result<Tensor> Tensor::Make(DType dtype, Shape shape, uint64_t stored_size) {
  if (shape.size() > kMaxRank) return BadTensor("of rank " + WithCommas(shape.size()));
  uint64_t size = 1;
  for (const int64_t extent : shape) {
    if (extent < 0 || __builtin_mul_overflow(size, static_cast<uint64_t>(extent), &size)) {
      return BadTensor("of the impossible shape " + FormatShape(shape));
    }
  }
  if (stored_size > size || size - stored_size > kMaxImpliedElements) {
    return BadTensor("of shape " + FormatShape(shape) + " with " + Counted(stored_size, "value"));
  }
  Tensor tensor;
  tensor.dtype_ = dtype;
  tensor.shape_ = std::move(shape);
  tensor.size_ = size;
  tensor.stored_size_ = stored_size;
  return tensor;
}

Result<Tensor> Tensor::OfFixedWidth(DType dtype, Shape shape, SharedBytes elements) {
  const size_t width = InfoOf(dtype).bytes;
  if (width == 0) return BadTensor("of type " + NameOf(dtype) + ", which has no plain values");
  if (elements.bytes.size() % width != 0) return BadTensor("that ends within an element");
  Result<Tensor> tensor = Make(dtype, std::move(shape), elements.bytes.size() / width);
  if (tensor) tensor->elements_ = std::move(elements);
  return tensor;
}

Result<Tensor> Tensor::OfStrings(Shape shape, std::vector<std::string> elements) {
  Result<Tensor> tensor = Make(DType::kString, std::move(shape), elements.size());
  if (tensor) tensor->strings_ = std::make_shared<std::vector<std::string>>(std::move(elements));
  return tensor;
}

Bytes Tensor::Element(uint64_t index) const {
  static constexpr std::array<char, 16> kZero{};
  const size_t width = info().bytes;
  if (stored_size_ == 0) return {kZero.data(), width};
  const auto stored = static_cast<size_t>(std::min(index, stored_size_ - 1));
  return strings_ ? Bytes((*strings_)[stored]) : elements_.bytes.substr(stored * width, width);
}

double Tensor::Number(uint64_t index) const {
  double number = 0;
  info().widen(Element(index).data(), {&number, 1});
  return number;
}

void Tensor::Widen(uint64_t first, std::span<double> out) const {
  const uint64_t stored_left = stored_size_ - std::min(first, stored_size_);
  const auto stored = static_cast<size_t>(std::min<uint64_t>(out.size(), stored_left));
  info().widen(Element(first).data(), out.first(stored));
  const std::span<double> implied = out.subspan(stored);
  if (!implied.empty()) std::fill(implied.begin(), implied.end(), Number(size_ - 1));
}

Tensor Tensor::Reshaped(Shape shape) const {
  Tensor tensor = *this;
  tensor.shape_ = std::move(shape);
  return tensor;
}

std::string FormatShape(const Shape& shape) {
  std::string text;
  for (const int64_t extent : shape) text += (text.empty() ? "" : ", ") + std::to_string(extent);
  return "[" + text + "]";
}

}  // namespace loupe
