#include "model/graph/shapes.h"

#include <algorithm>
#include <unordered_map>

#include "base/text.h"
#include "model/graph/node_attributes.h"
#include "model/graph/shape_inference.h"

namespace loupe {
namespace {

GraphTypes TypesOf(const FlatGraph& graph, int count) {
  const Inference inference = Infer(graph, std::nullopt);
  GraphTypes types(static_cast<size_t>(count));
  for (size_t id = 0; id < types.size(); ++id) {
    types[id].assign(inference.outputs[id].begin(), inference.outputs[id].end());
  }
  return types;
}

// The outputs of ops that name several. All other ops have one output, or one list of them.
constexpr std::pair<std::string_view, std::string_view> kOutputNames[] = {
    {"BroadcastGradientArgs", "r0 r1"},
    {"CTCLoss CTCLossV2", "loss gradient"},
    {"CudnnRNN CudnnRNNV2 CudnnRNNV3", "output output_h output_c reserve_space host_reserved"},
    {"CudnnRNNBackprop CudnnRNNBackpropV2 CudnnRNNBackpropV3",
     "input_backprop input_h_backprop input_c_backprop params_backprop"},
    {"FusedBatchNorm FusedBatchNormV2 FusedBatchNormV3",
     "y batch_mean batch_variance reserve_space_1 reserve_space_2 reserve_space_3"},
    {"FusedBatchNormGrad FusedBatchNormGradV2 FusedBatchNormGradV3",
     "x_backprop scale_backprop offset_backprop reserve_space_4 reserve_space_5"},
    {"ListDiff", "out idx"},
    {"MaxPoolWithArgmax", "output argmax"},
    {"Merge RefMerge", "output value_index"},
    {"Qr", "q r"},
    {"SelfAdjointEigV2", "e v"},
    {"SoftmaxCrossEntropyWithLogits SparseSoftmaxCrossEntropyWithLogits", "loss backprop"},
    {"StatelessRandomGetKeyCounter StatelessRandomGetKeyCounterAlg", "key counter alg"},
    {"StringSplit StringSplitV2", "indices values shape"},
    {"Svd", "s u v"},
    {"Switch RefSwitch", "output_false output_true"},
    {"TensorListPopBack", "output_handle tensor"},
    {"TopK TopKV2", "values indices"},
    {"Unique UniqueV2 UniqueWithCounts UniqueWithCountsV2", "y idx count"},
};

}  // namespace

bool TensorType::is_complete() const {
  return dtype != DType::kInvalid && shape && std::ranges::count(*shape, -1) == 0;
}

int64_t TensorType::elements() const {
  if (!shape) return 0;
  int64_t count = 1;
  for (const int64_t extent : *shape) count = ClampedProduct(count, extent < 0 ? 1 : extent);
  return count;
}

int64_t TensorType::bytes() const { return elements() * InfoOf(dtype).bytes; }

GraphTypes InferShapes(const pb::Graph& graph) {
  return TypesOf(Flatten(graph), graph.node_size());
}

GraphTypes InferShapes(const pb::Graph& graph, const pb::Function& function) {
  return TypesOf(Flatten(graph, &function), function.node_def_size());
}

int32_t OutputSlot(std::string_view op, std::string_view output_name, int32_t index) {
  for (const auto& [ops, outputs] : kOutputNames) {
    if (!IsListed(op, ops)) continue;
    const std::vector<std::string_view> names = Split(outputs, " ");
    const auto found = std::ranges::find(names, output_name);
    if (found != names.end()) return static_cast<int32_t>(found - names.begin());
  }
  return index;
}

void CopyArgumentShapes(const pb::Graph& optimised, pb::Graph& graph) {
  std::unordered_map<int64_t, const pb::Node*> arguments;
  for (const pb::Node& node : optimised.node()) {
    if (node.op() == "_Arg") arguments[AttributeOf(node, "index").i()] = &node;
  }
  for (pb::Node& node : *graph.mutable_node()) {
    if (node.op() != "_Arg") continue;
    const auto found = arguments.find(AttributeOf(node, "index").i());
    if (found == arguments.end()) continue;
    for (const pb::Attribute& attribute : found->second->attr()) {
      if (IsListed(attribute.key(), "_handle_dtypes _handle_shapes _output_shapes") &&
          !AttributeOf(node, attribute.key()).has_list()) {
        *node.add_attr() = attribute;
      }
    }
  }
}

}  // namespace loupe
