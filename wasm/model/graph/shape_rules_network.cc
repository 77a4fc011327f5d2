// Convolutions, pooling, normalisation and losses.
#include <algorithm>
#include <utility>

#include "model/graph/shape_rule.h"

namespace loupe {
namespace {

bool HasChannelsFirst(const OpSite& op) {
  return AttributeOf(op.node, "data_format").s().starts_with("NC");
}

// Slides a window over input 0. `window` has an extent for each spatial axis.
void Slide(OpSite& op, const Extents& window, int64_t channels) {
  const size_t rank = window.size() + 2;
  const size_t first = HasChannelsFirst(op) ? 2 : 1;
  Extents strides = op.Ints("strides");
  Extents dilations = op.Ints("dilations");
  Extents pads = op.Ints("explicit_paddings");
  strides.resize(rank, 1);
  dilations.resize(rank, 1);
  pads.resize(2 * rank, 0);
  Extents& shape = op.out().shape.emplace(rank, channels);
  shape[0] = op.Extent(0, 0);
  const bool is_same = AttributeOf(op.node, "padding").s() == "SAME";
  for (size_t axis = first; axis < first + window.size(); ++axis) {
    const int64_t extent = op.Extent(0, static_cast<int64_t>(axis));
    const int64_t size = is_same ? 1 : window[axis - first];
    const int64_t room =
        extent + pads[2 * axis] + pads[2 * axis + 1] - ClampedProduct(size - 1, dilations[axis]);
    const bool is_known = extent >= 0 && size > 0 && strides[axis] > 0;
    shape[axis] = is_known ? (std::max<int64_t>(room, 0) + strides[axis] - 1) / strides[axis] : -1;
  }
}

int64_t ChannelsOf(const OpSite& op) { return op.Extent(0, HasChannelsFirst(op) ? 1 : -1); }

void Convolution(OpSite& op) {
  Extents window = {op.Extent(1, 0), op.Extent(1, 1)};
  if (op.node.op() == "Conv3D") window.push_back(op.Extent(1, 2));
  const int64_t factor = op.node.op().starts_with("Depthwise") ? op.Extent(1, -2) : 1;
  Slide(op, window, ProductOf(Extents{op.Extent(1, -1), factor}));
}

void Pool(OpSite& op) {
  op.out();
  const Extents sizes = op.Ints("ksize");
  if (sizes.size() != 4 && sizes.size() != 5) return;
  const auto first = sizes.begin() + (HasChannelsFirst(op) ? 2 : 1);
  Slide(op, Extents(first, first + std::ssize(sizes) - 2), ChannelsOf(op));
  if (op.node.op() != "MaxPoolWithArgmax") return;
  TensorFacts positions{{op.Type("Targmax", DType::kInt64), op.out().shape}};
  op.out(1) = std::move(positions);
}

void BatchNorm(OpSite& op) {
  const DType statistics = op.Type("U", DType::kFloat32);
  const bool is_gradient = op.node.op().find("Grad") != std::string::npos;
  op.out().shape = op.shape(0);
  for (size_t slot = 1; slot < 5; ++slot) {
    op.out(slot) = {{statistics, Extents{is_gradient && slot > 2 ? 0 : ChannelsOf(op)}}};
  }
  // Scratch space, whose size is up to the device.
  if (op.node.op() == "FusedBatchNormV3") op.out(5) = {{statistics, Extents{0}}};
}

void Resize(OpSite& op) {
  if (op.node.op() != "ResizeNearestNeighbor") op.dtype = DType::kFloat32;
  Extents size = op.SpelledShape(1).value_or(Extents{});
  size.resize(2, -1);
  op.out().shape = Extents{op.Extent(0, 0), size[0], size[1], op.Extent(0, 3)};
}

// How a dilated convolution is often written.
void MoveBlocks(OpSite& op) {
  auto& shape = op.out().shape = op.shape(0);
  const Extents* blocks = op.Values(1);
  const Extents* margins = op.Values(2);
  if (!shape || blocks == nullptr || margins == nullptr || blocks->size() >= shape->size() ||
      margins->size() != 2 * blocks->size() || ProductOf(*blocks) <= 0) {
    shape.reset();
    return;
  }
  const bool is_to_batch = op.node.op() == "SpaceToBatchND";
  const auto scale = [](int64_t extent, int64_t block, bool grows) -> int64_t {
    if (extent < 0) return -1;
    return grows ? ClampedProduct(extent, block) : extent / block;
  };
  shape->front() = scale(shape->front(), ProductOf(*blocks), is_to_batch);
  for (size_t i = 0; i < blocks->size(); ++i) {
    int64_t& extent = (*shape)[i + 1];
    const int64_t margin = (*margins)[2 * i] + (*margins)[2 * i + 1];
    if (extent < 0) continue;
    extent = is_to_batch ? scale(extent + margin, (*blocks)[i], false)
                         : scale(extent, (*blocks)[i], true) - margin;
  }
}

constexpr ShapeRule kNetworkRules[] = {
    {"Conv2D Conv3D DepthwiseConv2dNative _FusedConv2D", Convolution},
    {"Conv2DBackpropInput Conv3DBackpropInputV2 DepthwiseConv2dNativeBackpropInput AvgPoolGrad "
     "AvgPool3DGrad",
     AsSpelled<0>},
    {"Conv2DBackpropFilter Conv3DBackpropFilterV2 DepthwiseConv2dNativeBackpropFilter",
     AsSpelled<1>},
    {"MaxPool AvgPool MaxPool3D AvgPool3D MaxPoolWithArgmax", Pool},
    {"MaxPoolGrad MaxPoolGradV2 MaxPool3DGrad MaxPoolGradWithArgmax", LikeInput<0>},
    {"BiasAddGrad", [](OpSite& op) { op.out().shape = Extents{ChannelsOf(op)}; }},
    {"FusedBatchNorm FusedBatchNormV2 FusedBatchNormV3 FusedBatchNormGrad FusedBatchNormGradV2 "
     "FusedBatchNormGradV3",
     BatchNorm},
    {"SoftmaxCrossEntropyWithLogits SparseSoftmaxCrossEntropyWithLogits",
     [](OpSite& op) {
       op.out(1).shape = op.shape(0);
       op.out(0).shape = Extents{op.Extent(0, 0)};
     }},
    {"ResizeBilinear ResizeBicubic ResizeArea ResizeNearestNeighbor ResizeNearestNeighborGrad",
     Resize},
    {"ResizeBilinearGrad ResizeBicubicGrad", LikeInput<1>},
    {"SpaceToBatchND BatchToSpaceND", MoveBlocks},
};

}  // namespace

std::span<const ShapeRule> NetworkRules() { return kNetworkRules; }

}  // namespace loupe
