#include "features/data_flow/wiring.h"

#include <algorithm>
#include <map>
#include <utility>

#include "features/frameworks/framework.h"
#include "model/graph/tensor_name.h"

namespace loupe {
namespace {

// Results are named Identity, Identity_1, ..., under the scope in which the function was built.
// A loop's or a branch's own outputs get such ops too, but in a deeper scope.
bool IsNamedLikeResult(const Op& op) {
  return op.type == "Identity" && op.name.substr(op.name.rfind('/') + 1).starts_with("Identity");
}

size_t ScopeDepth(const Op& op) { return std::count(op.name.begin(), op.name.end(), '/'); }

bool IsNumber(std::string_view text) {
  return !text.empty() && text.find_first_not_of("0123456789") == std::string_view::npos;
}

}  // namespace

bool IsHandedOn(const Op& op) { return IsNumber(op.name); }

Wiring::Wiring(const Dump& dump)
    : ops_(dump.graphs.ops().size()), graphs_(dump.graphs.graphs().size()) {
  const Graphs& graphs = dump.graphs;
  const Framework& framework = FrameworkOf(dump);
  for (const uint32_t id : graphs.ops_in_file_order()) {
    const Op& op = graphs.ops()[id];
    ops_[id].family = FamilyOf(framework, op.type);
    for (uint32_t input = 0; input < op.input_names.size(); ++input) {
      const TensorName name = ParseTensorName(op.input_names[input]);
      const uint32_t producer = graphs.FindOp(op.graph, name.node);
      ops_[id].inputs.push_back({producer, name.slot});
      if (producer != kNone) ops_[producer].consumers.push_back({name.slot, id, input});
    }
  }
  for (uint32_t graph = 0; graph < graphs_.size(); ++graph) {
    std::vector<uint32_t>& arguments = graphs_[graph].arguments;
    std::vector<uint32_t>& results = graphs_[graph].results;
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
  for (const uint32_t graph : graphs.graphs_in_file_order()) {
    const Graph& own = graphs.graphs()[graph];
    if (own.outer != kNone) graphs_[graph].pipeline = pipeline(own.outer);
    if (pipeline(graph) == kNone && own.name.starts_with("Dataset_"))
      graphs_[graph].pipeline = graph;
    if (own.inner.empty()) continue;
    FindCallers(graphs, graph);
    PassToFunctions(graphs, graph);
  }
}

// The op "a/cond" has the branches "a_cond_true_12" and "a_cond_false_13", and a loop a "_body_".
void Wiring::FindCallers(const Graphs& graphs, uint32_t outer) {
  std::map<std::string, uint32_t> callers;
  for (const uint32_t op : graphs.graphs()[outer].ops) {
    if (family(op) != OpFamily::kCall) continue;
    std::string name = graphs.ops()[op].name;
    std::replace(name.begin(), name.end(), '/', '_');
    callers[name] = op;
  }
  for (const uint32_t graph : graphs.graphs()[outer].inner) {
    const std::string& name = graphs.graphs()[graph].name;
    for (const std::string_view part : {"_true_", "_false_", "_body_"}) {
      const size_t at = name.rfind(part);
      if (at == std::string::npos || !IsNumber(name.substr(at + part.size()))) continue;
      const auto caller = callers.find(name.substr(0, at));
      if (caller == callers.end()) continue;
      graphs_[graph].caller = caller->second;
      graphs_[graph].is_loop_body = part == "_body_";
      ops_[caller->second].has_callees = true;
      // An If takes its condition, and then the true branch's captures before the other's.
      PassCaptures(graphs, graph, part == "_body_" ? 0 : part == "_true_" ? 1 : SIZE_MAX / 2);
    }
  }
}

// A captured tensor lends its name to the argument, unless it is a variable.
void Wiring::PassCaptures(const Graphs& graphs, uint32_t graph, size_t first_input) {
  const std::vector<Port>& given = inputs(caller(graph));
  for (const uint32_t argument : arguments(graph)) {
    const size_t input = first_input + position(argument);
    if (input >= given.size() || given[input].op == kNone) continue;
    const std::string& name = graphs.ops()[argument].name;
    const OpFamily outer = family(given[input].op);
    if (name.ends_with("/resource") ? outer == OpFamily::kArgument || outer == OpFamily::kHandle
                                    : name.ends_with("/" + graphs.ops()[given[input].op].name)) {
      ops_[argument].passed = given[input];
    }
  }
}

// Right after an inner function is traced, the outer one captures all that it did, in order.
void Wiring::PassToFunctions(const Graphs& graphs, uint32_t outer) {
  const std::vector<uint32_t>& ops = graphs.graphs()[outer].ops;
  std::map<size_t, uint32_t> traced_before;  // By the place among `ops` that follows it.
  for (const uint32_t graph : graphs.graphs()[outer].inner) {
    const std::vector<uint32_t>& own = graphs.graphs()[graph].ops;
    if (own.empty() || caller(graph) != kNone) continue;
    const double end = graphs.ops()[own.back()].wall_time;
    const auto next = std::partition_point(
        ops.begin(), ops.end(), [&](uint32_t op) { return graphs.ops()[op].wall_time <= end; });
    traced_before[next - ops.begin()] = graph;
  }
  for (const auto& [first, graph] : traced_before) {
    std::vector<uint32_t> captures;
    for (size_t i = first; i < ops.size() && IsHandedOn(graphs.ops()[ops[i]]); ++i) {
      if (family(ops[i]) == OpFamily::kArgument) captures.push_back(ops[i]);
    }
    const std::span<const uint32_t> all = arguments(graph);
    if (captures.size() > all.size()) continue;
    const auto declared = all.first(all.size() - captures.size());
    if (std::any_of(declared.begin(), declared.end(), [&](uint32_t op) {
          return ScopeDepth(graphs.ops()[op]) > 0 || IsHandedOn(graphs.ops()[op]);
        })) {
      continue;
    }
    for (size_t i = 0; i < captures.size(); ++i)
      ops_[all[declared.size() + i]].passed = {captures[i]};
    PassBatch(graphs, outer, declared);
  }
}

// A function that does nothing but fetch a batch and call another passes the batch on as it is.
void Wiring::PassBatch(const Graphs& graphs, uint32_t outer, std::span<const uint32_t> arguments) {
  uint32_t feed = kNone;
  for (const uint32_t op : graphs.graphs()[outer].ops) {
    if (family(op) == OpFamily::kFeed ? std::exchange(feed, op) != kNone
                                      : IsArithmetic(family(op))) {
      return;
    }
  }
  if (feed == kNone || !consumers(feed).empty() ||
      graphs.ops()[feed].output_tensor_ids.size() != arguments.size()) {
    return;
  }
  for (size_t i = 0; i < arguments.size(); ++i) {
    ops_[arguments[i]].passed = {feed, static_cast<int32_t>(i)};
  }
}

}  // namespace loupe
