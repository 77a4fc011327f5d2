#include "features/memory/variables.h"

#include <algorithm>
#include <map>
#include <utility>

#include "features/memory/usage.h"
#include "model/graph/node_attributes.h"
#include "proto/graph.pb.h"

namespace loupe {
namespace {

constexpr uint32_t kNotFound = UINT32_MAX;

// Freezing a graph turns its weights into constants, which the runtime holds as it would variables.
// Smaller constants are shapes, axes and the like.
constexpr int64_t kLeastFrozenBytes = 4096;

// TensorFlow's shared name for a variable that shares nothing.
constexpr std::string_view kAnonymous = "cd2c89b7-88b7-44c8-ad83-06c2a9158347";

bool HandsOnFirstInput(const FlatNode& node) {
  return node.role == FlatNode::Role::kArgument || WritesVariable(node.op()) ||
         IsListed(node.op(), "ReadVariableOp Identity RefIdentity Enter RefEnter Switch RefSwitch");
}

bool UsesVariableByHandle(std::string_view op) {
  return op.ends_with("VariableOp") || op.starts_with("ResourceGather") ||
         (op.starts_with("Resource") && WritesVariable(op));
}

// A node that may stand for a variable. A handle that comes from outside the graph may also be
// that of an iterator or a table, which shows only in what is done with it.
struct Candidate {
  uint32_t node;
  bool is_variable;
  TensorType type;
};

std::optional<Candidate> CandidateAt(uint32_t id, std::string_view op, const TensorFacts& output) {
  if (IsListed(op, "Variable VariableV2")) return Candidate{id, true, output};
  if (op == "Const" && output.bytes() >= kLeastFrozenBytes) return Candidate{id, true, output};
  const bool is_handle = IsListed(op, "_Arg Placeholder") && output.dtype == DType::kResource;
  if (op != "VarHandleOp" && !is_handle) return std::nullopt;
  if (output.content) return Candidate{id, true, *output.content};
  return Candidate{id, op == "VarHandleOp", {}};
}

// Sets `owner`, by node, to the candidate whose handle or memory the node's first output is.
std::vector<Candidate> FindCandidates(const FlatGraph& graph, const Inference& inference,
                                      std::vector<uint32_t>& owner) {
  std::vector<Candidate> candidates;
  std::map<std::pair<std::string_view, std::string_view>, uint32_t> by_shared_name;
  for (const uint32_t id : graph.order) {
    const FlatNode& node = graph.nodes[id];
    const std::vector<TensorFacts>& outputs = inference.outputs[id];
    if (auto found = outputs.empty() ? std::nullopt : CandidateAt(id, node.op(), outputs[0])) {
      owner[id] = static_cast<uint32_t>(candidates.size());
      const std::string_view name = AttributeOf(*node.def, "shared_name").s();
      if (!name.empty() && name != kAnonymous) {
        owner[id] = by_shared_name.try_emplace({node.def->device(), name}, owner[id]).first->second;
      }
      if (owner[id] == candidates.size()) candidates.push_back(*std::move(found));
      continue;
    }
    if (node.inputs.empty() || !graph.Precedes(node.inputs[0].node, id)) continue;
    const uint32_t source = owner[node.inputs[0].node];
    if (source == kNotFound) continue;
    if (HandsOnFirstInput(node)) owner[id] = source;
    candidates[source].is_variable |= UsesVariableByHandle(node.op());
    if (node.op() == "ReadVariableOp" && !outputs.empty()) {
      Complete(candidates[source].type, outputs[0]);
    }
  }
  return candidates;
}

}  // namespace

GraphVariables VariablesOf(const StepPlan& plan, const Inference& inference) {
  const FlatGraph& graph = plan.graph;
  std::vector<uint32_t> owner(graph.nodes.size(), kNotFound);
  GraphVariables variables;
  std::vector<uint32_t> numbers;  // Of each candidate among the variables.
  for (const auto& [id, is_variable, type] : FindCandidates(graph, inference, owner)) {
    const bool is_frozen = graph.nodes[id].op() == "Const";
    const bool is_held = is_frozen ? plan.runs[id] : is_variable;
    numbers.push_back(is_held ? static_cast<uint32_t>(variables.all.size()) : kNotFound);
    if (!is_held) continue;
    const std::string device = plan.devices.empty() ? "" : plan.devices[plan.device[id]];
    variables.all.push_back({type.bytes(), device, !graph.nodes[id].def->device().empty()});
    if (is_frozen) continue;
    variables.bytes = SaturatingAdd(variables.bytes, type.bytes());
    variables.has_unsized |= !type.is_complete();
  }
  for (uint32_t id = 0; id < graph.nodes.size(); ++id) {
    // This is how a PyTorch graph refers to a module's parameters, without their shapes.
    variables.has_unsized |= graph.nodes[id].op() == "prim::GetAttr";
    if (owner[id] == kNotFound || numbers[owner[id]] == kNotFound) continue;
    variables.aliases.emplace(graph.NameOf(id), numbers[owner[id]]);
  }
  return variables;
}

std::vector<Footprint> FootprintsOf(const TimedStep& step, const GraphVariables& variables) {
  std::map<std::string, uint32_t> devices;
  for (uint32_t id = 0; id < step.devices.size(); ++id) {
    if (step.devices[id].is_channel) continue;
    devices.try_emplace(FullDeviceName(step.devices[id].name, "CPU"), id);
  }
  const auto planned_device = [&](const GraphVariables::Variable& variable) {
    const auto found = devices.find(variable.device);
    return found == devices.end() ? kNotFound : found->second;
  };
  std::vector<uint32_t> homes;
  homes.reserve(variables.all.size());
  for (const auto& variable : variables.all) {
    homes.push_back(variable.is_pinned ? planned_device(variable) : kNotFound);
  }
  // The op that makes a variable runs where the variable lives, whatever the graph asked for.
  for (const StepOp& op : step.ops) {
    const auto alias =
        IsVariable(op.type) ? variables.aliases.find(op.name) : variables.aliases.end();
    if (alias != variables.aliases.end()) homes[alias->second] = op.device;
  }

  // A read on the variable's own device takes no further memory. On another it is a copy.
  std::vector<bool> is_counted(step.tensors.size(), true);
  for (size_t id = 0; id < step.tensors.size(); ++id) {
    const StepTensor& tensor = step.tensors[id];
    if (tensor.type.dtype == DType::kResource) continue;
    const auto alias = variables.aliases.find(step.ops[tensor.producer].name);
    if (alias == variables.aliases.end()) continue;
    uint32_t& home = homes[alias->second];
    if (home == kNotFound) home = tensor.device;
    is_counted[id] = home != tensor.device || variables.all[alias->second].bytes == 0;
  }

  std::vector<Footprint> footprints(step.devices.size());
  for (size_t id = 0; id < homes.size(); ++id) {
    const uint32_t home = homes[id] != kNotFound ? homes[id] : planned_device(variables.all[id]);
    if (home == kNotFound) continue;  // It is on a device that was not recorded.
    int64_t& held = footprints[home].variable_bytes;
    held = SaturatingAdd(held, variables.all[id].bytes);
  }
  const std::vector<Usage> others = LevelsOf(step, is_counted);
  for (size_t id = 0; id < footprints.size(); ++id) {
    footprints[id].total_bytes =
        SaturatingAdd(footprints[id].variable_bytes, others[id].peak_bytes);
  }
  return footprints;
}

}  // namespace loupe
