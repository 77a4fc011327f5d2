#include "model/graph/flat_graph.h"

#include <algorithm>
#include <unordered_map>
#include <utility>

#include "model/graph/node_attributes.h"
#include "model/graph/tensor_name.h"

namespace loupe {
namespace {

using Role = FlatNode::Role;
using Nodes = google::protobuf::RepeatedPtrField<pb::Node>;
using Names = std::unordered_map<std::string_view, uint32_t>;

// A few functions that each call the next twice make a graph of any size.
constexpr size_t kMaxInlinedNodes = 500'000;
constexpr size_t kMaxCallDepth = 64;

// Nor may long names or long lists of inputs multiply.
constexpr uint64_t kMaxInlinedBytes = 400 << 20;
constexpr uint64_t kBytesPerInput = 64;

// About what one copy costs. The elements of constants stay where they are.
uint64_t WeightOf(const pb::Function& function) {
  uint64_t bytes =
      function.ByteSizeLong() + kBytesPerInput * function.signature().output_arg_size();
  for (const pb::Node& node : function.node_def()) {
    bytes += kBytesPerInput * node.input_size();
    bytes -= AttributeOf(node, "value").tensor().size();
  }
  return bytes;
}

bool IsConditional(std::string_view op) {
  return IsListed(op, "If StatelessIf Case StatelessCase");
}

class Flattener {
 public:
  explicit Flattener(const pb::Graph& graph) {
    for (const pb::Function& function : graph.library().function()) {
      library_[function.signature().name()] = &function;
    }
  }

  std::vector<FlatNode> Run(const pb::Graph& graph, const pb::Function* function) {
    AddBody(function != nullptr ? function->node_def() : graph.node(), function, kNoFlatNode);
    const size_t limit = nodes_.size() + kMaxInlinedNodes;
    for (uint32_t id = 0; id < nodes_.size() && nodes_.size() < limit; ++id) {
      const pb::Function* callee = CalleeOf(*nodes_[id].def, 0);
      if (callee != nullptr && MayInline(id, callee) && Afford(id, *callee)) Inline(id, *callee);
    }
    return std::move(nodes_);
  }

 private:
  const pb::Function* Find(std::string_view name) const {
    const auto found = library_.find(name);
    return found == library_.end() || name.empty() ? nullptr : found->second;
  }

  const pb::Function* CalleeOf(const pb::Node& node, size_t depth) {
    const auto named = [&](const char* key) { return Find(AttributeOf(node, key).func().name()); };
    if (IsListed(node.op(), "PartitionedCall StatefulPartitionedCall")) return named("f");
    if (IsListed(node.op(), "While StatelessWhile")) return named("body");
    if (!IsConditional(node.op())) return Find(node.op());
    std::vector<const pb::Function*> branches = {named("then_branch"), named("else_branch")};
    for (const auto& branch : AttributeOf(node, "branches").list().func()) {
      branches.push_back(Find(branch.name()));
    }
    const pb::Function* largest = nullptr;
    for (const pb::Function* branch : branches) {
      if (SizeOf(branch, depth) > SizeOf(largest, depth)) largest = branch;
    }
    return largest;
  }

  // In nodes, those of its callees included.
  double SizeOf(const pb::Function* function, size_t depth) {
    if (function == nullptr || depth > kMaxCallDepth) return 0;
    if (const auto [known, is_new] = sizes_.try_emplace(function, 1); !is_new) return known->second;
    double size = 1;
    for (const pb::Node& node : function->node_def()) {
      size += 1 + SizeOf(CalleeOf(node, depth + 1), depth + 1);
    }
    return sizes_[function] = size;
  }

  bool MayInline(uint32_t call, const pb::Function* callee) const {
    for (size_t depth = 0; call != kNoFlatNode; call = nodes_[call].caller) {
      if (nodes_[call].function == callee || ++depth > kMaxCallDepth) return false;
    }
    return true;
  }

  // Each node of the copy is named after all its callers.
  bool Afford(uint32_t call, const pb::Function& callee) {
    const auto [weight, is_new] = weights_.try_emplace(&callee);
    if (is_new) weight->second = WeightOf(callee);
    const uint64_t nodes = callee.node_def_size() + callee.signature().input_arg_size() + 1;
    uint64_t bytes = weight->second + nodes * callee.signature().name().size();
    for (; call != kNoFlatNode; call = nodes_[call].caller) {
      bytes += nodes * nodes_[call].def->name().size();
    }
    if (bytes > bytes_left_) return false;
    bytes_left_ -= bytes;
    return true;
  }

  FlatPort Resolve(std::string_view input, const Names& names, bool is_in_function) const {
    TensorName name = ParseTensorName(input);
    std::string_view output;
    if (const size_t colon = name.node.find(':'); is_in_function && colon < name.node.size()) {
      output = name.node.substr(colon + 1);
      name.node = name.node.substr(0, colon);
    }
    const auto found = names.find(name.node);
    if (found == names.end() || name.slot >= kMaxOutputs) return {};
    if (output.empty()) return {found->second, name.slot};
    const std::string_view op = nodes_[found->second].op();
    const pb::Function* callee = Find(op);
    if (callee == nullptr) return {found->second, OutputSlot(op, output, name.slot)};
    const auto& results = callee->signature().output_arg();
    for (int slot = 0; slot < std::min(results.size(), kMaxOutputs); ++slot) {
      if (results[slot].name() == output) return {found->second, slot};
    }
    return {};
  }

  uint32_t Add(FlatNode node) {
    if (node.def == nullptr) node.def = &pb::Node::default_instance();
    nodes_.push_back(std::move(node));
    return static_cast<uint32_t>(nodes_.size() - 1);
  }

