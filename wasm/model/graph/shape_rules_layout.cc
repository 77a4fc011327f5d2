// Ops that measure, reshape, join or repeat tensors.
#include <algorithm>
#include <cstdlib>
#include <utility>

#include "model/graph/shape_rule.h"

namespace loupe {
namespace {

void SetMeasure(OpSite& op, const std::optional<Extents>& shape, size_t slot) {
  op.out(slot) = {{op.Type("out_type", kInt32Type), Extents{-1}}};
  if (!shape) return;
  Extents values = *shape;
  std::ranges::replace(values, int64_t{-1}, kUnknownValue);
  op.SetVector(std::move(values), slot);
}

void SetCount(OpSite& op, int64_t count) {
  op.out() = {{op.Type("out_type", kInt32Type), Extents{}},
              Extents{count < 0 ? kUnknownValue : count}};
}

void Reshape(OpSite& op) {
  auto& shape = op.out().shape = op.SpelledShape(1);
  op.out().values = op.in(0).values;
  if (!shape || !op.shape(0) || std::ranges::count(*shape, -1) != 1) return;
  int64_t& rest = *std::ranges::find(*shape, -1);
  rest = 1;
  const int64_t given = ProductOf(*shape);
  const int64_t total = ProductOf(*op.shape(0));
  rest = total < 0 || given == 0 ? -1 : total / given;
}

void Bitcast(OpSite& op) {
  const int from = InfoOf(op.dtype).bytes;
  op.dtype = op.Type("type", DType::kInvalid);
  const int to = InfoOf(op.out().dtype).bytes;
  if (from == 0 || to == 0) return;
  auto& shape = op.out().shape = op.shape(0);
  if (shape && from > to) shape->push_back(from / to);
  if (shape && from < to && !shape->empty()) shape->pop_back();
}

void InsertAxis(OpSite& op, std::optional<Extents> shape, std::optional<int64_t> axis,
                int64_t extent) {
  op.out();
  const auto at = shape ? AxisIn(axis, shape->size() + 1) : std::nullopt;
  if (!shape || !at) return;
  shape->insert(shape->begin() + static_cast<ptrdiff_t>(*at), extent);
  op.out().shape = std::move(shape);
}

void Squeeze(OpSite& op) {
  op.out() = op.in(0);
  auto& shape = op.out().shape;
  if (!shape) return;
  const Extents axes = op.Ints("squeeze_dims");
  constexpr int64_t kGone = -2;
  for (const int64_t axis : axes) {
    if (const auto at = AxisIn(axis, shape->size())) (*shape)[*at] = kGone;
  }
  std::erase(*shape, axes.empty() ? 1 : kGone);
  if (axes.empty() && ProductOf(*shape) < 0) shape.reset();
}

// The values of the first inputs, one after the other.
void JoinValues(OpSite& op, size_t count) {
  Extents values;
  for (size_t i = 0; i < count; ++i) {
    const TensorFacts& part = op.in(i);
    if (!part.is_complete() || values.size() > kMaxValues) return;
    if (std::cmp_greater(part.elements(), kMaxValues)) return;
    if (part.values) values.insert(values.end(), part.values->begin(), part.values->end());
    if (!part.values) values.resize(values.size() + part.elements(), kUnknownValue);
  }
  op.out().values = std::move(values);
}

void Pack(OpSite& op) {
  TensorType part;
  for (size_t i = 0; i < op.inputs.size(); ++i) Complete(part, op.in(i));
  InsertAxis(op, part.shape, op.Int("axis"), static_cast<int64_t>(op.inputs.size()));
  if (op.Int("axis") == 0) JoinValues(op, op.inputs.size());
}

void Concat(OpSite& op) {
  op.out();
  if (op.inputs.empty()) return;
  if (op.node.op() == "Concat") {
    std::rotate(op.inputs.begin(), op.inputs.begin() + 1, op.inputs.end());
  }
  const size_t count = op.inputs.size() - 1;
  TensorType joined;
  for (size_t i = 0; i < count; ++i) Complete(joined, op.in(i));
  const auto axis = joined.shape ? AxisIn(op.Scalar(count), joined.shape->size()) : std::nullopt;
  if (!joined.shape || !axis) return;
  int64_t& extent = (*joined.shape)[*axis] = 0;
  for (size_t i = 0; i < count; ++i)
    extent = SumOf(extent, op.Extent(i, static_cast<int64_t>(*axis)));
  op.out().shape = joined.shape;
  if (*axis == 0) JoinValues(op, count);
}

// Sets each extent from the input's, the values of input 1, and the axis.
void MapExtents(OpSite& op, size_t values_per_axis,
                int64_t (*map)(const Extents& shape, const Extents& values, size_t axis)) {
  auto& shape = op.out().shape = op.shape(0);
  const auto& values = op.in(1).values;
  if (!shape) return;
  const bool is_known = values && values->size() == shape->size() * values_per_axis;
  const Extents original = *shape;
  for (size_t axis = 0; axis < original.size(); ++axis) {
    (*shape)[axis] = is_known ? map(original, *values, axis) : -1;
  }
}

int64_t Transposed(const Extents& shape, const Extents& order, size_t axis) {
  const auto from = AxisIn(order[axis], shape.size());
  return from ? shape[*from] : -1;
}

void Transpose(OpSite& op) {
  MapExtents(op, 1, Transposed);
  // The gradient of Tile interleaves two shapes by turning a matrix over.
  const auto& matrix = op.in(0).values;
  if (!matrix || op.in(1).values != Extents{1, 0} || op.Extent(0, 1) <= 0) return;
  const auto columns = static_cast<size_t>(op.Extent(0, 1));
  Extents& values = op.out().values.emplace();
  for (size_t column = 0; column < std::min(columns, matrix->size()); ++column) {
    for (size_t at = column; at < matrix->size(); at += columns) values.push_back((*matrix)[at]);
  }
}

int64_t Tiled(const Extents& shape, const Extents& multiples, size_t axis) {
  return ProductOf(Extents{shape[axis], multiples[axis]});
}

int64_t Padded(const Extents& shape, const Extents& pads, size_t axis) {
  return SumOf(shape[axis], SumOf(pads[2 * axis], pads[2 * axis + 1]));
}

void Fill(OpSite& op) {
  const auto& shape = op.out().shape = op.SpelledShape(0);
  const auto value = op.Scalar(1);
  const int64_t count = shape ? ProductOf(*shape) : -1;
  if (!value || count < 0 || std::cmp_greater(count, kMaxValues)) return;
  op.out().values = Extents(static_cast<size_t>(count), *value);
}

void Range(OpSite& op) {
  op.out().shape = Extents{-1};
  const auto start = op.Scalar(0);
  const auto limit = op.Scalar(1);
  const int64_t step = op.Scalar(2).value_or(0);
  if (!start || !limit || step == 0) return;
  const int64_t count = std::max<int64_t>((*limit - *start + step - (step > 0 ? 1 : -1)) / step, 0);
  op.out().shape = Extents{count};
  if (std::cmp_greater(count, kMaxValues)) return;
  Extents& values = op.out().values.emplace();
  for (int64_t i = 0; i < count; ++i) values.push_back(*start + i * step);
}

// The gradient of a reduction builds a shape with this.
void DynamicStitch(OpSite& op) {
  op.out();
  const size_t count = op.inputs.size() / 2;
  Extents values;
  for (size_t i = 0; i < count; ++i) {
    const Extents* indices = op.Values(i);
    const auto& data = op.in(count + i).values;
    if (indices == nullptr || !data || data->size() != indices->size()) return;
    for (size_t k = 0; k < indices->size(); ++k) {
      const auto at = AxisIn((*indices)[k], kMaxValues);
      if (!at) return;
      if (*at >= values.size()) values.resize(*at + 1, kUnknownValue);
      values[*at] = (*data)[k];
    }
  }
  op.SetVector(std::move(values));
}

constexpr ShapeRule kLayoutRules[] = {
    {"Shape ShapeN",
     [](OpSite& op) {
       for (size_t i = 0; i < op.inputs.size(); ++i) SetMeasure(op, op.shape(i), i);
     }},
    {"VariableShape",
     [](OpSite& op) {
       SetMeasure(op, op.in(0).content ? op.in(0).content->shape : std::nullopt, 0);
     }},
    {"Size", [](OpSite& op) { SetCount(op, op.shape(0) ? ProductOf(*op.shape(0)) : -1); }},
    {"Rank", [](OpSite& op) { SetCount(op, op.shape(0) ? std::ssize(*op.shape(0)) : -1); }},
    {"Reshape", Reshape},
    {"Bitcast", Bitcast},
    {"ExpandDims",
     [](OpSite& op) {
       InsertAxis(op, op.shape(0), op.Scalar(1), 1);
       op.out().values = op.in(0).values;
     }},
    {"OneHot",
     [](OpSite& op) {
       InsertAxis(op, op.shape(0), op.Int("axis", -1), op.Scalar(1).value_or(-1));
     }},
    {"Squeeze", Squeeze},
    {"Pack", Pack},
    {"Concat ConcatV2", Concat},
    {"ConcatOffset",
     [](OpSite& op) {
       for (size_t i = 1; i < op.inputs.size(); ++i) op.out(i - 1) = {{kInt32Type, op.shape(i)}};
     }},
    {"Transpose ConjugateTranspose", Transpose},
    {"InvertPermutation",
     [](OpSite& op) {
       op.out().shape = op.shape(0);
       const Extents* order = op.Values(0);
       if (order == nullptr) return;
       Extents inverse(order->size(), kUnknownValue);
       for (size_t i = 0; i < order->size(); ++i) {
         if (const auto at = AxisIn((*order)[i], order->size()))
           inverse[*at] = static_cast<int64_t>(i);
       }
       op.SetVector(std::move(inverse));
     }},
    {"Tile", [](OpSite& op) { MapExtents(op, 1, Tiled); }},
    {"Pad PadV2 MirrorPad", [](OpSite& op) { MapExtents(op, 2, Padded); }},
    {"Fill Empty", Fill},
    {"BroadcastTo", AsSpelled<1>},
    {"ScatterNd", AsSpelled<2>},
    {"Range", Range},
    {"DynamicStitch", DynamicStitch},
};

}  // namespace

std::span<const ShapeRule> LayoutRules() { return kLayoutRules; }

}  // namespace loupe
