#include "model/graph/shape_inference.h"

#include <algorithm>
#include <unordered_map>
#include <utility>

#include "base/limits.h"
#include "base/text.h"
#include "model/graph/shape_rule.h"

namespace loupe {
namespace {

using Role = FlatNode::Role;
using Content = std::shared_ptr<const TensorType>;

// A few bytes can give a node 4,096 outputs of rank 254. Once the tensors that the nodes take and
// give weigh this much, each further node gets one output of which nothing is known.
constexpr uint64_t kMaxWeight = 32 << 20;
constexpr uint64_t kWeightOfSlot = 8;  // An extent or a value weighs 1.

uint64_t CountOf(const std::optional<Extents>& list) { return list ? list->size() : 0; }

const ShapeRule* RuleFor(std::string_view op) {
  static const auto kByOp = [] {
    std::unordered_map<std::string_view, const ShapeRule*> by_op;
    for (const auto rules :
         {SourceRules(), MathRules(), LayoutRules(), SliceRules(), NetworkRules()}) {
      for (const ShapeRule& rule : rules) {
        for (const std::string_view name : Split(rule.ops, " ")) by_op[name] = &rule;
      }
    }
    return by_op;
  }();
  const auto found = kByOp.find(op);
  if (found != kByOp.end()) return found->second;
  if (!WritesVariable(op)) return nullptr;
  // An update gives its variable back, unless it takes it by handle.
  return RuleFor(op.starts_with("Resource") || op.ends_with("VariableOp") ? "NoOp" : "Neg");
}

TensorFacts DeclaredArgument(const pb::Function& function, int position) {
  const auto& argument = function.signature().input_arg(position);
  TensorFacts facts{{static_cast<DType>(argument.type())}};
  const auto& none = pb::Attribute::Value::default_instance();
  for (const auto& entry : function.arg_attr()) {
    if (std::cmp_not_equal(entry.key(), position)) continue;
    Complete(facts, TypeFromLists(none, AttributeOf(entry.value().attr(), "_output_shapes"), 0));
  }
  Complete(facts, TypeFromLists(none, AttributeOf(function.attr(), "_input_shapes"), position));
  if (facts.dtype == DType::kResource && argument.handle_data_size() == 1) {
    const auto& handle = argument.handle_data(0);
    facts.content = std::make_shared<TensorType>(TypeFrom(handle.dtype(), handle.shape()));
  }
  return facts;
}

// A graph may not say what a captured variable holds, where a function that it is passed to does.
std::vector<Content> ContentsFromCallees(const FlatGraph& graph) {
  std::vector<Content> contents(graph.nodes.size());
  for (size_t id = graph.nodes.size(); id-- > 0;) {
    const FlatNode& node = graph.nodes[id];
    if (node.role != Role::kArgument || node.inputs.empty()) continue;
    if (!contents[id]) contents[id] = DeclaredArgument(*node.function, node.argument).content;
    if (contents[id] && node.inputs[0].node != kNoFlatNode)
      contents[node.inputs[0].node] = contents[id];
  }
  return contents;
}

// For an op without a rule.
void GuessOutputs(OpSite& op) {
  for (const char* key : {"Tout", "output_types", "dtypes"}) {
    const auto& dtypes = AttributeOf(op.node, key);
    for (int slot = 0; slot < std::min(dtypes.list().type_size(), kMaxOutputs); ++slot) {
      op.out(static_cast<size_t>(slot)).dtype = static_cast<DType>(dtypes.list().type(slot));
    }
  }
}

void ApplyRule(const FlatNode& node, OpSite& op) {
  if (node.role == Role::kArgument) {
    const TensorFacts declared = DeclaredArgument(*node.function, node.argument);
    op.out() = op.in(0);
    Complete(op.out(), declared);
    if (!op.out().content) op.out().content = declared.content;
  } else if (node.role == Role::kCall) {
    // A loop's counters hold other values at its end than after one round.
    const bool is_plain = node.op().ends_with("Call");
    for (size_t slot = 0; slot < op.inputs.size(); ++slot) {
      op.out(slot) = op.in(slot);
      if (!is_plain) op.out(slot).values.reset();
    }
  } else if (node.role == Role::kOp) {
    op.dtype = op.in(0).dtype;
    for (const char* key : {"Tparams", "T", "dtype", "element_dtype", "Tout", "out_type"}) {
      op.dtype = op.Type(key, op.dtype);
    }
    const ShapeRule* rule = RuleFor(node.op());
    rule != nullptr ? rule->apply(op) : GuessOutputs(op);
  }
  if (node.used_slots > 0) op.out(static_cast<size_t>(node.used_slots) - 1);
}

// What the writer stored wins over what a rule found.
void ApplyStoredShapes(OpSite& op) {
  const auto& shapes = AttributeOf(op.node, "_output_shapes").list().shape();
  for (int slot = 0; slot < std::min(shapes.size(), kMaxOutputs); ++slot) {
    TensorFacts& output = op.out(static_cast<size_t>(slot));
    if (output.dtype == DType::kResource) continue;
    TensorType stored = TypeFrom(0, shapes[slot]);
    Complete(stored, output);
    output.shape = std::move(stored.shape);
  }
}

// Restores what rules rely on in their inputs.
void Tidy(TensorFacts& facts) {
  if (facts.shape && facts.shape->size() > kMaxRank) facts.shape.reset();
  if (facts.shape) {
    for (int64_t& extent : *facts.shape) extent = std::clamp<int64_t>(extent, -1, kMaxExtent);
  }
  if (!facts.values) return;
  const bool is_integer = facts.dtype == kInt32Type || facts.dtype == DType::kInt64;
  if (!is_integer || !facts.shape || facts.values->size() > kMaxValues ||
      std::cmp_not_equal(ProductOf(*facts.shape), facts.values->size())) {
    facts.values.reset();
    return;
  }
  for (int64_t& value : *facts.values) {
    if (value != kUnknownValue) value = ClampExtent(value);
  }
}

bool SetFirstExtent(std::vector<TensorFacts>& outputs, int64_t extent) {
  bool was_set = false;
  for (TensorFacts& output : outputs) {
    if (!output.shape || output.shape->empty() || output.shape->front() >= 0) continue;
    output.shape->front() = extent;
    was_set = true;
  }
  return was_set;
}

}  // namespace

bool IsGraphInput(std::string_view op) {
  return op.starts_with("Placeholder") || op.starts_with("QueueDequeue") ||
         IsListed(op, "_Arg IteratorGetNext IteratorGetNextSync OptionalGetValue");
}

Inference Infer(const FlatGraph& graph, std::optional<int64_t> batch) {
  Inference inference{std::vector<std::vector<TensorFacts>>(graph.nodes.size())};
  const std::vector<Content> contents = ContentsFromCallees(graph);
  uint64_t weight = 0;
  for (const uint32_t id : graph.order) {
    const FlatNode& node = graph.nodes[id];
    OpSite op{*node.def, {}, inference.outputs[id], DType::kInvalid};
    for (const auto [source, slot] : node.inputs) {
      const bool is_known =
          graph.Precedes(source, id) && std::cmp_less(slot, inference.outputs[source].size());
      op.inputs.push_back(is_known ? &inference.outputs[source][static_cast<size_t>(slot)]
                                   : nullptr);
      weight += CountOf(op.shape(op.inputs.size() - 1));
    }
    if (weight > kMaxWeight) {
      op.out();
      continue;
    }
    ApplyRule(node, op);
    ApplyStoredShapes(op);
    if (contents[id] && op.outputs.size() == 1 && !op.out().content)
      op.out().content = contents[id];
    if (batch && IsGraphInput(node.op())) {
      if (SetFirstExtent(op.outputs, *batch)) inference.batched_inputs.push_back(id);
    } else if (batch && node.role == Role::kOp && RuleFor(node.op()) == nullptr) {
      // Most ops keep the batch.
      SetFirstExtent(op.outputs, op.Extent(0, 0));
    }
    for (TensorFacts& output : op.outputs) {
      Tidy(output);
      weight += kWeightOfSlot + CountOf(output.shape) + CountOf(output.values);
    }
  }
  return inference;
}

}  // namespace loupe
