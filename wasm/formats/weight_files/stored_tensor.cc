#include "formats/weight_files/stored_tensor.h"

#include <algorithm>

#include "base/limits.h"
#include "base/text.h"

namespace loupe {
namespace {

// Axes of one position have no stride to speak of.
bool FillsFromLast(const std::vector<std::pair<uint64_t, uint64_t>>& strides_and_extents) {
  uint64_t inner = 1;
  for (size_t axis = strides_and_extents.size(); axis-- > 0;) {
    const auto [stride, extent] = strides_and_extents[axis];
    if (extent > 1 && stride != inner) return false;
    inner *= extent;
  }
  return true;
}

std::vector<std::pair<uint64_t, uint64_t>> AxesOf(const StoredTensor& tensor) {
  std::vector<std::pair<uint64_t, uint64_t>> axes;
  axes.reserve(tensor.strides.size());
  for (size_t axis = 0; axis < tensor.strides.size(); ++axis) {
    axes.emplace_back(tensor.strides[axis], tensor.shape[axis]);
  }
  return axes;
}

}  // namespace

uint64_t StoredTensor::Span() const {
  if (strides.empty() || elements == 0) return elements;
  uint64_t span = 1;
  for (const auto& [stride, extent] : AxesOf(*this)) {
    uint64_t reach = 0;
    if (__builtin_mul_overflow(stride, extent - 1, &reach)) return kMaxExactInteger;
    span = std::min(span + std::min(reach, kMaxExactInteger), kMaxExactInteger);
  }
  return span;
}

bool StoredTensor::IsDense() const {
  auto axes = AxesOf(*this);
  std::sort(axes.rbegin(), axes.rend());
  return FillsFromLast(axes);
}

void Spoil(StoredTensor& tensor, const File& file, const char* code, const std::string& what) {
  if (tensor.problem) return;
  tensor.problem = {code, file.path(), 0,
                    "tensor " + Quoted(tensor.key) + " " + what + ". It is listed without values."};
}

void Settle(StoredTensor& tensor, const File& file) {
  const std::optional<uint64_t> elements =
      tensor.shape.size() <= kMaxRank ? ElementsIn(tensor.shape) : std::nullopt;
  if (!elements || (!tensor.strides.empty() && tensor.strides.size() != tensor.shape.size())) {
    tensor.shape.clear();
    tensor.strides.clear();
    return Spoil(tensor, file, "bad_entry", "has an impossible shape");
  }
  tensor.elements = *elements;
  if (tensor.elements == 0 || FillsFromLast(AxesOf(tensor))) tensor.strides.clear();
  const uint64_t width = InfoOf(tensor.dtype).bytes;
  if (width == 0) return;
  tensor.bytes = tensor.elements * width;
  if (tensor.elements == 0) return;
  const uint64_t size = tensor.source == nullptr ? 0 : tensor.source->size();
  if (tensor.offset > size || tensor.Span() > (size - tensor.offset) / width) {
    Spoil(tensor, file, "short_file", "reaches past the bytes that are stored for it");
  } else if (tensor.elements > std::max(tensor.Span(), kMaxImpliedElements)) {
    Spoil(tensor, file, "too_large", "repeats its elements to over 2^28, which is the limit");
  }
}

std::vector<uint64_t> FortranStrides(const Shape& shape) {
  std::vector<uint64_t> strides;
  uint64_t stride = 1;
  for (const int64_t extent : shape) {
    strides.push_back(stride);
    stride *= static_cast<uint64_t>(extent);
  }
  return strides;
}

DType PlainTypeOf(DTypeKind kind, uint64_t bytes) {
  for (int number = 1; number <= static_cast<int>(DType::kUint64); ++number) {
    const auto dtype = static_cast<DType>(number);
    const DTypeInfo& info = InfoOf(dtype);
    if (info.kind == kind && info.bytes == bytes && bytes > 0 && !info.name.starts_with('q') &&
        dtype != DType::kBfloat16) {
      return dtype;
    }
  }
  return DType::kInvalid;
}

}  // namespace loupe
