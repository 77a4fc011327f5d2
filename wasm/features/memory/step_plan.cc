#include "features/memory/step_plan.h"

#include <algorithm>
#include <map>

#include "base/text.h"
#include "model/graph/node_attributes.h"
#include "model/graph/shape_inference.h"

namespace loupe {
namespace {

using Role = FlatNode::Role;

// What a node does itself, or follows from.
enum Trait : uint8_t {
  kFed = 1,
  kReadsVariable = 2,
  kTrains = 4,
  kSaves = 8,
  kInitialises = 16,
};

template <typename Visitor>
void VisitSources(const FlatNode& node, Visitor visit) {
  for (const FlatPort input : node.inputs) {
    if (input.node != kNoFlatNode) visit(input.node);
  }
  for (const uint32_t control : node.controls) visit(control);
}

bool TakesHandle(const pb::Node& input) {
  const auto is_resource = [&input](const char* key) {
    return static_cast<DType>(AttributeOf(input, key).type()) == DType::kResource;
  };
  return is_resource("T") || is_resource("dtype");
}

std::vector<uint8_t> TraitsOf(const FlatGraph& graph) {
  std::vector<uint8_t> traits(graph.nodes.size());
  for (const uint32_t id : graph.order) {
    const FlatNode& node = graph.nodes[id];
    const std::string_view op = node.op();
    uint8_t own = 0;
    bool only_groups_initialisers = op == "NoOp" && !node.controls.empty();
    VisitSources(node, [&](uint32_t source) {
      own |= traits[source] & ~kInitialises;
      only_groups_initialisers &= (traits[source] & kInitialises) != 0;
    });
    if (IsGraphInput(op)) own |= kFed;
    if (IsVariable(op)) own |= kReadsVariable;
    if (IsListed(op, "Save SaveSlices SaveV2 Restore RestoreSlice RestoreV2")) own |= kSaves;
    const bool assigns = IsListed(op, "Assign AssignVariableOp");
    if (WritesVariable(op) && !assigns && !op.starts_with("AssignAdd")) own |= kTrains;
    const bool assigns_constant = assigns && node.inputs.size() == 2 &&
                                  node.inputs[1].node != kNoFlatNode &&
                                  (traits[node.inputs[1].node] & (kFed | kReadsVariable)) == 0;
    if (assigns_constant || only_groups_initialisers || op == "VarIsInitializedOp") {
      own |= kInitialises;
    }
    traits[id] = own;
  }
  return traits;
}

// Each signature of a SavedModel is a call, and only one of them runs at a time.
void KeepLargestCall(const FlatGraph& graph, std::vector<uint32_t>& targets) {
  const auto is_call = [&](uint32_t id) { return graph.nodes[id].role == Role::kCall; };
  if (targets.empty() || !std::ranges::all_of(targets, is_call)) return;
  std::vector<uint32_t> sizes(graph.nodes.size());
  for (size_t id = sizes.size(); id-- > 0;) {
    if (graph.nodes[id].caller != kNoFlatNode) sizes[graph.nodes[id].caller] += sizes[id] + 1;
  }
  targets = {*std::ranges::max_element(targets, {}, [&](uint32_t id) { return sizes[id]; })};
}

std::vector<uint32_t> TargetsOf(const FlatGraph& graph) {
  const std::vector<uint8_t> traits = TraitsOf(graph);
  std::vector<bool> is_consumed(graph.nodes.size());
  for (uint32_t id = 0; id < graph.nodes.size(); ++id) {
    VisitSources(graph.nodes[id], [&](uint32_t source) {
      if (graph.Precedes(source, id)) is_consumed[source] = true;
    });
  }
  std::vector<uint32_t> ends;
  for (uint32_t id = 0; id < graph.nodes.size() && graph.nodes[id].caller == kNoFlatNode; ++id) {
    if (!is_consumed[id]) ends.push_back(id);
  }
  const auto prefer = [&ends](const auto& test) {
    if (std::ranges::any_of(ends, test))
      std::erase_if(ends, [&](uint32_t id) { return !test(id); });
  };
  prefer([&](uint32_t id) { return (traits[id] & (kSaves | kInitialises)) == 0; });
  prefer([&](uint32_t id) { return !IsGraphInput(graph.nodes[id].op()); });
  prefer([&](uint32_t id) {
    return (traits[id] & kTrains) != 0 || graph.nodes[id].op() == "_Retval";
  });
  prefer([&](uint32_t id) { return (traits[id] & (kFed | kTrains)) != 0; });
  KeepLargestCall(graph, ends);
  return ends;
}

void MarkWhatRuns(StepPlan& plan) {
  plan.runs.resize(plan.graph.nodes.size());
  std::vector<uint32_t> pending;
  const auto mark = [&](uint32_t id) {
    if (!plan.runs[id]) pending.push_back(id);
    plan.runs[id] = true;
  };
  for (const uint32_t target : plan.targets) mark(target);
  while (!pending.empty()) {
    const uint32_t id = pending.back();
    pending.pop_back();
    VisitSources(plan.graph.nodes[id], mark);
  }
}

// As TensorFlow does, this puts what asks for no device on a GPU, if the graph knows of one.
void Place(StepPlan& plan) {
  const auto& nodes = plan.graph.nodes;
  const bool has_gpu = std::ranges::any_of(
      nodes, [](const FlatNode& node) { return ContainsIgnoringCase(node.def->device(), "GPU:"); });
  std::vector<std::string_view> asked(nodes.size());
  std::map<std::string_view, uint32_t> by_request;
  std::map<std::string, uint32_t> by_name;
  plan.device.resize(nodes.size());
  for (uint32_t id = 0; id < nodes.size(); ++id) {
    asked[id] = nodes[id].def->device();
    if (asked[id].empty() && nodes[id].caller != kNoFlatNode) asked[id] = asked[nodes[id].caller];
    const bool is_handle = IsGraphInput(nodes[id].op()) && TakesHandle(*nodes[id].def);
    if (!plan.runs[id] && !IsVariable(nodes[id].op()) && !is_handle) continue;
    const auto [request, is_new] = by_request.try_emplace(asked[id]);
    if (is_new) {
      const auto [named, is_new_name] =
          by_name.try_emplace(FullDeviceName(asked[id], has_gpu ? "GPU" : "CPU"),
                              static_cast<uint32_t>(by_name.size()));
      if (is_new_name) plan.devices.push_back(named->first);
      request->second = named->second;
    }
    plan.device[id] = request->second;
  }
}

}  // namespace

bool IsVariable(std::string_view op) { return IsListed(op, "Variable VariableV2 VarHandleOp"); }

std::string FullDeviceName(std::string_view name, std::string_view type) {
  std::string job = "job:localhost";
  std::string replica = "replica:0";
  std::string task = "task:0";
  std::string device(type);
  for (std::string_view part : Split(name, "/")) {
    if (part.ends_with(":*")) part.remove_suffix(2);
    if (part.starts_with("job:")) {
      job = part;
    } else if (part.starts_with("replica:")) {
      replica = part;
    } else if (part.starts_with("task:")) {
      task = part;
    } else if (!part.empty() && !IsListed(part, "job replica task device")) {
      device = part.substr(part.starts_with("device:") ? 7 : 0);
    }
  }
  for (char& letter : device) {
    if (letter >= 'a' && letter <= 'z') letter = static_cast<char>(letter - 'a' + 'A');
  }
  if (device.find(':') == std::string::npos) device += ":0";
  return "/" + job + "/" + replica + "/" + task + "/device:" + device;
}

StepPlan PlanStep(const pb::Graph& graph) {
  StepPlan plan{Flatten(graph)};
  plan.targets = TargetsOf(plan.graph);
  MarkWhatRuns(plan);
  Place(plan);
  plan.name.resize(plan.runs.size());
  for (uint32_t id = 0; id < plan.runs.size(); ++id) {
    if (plan.runs[id]) plan.name[id] = plan.graph.NameOf(id);
  }
  return plan;
}

}  // namespace loupe
