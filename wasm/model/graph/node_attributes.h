// Reads a node's attributes, and the tensor types in them. Writers may leave out an attribute that
// has its default value.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "model/graph/shapes.h"
#include "proto/graph.pb.h"

namespace loupe {

// Extents and the integers that lead to them are held within this, so that their sums are safe.
constexpr int64_t kMaxExtent = int64_t{1} << 48;

// These clamp their result to ±kMaxExtent.
int64_t ClampExtent(int64_t number);
int64_t ClampedProduct(int64_t a, int64_t b);

using Attributes = google::protobuf::RepeatedPtrField<pb::Attribute>;

// A reference into `attributes`, or an empty value if there is no such attribute.
const pb::Attribute::Value& AttributeOf(const Attributes& attributes, std::string_view key);
inline const pb::Attribute::Value& AttributeOf(const pb::Node& node, std::string_view key) {
  return AttributeOf(node.attr(), key);
}

TensorType TypeFrom(int32_t dtype, const pb::Shape& shape);

// The element at `position` of a list of dtypes and a list of shapes, either of which may be short.
TensorType TypeFromLists(const pb::Attribute::Value& dtypes, const pb::Attribute::Value& shapes,
                         int position);

// Fills in from `from` whatever `type` leaves unknown: its dtype, its rank or single extents.
void Complete(TensorType& type, const TensorType& from);

// Whether `word` is among those of a list that spaces separate.
bool IsListed(std::string_view word, std::string_view list);

}  // namespace loupe
