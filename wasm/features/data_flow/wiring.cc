#include "features/data_flow/wiring.h"

#include <algorithm>

#include "model/graph/tensor_name.h"

namespace loupe {
namespace {

// Results are named Identity, Identity_1, ..., under the scope in which the function was built.
// A loop's or a branch's own outputs get such ops too, but in a deeper scope.
bool IsNamedLikeResult(const Op& op) {
  return op.type == "Identity" && op.name.substr(op.name.rfind('/') + 1).starts_with("Identity");
}

size_t ScopeDepth(const Op& op) { return std::count(op.name.begin(), op.name.end(), '/'); }

}  // namespace

Wiring::Wiring(const Graphs& graphs) : ops_(graphs.ops().size()), graphs_(graphs.graphs().size()) {
  for (const uint32_t id : graphs.ops_in_file_order()) {
    const Op& op = graphs.ops()[id];
    ops_[id].family = FamilyOf(op.type);
    for (uint32_t input = 0; input < op.input_names.size(); ++input) {
      const TensorName name = ParseTensorName(op.input_names[input]);
      const uint32_t producer = graphs.FindOp(op.graph, name.node);
      ops_[id].inputs.push_back({producer, name.slot});
      if (producer != kNone) ops_[producer].consumers.push_back({name.slot, id, input});
    }
  }
  for (uint32_t graph = 0; graph < graphs_.size(); ++graph) {
    auto& [arguments, results] = graphs_[graph];
    for (const uint32_t id : graphs.graphs()[graph].ops) {
      if (family(id) == OpFamily::kArgument) arguments.push_back(id);
      if (consumers(id).empty() && IsNamedLikeResult(graphs.ops()[id])) results.push_back(id);
    }
    const size_t depth = results.empty() ? 0 : ScopeDepth(graphs.ops()[results.back()]);
    std::erase_if(results, [&](uint32_t id) { return ScopeDepth(graphs.ops()[id]) > depth; });
    for (const auto* list : {&arguments, &results}) {
      for (uint32_t i = 0; i < list->size(); ++i) ops_[(*list)[i]].position = i;
    }
  }
}

}  // namespace loupe
