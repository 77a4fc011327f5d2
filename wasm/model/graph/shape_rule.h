// What the shape function of an op works with. A rule sets as much of the outputs as it can tell.
// Graphs come from files, so it must be safe with any number of inputs of any shapes.
#pragma once

#include <cstdint>
#include <limits>
#include <memory>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "model/graph/node_attributes.h"
#include "model/graph/shape_inference.h"

namespace loupe {

using Extents = std::vector<int64_t>;

constexpr DType kInt32Type = static_cast<DType>(3);
constexpr DType kVariantType = static_cast<DType>(21);

// Integer tensors up to this size are computed.
constexpr size_t kMaxValues = 64;

// One node while its rule runs, like TensorFlow's InferenceContext.
struct OpSite {
  const pb::Node& node;
  std::vector<const TensorFacts*> inputs;
  std::vector<TensorFacts>& outputs;
  DType dtype;  // What an output has unless the rule says otherwise.

  // Nothing is known of an input that is not there.
  const TensorFacts& in(size_t position) const;
  const std::optional<Extents>& shape(size_t position) const { return in(position).shape; }

  // Adds outputs up to `slot` if needed, which invalidates earlier references to outputs.
  TensorFacts& out(size_t slot = 0);

  // An input's extent, or -1. A negative axis counts from the end.
  int64_t Extent(size_t position, int64_t axis) const;

  // An input's values, or null unless all are known. Scalar() also requires that there is just one.
  const Extents* Values(size_t position) const;
  std::optional<int64_t> Scalar(size_t position) const;

  // The shape that an input's values spell.
  std::optional<Extents> SpelledShape(size_t position) const;

  // The node's attributes.
  int64_t Int(std::string_view key, int64_t fallback = 0) const;
  Extents Ints(std::string_view key) const;
  bool Flag(std::string_view key) const { return AttributeOf(node, key).b(); }
  DType Type(std::string_view key, DType fallback) const;

  // Makes an output a vector with these known values.
  void SetVector(Extents values, size_t slot = 0);
};

struct ShapeRule {
  std::string_view ops;  // Separated by spaces.
  void (*apply)(OpSite&);
};

// The tables of rules, each in a shape_rules_*.cc.
std::span<const ShapeRule> SourceRules();
std::span<const ShapeRule> MathRules();
std::span<const ShapeRule> LayoutRules();
std::span<const ShapeRule> SliceRules();
std::span<const ShapeRule> NetworkRules();

// The position that an axis means, where a negative one counts from the end.
std::optional<size_t> AxisIn(std::optional<int64_t> axis, size_t rank);

// These give -1 if an extent is unknown.
int64_t ProductOf(std::span<const int64_t> extents);
int64_t SumOf(int64_t a, int64_t b);

std::optional<Extents> Broadcast(const std::optional<Extents>& a, const std::optional<Extents>& b);

// The rule of an op whose output has the shape of one input.
template <size_t kInput>
void LikeInput(OpSite& op) {
  op.out().shape = op.shape(kInput);
}

// The rule of an op whose output has the shape that one input spells.
template <size_t kInput>
void AsSpelled(OpSite& op) {
  op.out().shape = op.SpelledShape(kInput);
}

}  // namespace loupe
