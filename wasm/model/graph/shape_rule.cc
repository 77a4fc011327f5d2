#include "model/graph/shape_rule.h"

#include <algorithm>
#include <utility>

#include "base/limits.h"

namespace loupe {

const TensorFacts& OpSite::in(size_t position) const {
  static const TensorFacts kUnknown;
  return position < inputs.size() && inputs[position] != nullptr ? *inputs[position] : kUnknown;
}

TensorFacts& OpSite::out(size_t slot) {
  if (slot >= outputs.size()) outputs.resize(slot + 1, TensorFacts{{dtype}});
  return outputs[slot];
}

int64_t OpSite::Extent(size_t position, int64_t axis) const {
  const auto& extents = shape(position);
  if (!extents) return -1;
  const auto at = AxisIn(axis, extents->size());
  return at ? (*extents)[*at] : -1;
}

const Extents* OpSite::Values(size_t position) const {
  const auto& values = in(position).values;
  return values && std::ranges::count(*values, kUnknownValue) == 0 ? &*values : nullptr;
}

std::optional<int64_t> OpSite::Scalar(size_t position) const {
  const Extents* values = Values(position);
  if (values == nullptr || values->size() != 1) return std::nullopt;
  return values->front();
}

std::optional<Extents> OpSite::SpelledShape(size_t position) const {
  if (std::optional<Extents> extents = in(position).values) {
    for (int64_t& extent : *extents) extent = std::max<int64_t>(extent, -1);
    return extents;
  }
  const int64_t rank = Extent(position, 0);
  if (rank < 0 || std::cmp_greater(rank, kMaxRank)) return std::nullopt;
  return Extents(static_cast<size_t>(rank), -1);
}

int64_t OpSite::Int(std::string_view key, int64_t fallback) const {
  const auto& value = AttributeOf(node, key);
  return value.has_i() ? ClampExtent(value.i()) : fallback;
}

Extents OpSite::Ints(std::string_view key) const {
  Extents numbers;
  for (const int64_t number : AttributeOf(node, key).list().i()) {
    numbers.push_back(ClampExtent(number));
  }
  return numbers;
}

DType OpSite::Type(std::string_view key, DType fallback) const {
  const int32_t type = AttributeOf(node, key).type();
  return type == 0 ? fallback : static_cast<DType>(type);
}

void OpSite::SetVector(Extents values, size_t slot) {
  out(slot).shape = Extents{static_cast<int64_t>(values.size())};
  out(slot).values = std::move(values);
}

std::optional<size_t> AxisIn(std::optional<int64_t> axis, size_t rank) {
  if (!axis) return std::nullopt;
  const int64_t at = *axis < 0 ? *axis + static_cast<int64_t>(rank) : *axis;
  if (at < 0 || std::cmp_greater_equal(at, rank)) return std::nullopt;
  return static_cast<size_t>(at);
}

int64_t ProductOf(std::span<const int64_t> extents) {
  int64_t product = 1;
  for (const int64_t extent : extents) {
    if (extent < 0) return -1;
    product = ClampedProduct(product, extent);
  }
  return product;
}

int64_t SumOf(int64_t a, int64_t b) { return a < 0 || b < 0 ? -1 : ClampExtent(a + b); }

std::optional<Extents> Broadcast(const std::optional<Extents>& a, const std::optional<Extents>& b) {
  if (!a || !b) return std::nullopt;
  Extents result = a->size() >= b->size() ? *a : *b;
  const Extents& other = a->size() >= b->size() ? *b : *a;
  for (size_t i = 0; i < other.size(); ++i) {
    int64_t& extent = result[result.size() - other.size() + i];
    if (other[i] != 1) extent = extent == 1 ? other[i] : std::max(extent, other[i]);
  }
  return result;
}

}  // namespace loupe
