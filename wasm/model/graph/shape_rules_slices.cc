// Ops that take parts of a tensor.
#include <algorithm>
#include <bit>
#include <utility>

#include "model/graph/shape_rule.h"

namespace loupe {
namespace {

// Appends the extents of `shape` from `begin` up to `end`, as far as it has them.
void Append(Extents& to, const Extents& shape, size_t begin, size_t end = SIZE_MAX) {
  for (size_t axis = begin; axis < std::min(end, shape.size()); ++axis) to.push_back(shape[axis]);
}

// Takes values out of input 0, if that is a vector.
void PickValues(OpSite& op, int64_t first, int64_t count, int64_t step, size_t slot = 0) {
  const auto& values = op.in(0).values;
  if (!values || op.Extent(0, 1) >= 0 || first == kUnknownValue || count < 0) return;
  Extents picked;
  for (int64_t at = first; std::ssize(picked) < count; at += step) {
    if (at < 0 || at >= std::ssize(*values)) return;
    picked.push_back((*values)[static_cast<size_t>(at)]);
  }
  op.out(slot).values = std::move(picked);
}

void Slice(OpSite& op) {
  auto& shape = op.out().shape = op.SpelledShape(2);
  const auto& begin = op.in(1).values;
  const auto& size = op.in(2).values;
  if (!shape || !begin || !size || begin->size() != size->size()) return;
  for (size_t axis = 0; axis < size->size(); ++axis) {
    const int64_t extent = op.Extent(0, static_cast<int64_t>(axis));
    const int64_t first = (*begin)[axis];
    if ((*size)[axis] == -1 && extent >= 0 && first >= 0) (*shape)[axis] = extent - first;
  }
  if (shape->size() == 1) PickValues(op, begin->front(), shape->front(), 1);
}

// The first index and the length of Python's `begin:end:step`, where a bound may be left out.
std::pair<int64_t, int64_t> Stride(int64_t extent, std::optional<int64_t> begin,
                                   std::optional<int64_t> end, int64_t step) {
  if (extent < 0 || step == 0 || step == kUnknownValue || begin == kUnknownValue ||
      end == kUnknownValue) {
    return {kUnknownValue, -1};
  }
  const int64_t low = step > 0 ? 0 : -1;
  const int64_t high = extent + low;
  const auto bound = [=](int64_t at) { return std::clamp(at < 0 ? at + extent : at, low, high); };
  const int64_t first = begin ? bound(*begin) : (step > 0 ? low : high);
  const int64_t last = end ? bound(*end) : (step > 0 ? high : low);
  return {first, std::max<int64_t>((last - first + step - (step > 0 ? 1 : -1)) / step, 0)};
}

void StridedSlice(OpSite& op) {
  op.out();
  const int64_t count = op.Extent(1, 0);
  if (!op.shape(0) || count < 0 || count > 32) return;
  const Extents& input = *op.shape(0);
  Extents shape;
  size_t axis = 0;
  for (size_t i = 0; std::cmp_less(i, count); ++i) {
    const auto has = [&](const char* mask) { return ((op.Int(mask) >> i) & 1) != 0; };
    const auto value = [&](size_t position) {
      const auto& values = op.in(position).values;
      return values && i < values->size() ? (*values)[i] : kUnknownValue;
    };
    if (has("ellipsis_mask")) {
      const int new_axes = std::popcount(static_cast<uint32_t>(op.Int("new_axis_mask") >> (i + 1)));
      const int64_t later = count - static_cast<int64_t>(i) - 1 - new_axes;
      while (static_cast<int64_t>(axis) + std::max<int64_t>(later, 0) < std::ssize(input)) {
        shape.push_back(input[axis++]);
      }
    } else if (has("new_axis_mask")) {
      shape.push_back(1);
    } else if (axis == input.size()) {
      return;
    } else if (has("shrink_axis_mask")) {
      PickValues(op, Stride(input[axis++], value(1), std::nullopt, 1).first, 1, 1);
    } else {
      const auto [first, length] =
          Stride(input[axis++], has("begin_mask") ? std::nullopt : std::optional(value(1)),
                 has("end_mask") ? std::nullopt : std::optional(value(2)), value(3));
      shape.push_back(length);
      PickValues(op, first, length, value(3));
    }
  }
  Append(shape, input, axis);
  op.out().shape = std::move(shape);
}

size_t PartCount(const OpSite& op, const char* key) {
  return static_cast<size_t>(std::clamp<int64_t>(op.Int(key), 1, kMaxOutputs));
}

void SplitParts(OpSite& op) {
  const bool is_even = op.node.op() == "Split";
  const size_t count = PartCount(op, "num_split");
  op.out(count - 1);
  const auto& whole = op.shape(is_even ? 1 : 0);
  const auto axis = whole ? AxisIn(op.Scalar(is_even ? 0 : 2), whole->size()) : std::nullopt;
  if (!whole || !axis) return;
  const int64_t extent = (*whole)[*axis];
  Extents sizes(count, is_even && extent >= 0 ? extent / static_cast<int64_t>(count) : -1);
  if (const Extents* given = op.Values(1); !is_even && given != nullptr && given->size() == count) {
    sizes = *given;
    int64_t rest = extent;
    for (const int64_t size : sizes) rest -= std::max<int64_t>(size, 0);
    std::ranges::replace(sizes, int64_t{-1}, rest);
  }
  for (size_t slot = 0; slot < count; ++slot) {
    op.out(slot).shape.emplace(*whole)[*axis] = sizes[slot];
  }
}

void Unpack(OpSite& op) {
  std::optional<Extents> part = op.shape(0);
  const auto axis = part ? AxisIn(op.Int("axis"), part->size()) : std::nullopt;
  if (part && axis) part->erase(part->begin() + static_cast<ptrdiff_t>(*axis));
  for (size_t slot = 0; slot < PartCount(op, "num"); ++slot) {
    op.out(slot).shape = axis ? part : std::nullopt;
    PickValues(op, static_cast<int64_t>(slot), 1, 1, slot);
  }
}

void Gather(OpSite& op) {
  op.out();
  const auto& source = op.in(0).content ? op.in(0).content->shape : op.shape(0);
  if (!source || !op.shape(1)) return;
  const int64_t batch_axes = std::clamp<int64_t>(op.Int("batch_dims"), 0, kMaxValues);
  const auto axis = AxisIn(op.inputs.size() > 2 ? op.Scalar(2) : batch_axes, source->size());
  if (!axis) return;
  Extents& shape = op.out().shape.emplace();
  Append(shape, *source, 0, *axis);
  Append(shape, *op.shape(1), static_cast<size_t>(batch_axes));
  Append(shape, *source, *axis + 1);
  const auto& values = op.in(0).values;
  if (!values || source->size() != 1 || op.Values(1) == nullptr) return;
  Extents& picked = op.out().values.emplace();
  for (const int64_t index : *op.Values(1)) {
    const auto at = AxisIn(index, values->size());
    picked.push_back(at ? (*values)[*at] : kUnknownValue);
  }
}

void GatherNd(OpSite& op) {
  op.out();
  const int64_t depth = op.Extent(1, -1);
  if (!op.shape(0) || !op.shape(1) || depth < 0 || depth > std::ssize(*op.shape(0))) return;
  Extents& shape = op.out().shape.emplace(op.shape(1)->begin(), op.shape(1)->end() - 1);
  Append(shape, *op.shape(0), static_cast<size_t>(depth));
}

void SegmentSum(OpSite& op) {
  op.out();
  if (!op.shape(0) || !op.shape(1)) return;
  Append(op.out().shape.emplace(1, op.Scalar(2).value_or(-1)), *op.shape(0), op.shape(1)->size());
}

void TopK(OpSite& op) {
  std::optional<Extents> shape = op.shape(0);
  if (shape && !shape->empty()) shape->back() = op.Scalar(1).value_or(op.Int("k", -1));
  op.out(1) = {{op.Type("index_type", kInt32Type), shape}};
  op.out(0).shape = shape;
}

constexpr ShapeRule kSliceRules[] = {
    {"Slice", Slice},
    {"StridedSlice", StridedSlice},
    {"StridedSliceGrad", AsSpelled<0>},
    {"Split SplitV", SplitParts},
    {"Unpack", Unpack},
    {"Gather GatherV2 ResourceGather", Gather},
    {"GatherNd", GatherNd},
    {"UnsortedSegmentSum UnsortedSegmentMax UnsortedSegmentMin UnsortedSegmentProd", SegmentSum},
    {"TopK TopKV2", TopK},
    {"Unique",
     [](OpSite& op) {
       op.out(1) = {{op.Type("out_idx", kInt32Type), op.shape(0)}};
       op.out(0).shape = Extents{-1};
     }},
    {"Where",
     [](OpSite& op) {
       op.out() = {{DType::kInt64, Extents{-1, op.shape(0) ? std::ssize(*op.shape(0)) : -1}}};
     }},
};

}  // namespace

std::span<const ShapeRule> SliceRules() { return kSliceRules; }

}  // namespace loupe
