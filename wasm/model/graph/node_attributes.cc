#include "model/graph/node_attributes.h"

#include <algorithm>

#include "base/limits.h"

namespace loupe {

int64_t ClampExtent(int64_t number) { return std::clamp(number, -kMaxExtent, kMaxExtent); }

int64_t ClampedProduct(int64_t a, int64_t b) {
  int64_t product = 0;
  if (!__builtin_mul_overflow(a, b, &product)) return ClampExtent(product);
  return (a < 0) == (b < 0) ? kMaxExtent : -kMaxExtent;
}

const pb::Attribute::Value& AttributeOf(const Attributes& attributes, std::string_view key) {
  for (const pb::Attribute& attribute : attributes) {
    if (attribute.key() == key) return attribute.value();
  }
  return pb::Attribute::Value::default_instance();
}

TensorType TypeFrom(int32_t dtype, const pb::Shape& shape) {
  // TF1 marks a reference to a variable by adding 100.
  TensorType type{static_cast<DType>(dtype > 100 ? dtype - 100 : dtype)};
  if (shape.unknown_rank() || static_cast<size_t>(shape.dim_size()) > kMaxRank) return type;
  type.shape.emplace();
  for (const auto& dimension : shape.dim()) {
    type.shape->push_back(std::clamp<int64_t>(dimension.size(), -1, kMaxExtent));
  }
  return type;
}

TensorType TypeFromLists(const pb::Attribute::Value& dtypes, const pb::Attribute::Value& shapes,
                         int position) {
  const int32_t dtype = position < dtypes.list().type_size() ? dtypes.list().type(position) : 0;
  if (position >= shapes.list().shape_size()) return {static_cast<DType>(dtype)};
  return TypeFrom(dtype, shapes.list().shape(position));
}

void Complete(TensorType& type, const TensorType& from) {
  if (type.dtype == DType::kInvalid) type.dtype = from.dtype;
  if (!type.shape) type.shape = from.shape;
  if (!from.shape || from.shape->size() != type.shape->size()) return;
  for (size_t axis = 0; axis < from.shape->size(); ++axis) {
    if ((*type.shape)[axis] < 0) (*type.shape)[axis] = (*from.shape)[axis];
  }
}

bool IsListed(std::string_view word, std::string_view list) {
  if (word.empty()) return false;
  for (size_t at = list.find(word); at != std::string_view::npos; at = list.find(word, at + 1)) {
    const size_t end = at + word.size();
    if ((at == 0 || list[at - 1] == ' ') && (end == list.size() || list[end] == ' ')) return true;
  }
  return false;
}

}  // namespace loupe
