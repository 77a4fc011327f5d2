#include "features/graph/callees.h"

#include <algorithm>
#include <unordered_map>

#include "features/graph/attributes.h"
#include "features/graph/dump_graph.h"
#include "proto/graph.pb.h"

namespace loupe {
namespace {

// A breadth-first walk over the functions of a graph's library.
class CallWalk {
 public:
  explicit CallWalk(const pb::Graph& graph) : graph_(graph) {
    for (int i = 0; i < graph.library().function_size(); ++i) {
      unseen_.emplace(graph.library().function(i).signature().name(), i);
    }
  }

  void Skip(Bytes name) { unseen_.erase(name); }

  void Add(Bytes name, uint32_t caller = kNone) {
    const auto found = unseen_.find(name);
    if (found == unseen_.end()) return;
    callees.push_back({found->first, found->first, caller});
    bodies_.push_back(&graph_.library().function(static_cast<int>(found->second)));
    unseen_.erase(found);
  }

  void AddCallsOf(const pb::Node& node, uint32_t caller = kNone) {
    Add(node.op(), caller);
    for (const pb::Attribute& attribute : node.attr()) {
      for (const std::string& name : graph::FunctionsOf(attribute)) Add(name, caller);
    }
  }

  // Fills in the nodes of those that were added, and adds all that they call.
  void Descend() {
    for (; next_ < callees.size(); ++next_) {
      for (const pb::Node& node : bodies_[next_]->node_def()) {
        callees[next_].nodes.push_back({node.name(), node.op()});
        AddCallsOf(node, next_);
      }
      for (const pb::Function::Argument& argument : bodies_[next_]->signature().input_arg()) {
        callees[next_].nodes.push_back({argument.name(), "_Arg"});
      }
    }
  }

  std::vector<Callee> callees;

 private:
  const pb::Graph& graph_;
  std::unordered_map<Bytes, uint32_t> unseen_;  // Positions in the library.
  std::vector<const pb::Function*> bodies_;     // Of the callees.
  uint32_t next_ = 0;
};

std::vector<Callee> CalleesInDump(const Dump& dump, Bytes shown) {
  std::vector<Callee> callees;
  std::vector<uint32_t> ids = {FindDumpGraph(dump, shown)};
  std::vector<bool> is_seen(dump.graphs.graphs().size());
  for (uint32_t at = 0; at < ids.size(); ++at) {
    for (const uint32_t id : InnerGraphs(dump, ids[at])) {
      if (is_seen[id] || id == ids[0]) continue;
      is_seen[id] = true;
      ids.push_back(id);
      const auto& inner = dump.graphs.graphs()[id];
      callees.push_back({inner.id, inner.name, at == 0 ? kNone : at - 1});
      for (const uint32_t op : inner.ops) {
        callees.back().nodes.push_back({dump.graphs.ops()[op].name, dump.graphs.ops()[op].type});
      }
    }
  }
  return callees;
}

bool IsSaver(const pb::Function& function) {
  const std::string& name = function.signature().name();
  return name.starts_with("__inference__traced_save_") ||
         name.starts_with("__inference__traced_restore_");
}

bool OnlyPassesOn(const Callee& function) {
  size_t calls = 0;
  for (const CalleeNode& node : function.nodes) {
    if (node.type.ends_with("PartitionedCall")) {
      ++calls;
    } else if (node.type != "Identity" && node.type != "NoOp" && node.type != "_Arg") {
      return false;
    }
  }
  return calls == 1;
}

}  // namespace

std::vector<Callee> CalleesOf(const ShownGraph& shown, const Dump* dump) {
  if (dump != nullptr) {
    return CalleesInDump(*dump, shown.function.empty() ? shown.name : shown.function);
  }
  CallWalk walk(*shown.library);
  walk.Skip(shown.function);
  for (const pb::Node& node : shown.definition->node()) walk.AddCallsOf(node);
  walk.Descend();
  if (shown.function.empty()) {
    for (const GraphFunction& function : shown.functions) walk.Add(function.name);
    walk.Descend();
  }
  return std::move(walk.callees);
}

std::vector<std::string> TrailTo(const std::vector<Callee>& callees, uint32_t index) {
  std::vector<std::string> trail;
  for (; index != kNone; index = callees[index].caller) trail.emplace_back(callees[index].name);
  std::reverse(trail.begin(), trail.end());
  return trail;
}

std::vector<std::string> TrailToModel(const pb::Graph& graph) {
  const auto& functions = graph.library().function();
  if (std::none_of(functions.begin(), functions.end(), IsSaver)) return {};
  CallWalk walk(graph);
  for (const pb::Function& function : functions) {
    if (IsSaver(function)) walk.Skip(function.signature().name());
  }
  // The default signature, else any signature, else any function.
  for (const Bytes input : {"serving_default_", ""}) {
    if (!walk.callees.empty()) break;
    for (const pb::Node& node : graph.node()) {
      if (node.input_size() > 0 && node.input(0).starts_with(input)) walk.AddCallsOf(node);
    }
  }
  if (walk.callees.empty()) {
    for (const pb::Function& function : functions) walk.Add(function.signature().name());
  }
  walk.Descend();

  // Of the functions on the way to the largest, the first that does work of its own.
  const std::vector<Callee>& callees = walk.callees;
  uint32_t largest = kNone;
  for (uint32_t i = 0; i < callees.size(); ++i) {
    if (OnlyPassesOn(callees[i])) continue;
    if (largest == kNone || callees[i].nodes.size() > callees[largest].nodes.size()) largest = i;
  }
  uint32_t model = largest;
  for (uint32_t i = largest; i != kNone; i = callees[i].caller) {
    if (!OnlyPassesOn(callees[i])) model = i;
  }
  return TrailTo(callees, model);
}

}  // namespace loupe
