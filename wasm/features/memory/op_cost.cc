#include "features/memory/op_cost.h"

#include <algorithm>
#include <cmath>

#include "model/graph/node_attributes.h"

namespace loupe {
namespace {

struct Speed {
  double operations_per_us;
  double bytes_per_us;
};
constexpr Speed kCpu = {1e5, 2e4};
constexpr Speed kAccelerator = {1e7, 5e5};
constexpr int64_t kLinkBytesPerUs = 10'000;
constexpr double kMaxCostUs = 1e10;

constexpr std::string_view kFreeOps =
    "Const Placeholder PlaceholderWithDefault _Arg _Retval Variable VariableV2 VarHandleOp "
    "ReadVariableOp NoOp Identity IdentityN RefIdentity StopGradient PreventGradient Reshape "
    "Squeeze ExpandDims Bitcast Shape ShapeN Size Rank Switch Merge Enter Exit NextIteration";

// Multiply-adds, for the ops in which they outweigh the traffic.
double ProductsOf(std::string_view op, std::span<const TensorType* const> inputs,
                  const TensorType& output) {
  if (inputs.size() < 2) return 0;
  const auto size = [](const TensorType& type) { return static_cast<double>(type.elements()); };
  const auto last = [](const TensorType& type) {
    return type.shape && !type.shape->empty()
               ? std::max(static_cast<double>(type.shape->back()), 1.0)
               : 1.0;
  };
  if (op.find("MatMul") != std::string_view::npos) return size(*inputs[0]) * last(output);
  if (op == "Einsum") return std::sqrt(size(*inputs[0]) * size(*inputs[1]) * size(output));
  if (!op.starts_with("Conv")) return 0;
  const TensorType& filter = op.find("Filter") != std::string_view::npos ? output : *inputs[1];
  const TensorType& image = inputs.size() > 2 ? *inputs[2] : output;
  return size(image) * size(filter) / last(filter);
}

}  // namespace

int64_t OpCostUs(std::string_view op, std::span<const TensorType* const> inputs,
                 std::span<const TensorType* const> outputs, bool is_on_cpu) {
  if (IsListed(op, kFreeOps)) return 0;
  double bytes = 0;
  for (const auto& side : {inputs, outputs}) {
    for (const TensorType* type : side) bytes += static_cast<double>(type->bytes());
  }
  const double operations = outputs.empty() ? 0 : 2 * ProductsOf(op, inputs, *outputs[0]);
  const Speed speed = is_on_cpu ? kCpu : kAccelerator;
  const double cost_us = operations / speed.operations_per_us + bytes / speed.bytes_per_us;
  return 1 + static_cast<int64_t>(std::min(cost_us, kMaxCostUs));
}

int64_t TransferCostUs(int64_t bytes) {
  return 1 + std::min(bytes / kLinkBytesPerUs, static_cast<int64_t>(kMaxCostUs));
}

}  // namespace loupe