  // Adds the nodes, and then the function's arguments.
  Names AddBody(const Nodes& body, const pb::Function* function, uint32_t caller) {
    Names names;
    auto id = static_cast<uint32_t>(nodes_.size());
    for (const pb::Node& def : body) names[def.name()] = Add({&def, Role::kOp, caller, function});
    for (int i = 0; function != nullptr && i < function->signature().input_arg_size(); ++i) {
      names[function->signature().input_arg(i).name()] =
          Add({nullptr, Role::kArgument, caller, function, i});
    }
    for (const pb::Node& def : body) {
      FlatNode& node = nodes_[id++];
      for (const std::string& input : def.input()) {
        const FlatPort port = Resolve(input, names, function != nullptr);
        if (!input.starts_with('^')) {
          node.inputs.push_back(port);
        } else if (port.node != kNoFlatNode) {
          node.controls.push_back(port.node);
        }
      }
    }
    return names;
  }

  void Inline(uint32_t call, const pb::Function& callee) {
    std::vector<FlatPort> passed = std::exchange(nodes_[call].inputs, {});
    FlatNode gate_node{.role = Role::kGate, .caller = call};
    gate_node.controls = std::exchange(nodes_[call].controls, {});
    if (IsConditional(nodes_[call].op()) && !passed.empty()) {
      if (passed[0].node != kNoFlatNode) gate_node.controls.push_back(passed[0].node);
      passed.erase(passed.begin());
    }
    const uint32_t gate = Add(std::move(gate_node));
    const Names names = AddBody(callee.node_def(), &callee, call);

    nodes_[call].role = Role::kCall;
    nodes_[call].controls.push_back(gate);
    for (uint32_t id = gate + 1; id < nodes_.size(); ++id) {
      FlatNode& node = nodes_[id];
      if (node.inputs.empty()) node.controls.push_back(gate);
      if (node.role == Role::kArgument && std::cmp_less(node.argument, passed.size())) {
        node.inputs.push_back(passed[static_cast<size_t>(node.argument)]);
      }
      // These run for their effect, whether or not a result needs them.
      const bool has_effect =
          WritesVariable(node.op()) || node.op() == "SaveV2" || CalleeOf(*node.def, 0) != nullptr;
      if (has_effect) nodes_[call].controls.push_back(id);
    }
    std::unordered_map<std::string_view, std::string_view> results;
    for (const auto& result : callee.ret()) results[result.key()] = result.value();
    for (const auto& output : callee.signature().output_arg()) {
      nodes_[call].inputs.push_back(Resolve(results[output.name()], names, true));
    }
  }

  std::unordered_map<std::string_view, const pb::Function*> library_;
  std::unordered_map<const pb::Function*, double> sizes_;
  std::unordered_map<const pb::Function*, uint64_t> weights_;
  uint64_t bytes_left_ = kMaxInlinedBytes;
  std::vector<FlatNode> nodes_;
};

// Kahn's method. A TF1 loop is cut at NextIteration, and any other cycle at its first node.
void Sort(FlatGraph& graph) {
  const auto count = static_cast<uint32_t>(graph.nodes.size());
  std::vector<std::vector<uint32_t>> consumers(count);
  std::vector<uint32_t> missing(count);
  for (uint32_t id = 0; id < count; ++id) {
    const auto wait_for = [&](uint32_t source) {
      if (graph.nodes[source].op().ends_with("NextIteration")) return;
      consumers[source].push_back(id);
      ++missing[id];
    };
    for (const FlatPort input : graph.nodes[id].inputs) {
      if (input.node == kNoFlatNode) continue;
      wait_for(input.node);
      int32_t& used = graph.nodes[input.node].used_slots;
      used = std::max(used, input.slot + 1);
    }
    for (const uint32_t control : graph.nodes[id].controls) wait_for(control);
  }
  graph.position.assign(count, kNoFlatNode);
  const auto place = [&graph](uint32_t id) {
    if (graph.position[id] != kNoFlatNode) return;
    graph.position[id] = static_cast<uint32_t>(graph.order.size());
    graph.order.push_back(id);
  };
  for (uint32_t id = 0; id < count; ++id) {
    if (missing[id] == 0) place(id);
  }
  for (uint32_t next = 0, unplaced = 0; next < count; ++next) {
    while (next == graph.order.size()) place(unplaced++);
    for (const uint32_t consumer : consumers[graph.order[next]]) {
      if (--missing[consumer] == 0) place(consumer);
    }
  }
}

}  // namespace

std::string_view FlatNode::op() const { return def->op(); }

std::string FlatGraph::NameOf(uint32_t node) const {
  const FlatNode& at = nodes[node];
  const std::string& own = at.role == Role::kArgument
                               ? at.function->signature().input_arg(at.argument).name()
                               : at.def->name();
  if (at.caller == kNoFlatNode) return own;
  std::string scope = NameOf(at.caller);
  // The nodes of a loop or a branch already bear its name.
  if (own.starts_with(scope + "/")) return own;
  const size_t last = scope.rfind('/') + 1;
  if (scope.find("PartitionedCall", last) == std::string::npos) return scope + "/" + own;
  return scope.erase(last) + own;
}

FlatGraph Flatten(const pb::Graph& graph, const pb::Function* function) {
  FlatGraph flat{Flattener(graph).Run(graph, function)};
  Sort(flat);
  return flat;
}

bool WritesVariable(std::string_view op) {
  if (op.starts_with("Resource")) op.remove_prefix(8);
  return op.starts_with("Assign") || op.starts_with("Apply") || op.starts_with("SparseApply") ||
         (op.starts_with("Scatter") && op != "ScatterNd");
}

}  // namespace loupe
