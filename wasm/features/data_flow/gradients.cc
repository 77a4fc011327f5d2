#include "features/data_flow/gradients.h"

#include <algorithm>
#include <map>
#include <set>

#include "features/data_flow/sources.h"

namespace loupe {
namespace {

constexpr uint32_t kLongestFormula = 32;
constexpr uint32_t kLongestPass = 50'000;

// Graph ops and eager ones alike, in the order in which the program made them.
class OpSequence {
 public:
  OpSequence(const DataFlow& flow, Value last)
      : flow_(flow), dump_(flow.dump()), place_(last.index) {
    if (!last.is_trace()) return;
    ops_ = &dump_.graphs.graphs()[dump_.OpOfTrace(last.index).graph].ops;
    const uint32_t op = dump_.traces.site(last.index).op;
    place_ = static_cast<uint32_t>(std::find(ops_->begin(), ops_->end(), op) - ops_->begin());
  }

  uint32_t place() const { return place_; }
  uint32_t size() const {
    return ops_ != nullptr ? static_cast<uint32_t>(ops_->size()) : dump_.executions.size();
  }
  uint32_t op(uint32_t i) const { return (*ops_)[i]; }

  const std::string& type(uint32_t i) const {
    return ops_ != nullptr ? dump_.graphs.ops()[op(i)].type : dump_.executions.type(i);
  }
  std::string_view name(uint32_t i) const {
    return ops_ != nullptr ? std::string_view(dump_.graphs.ops()[op(i)].name) : "";
  }
  const OpContext& context(uint32_t i) const {
    return ops_ != nullptr ? flow_.ContextOfOp(op(i)) : flow_.ContextOf(EagerValue(i, 0));
  }
  const Frame* line(uint32_t i) const {
    return dump_.code.UserFrame(ops_ != nullptr ? dump_.graphs.ops()[op(i)].stack
                                                : dump_.executions[i].stack);
  }

  // A graph's tensors go by their op.
  std::vector<int64_t> inputs(uint32_t i) const {
    if (ops_ == nullptr) return InputIds(dump_.executions, i);
    std::vector<int64_t> tensors;
    for (const Port port : flow_.wiring().inputs(op(i))) {
      if (port.op != kNone) tensors.push_back(port.op);
    }
    return tensors;
  }
  int64_t output(uint32_t i) const {
    if (ops_ != nullptr) return op(i);
    const Rows rows = dump_.executions[i].outputs;
    return rows.size() > 0 ? dump_.executions.output_ids()[rows.begin] : -1;
  }

 private:
  const DataFlow& flow_;
  const Dump& dump_;
  const std::vector<uint32_t>* ops_ = nullptr;
  uint32_t place_;
};

bool IsVersionOf(std::string_view type, std::string_view stem) {
  return type.starts_with(stem) && (type.size() == stem.size() ||
                                    (type.size() == stem.size() + 2 && type[stem.size()] == 'V'));
}

// A gradient's formula is a run of ops that take the forward op's inputs or its output. Two such
// runs may adjoin, so what the op itself was computed from counts most.
std::map<int64_t, int> TensorsOfFormula(const OpSequence& ops) {
  const std::string& formula = ops.context(ops.place()).gradient_of;
  const auto belongs = [&](uint32_t i) { return ops.context(i).gradient_of == formula; };
  std::map<int64_t, int> weights;
  for (const int64_t tensor : ops.inputs(ops.place())) weights[tensor] = 64;
  for (uint32_t i = ops.place(); i-- > 0 && ops.place() - i < kLongestFormula && belongs(i);) {
    const int weight = std::max(weights[ops.output(i)] * 3 / 4, 4);
    for (const int64_t tensor : ops.inputs(i)) weights[tensor] = std::max(weights[tensor], weight);
  }
  for (uint32_t i = ops.place() + 1;
       i < ops.size() && i - ops.place() < kLongestFormula && belongs(i); ++i) {
    for (const int64_t tensor : ops.inputs(i)) weights[tensor] = std::max(weights[tensor], 4);
  }
  return weights;
}

// Under a tape, a gradient op is named "gradient_tape/", then the forward op's scope or whole name.
int NameFit(std::string_view gradient, std::string_view forward) {
  gradient.remove_prefix(gradient.find('/') + 1);
  if (forward.empty()) return 0;
  if (gradient.starts_with(std::string(forward) + "/")) return 3;
  const std::string_view scope = forward.substr(0, forward.rfind('/') + 1);
  if (!gradient.starts_with(scope)) return 0;
  return gradient.find('/', scope.size()) == std::string_view::npos ? 2 : 1;
}

// The trace of a forward op in the call of its gradient. Of a loop's iterations, the worst.
std::optional<Value> TraceInCall(const DataFlow& flow, uint32_t op, Value gradient) {
  std::optional<Value> best;
  std::pair<bool, bool> best_fit;
  for (const uint32_t moment : flow.timeline().MomentsOf({op}, flow.CallOf(gradient)->moments)) {
    const Value value = TraceValue(flow.timeline().TraceAt(moment));
    const Health health = HealthOf(flow.dump(), value);
    if (const std::pair fit(health.faults != 0, health.counts.zero > 0); !best || fit > best_fit) {
      best = value;
      best_fit = fit;
    }
  }
  return best;
}

// "a/Sqrt" for "gradients/a/Sqrt_grad/SqrtGrad", as gradients are named without a tape and inside
// branches, loops and functions. Empty for any other name.
std::string_view NamedForward(std::string_view name) {
  const size_t end = name.rfind("_grad/");
  const size_t scope = name.rfind("gradients", end);
  if (end == std::string_view::npos || scope == std::string_view::npos) return "";
  const size_t begin = name.find('/', scope) + 1;
  return begin < end ? name.substr(begin, end - begin) : "";
}

std::optional<Forward> ForwardByName(const DataFlow& flow, Value gradient) {
  const Graphs& graphs = flow.dump().graphs;
  const std::string_view name = NamedForward(flow.dump().OpOfTrace(gradient.index).name);
  if (name.empty()) return std::nullopt;
  for (const uint32_t graph : graphs.graphs_in_file_order()) {
    const uint32_t op = graphs.FindOp(graph, name);
    if (op == kNone || !IsVersionOf(graphs.ops()[op].type, flow.ContextOf(gradient).gradient_of))
      continue;
    if (const auto value = TraceInCall(flow, op, gradient)) return Forward{*value};
  }
  return std::nullopt;
}

std::optional<Forward> ForwardByTensors(const DataFlow& flow, Value gradient) {
  const OpSequence ops(flow, gradient);
  if (ops.place() >= ops.size()) return std::nullopt;
  std::map<int64_t, int> weights = TensorsOfFormula(ops);
  const std::string& type = flow.ContextOf(gradient).gradient_of;
  uint32_t best = kNone;
  int best_score = -1;
  bool is_sure = true;
  for (uint32_t i = ops.place(); i-- > 0 && ops.place() - i < kLongestPass;) {
    // The gradient of a gradient belongs to another backward pass.
    if (!IsVersionOf(ops.type(i), type) ||
        (ops.context(i).is_gradient && ops.line(i) == ops.line(ops.place()))) {
      continue;
    }
    int score = weights[ops.output(i)] + NameFit(ops.name(ops.place()), ops.name(i));
    for (const int64_t tensor : ops.inputs(i)) score += weights[tensor];
    if (score == best_score && ops.line(i) != ops.line(best)) is_sure = false;
    if (score <= best_score) continue;
    best = i;
    best_score = score;
    is_sure = true;
  }
  if (best == kNone) return std::nullopt;
  const std::optional<Value> value =
      gradient.is_trace() ? TraceInCall(flow, ops.op(best), gradient) : EagerValue(best, 0);
  return value ? std::optional(Forward{*value, is_sure}) : std::nullopt;
}

// Whether the record shows that the op was at a point where its slope is not finite.
bool ShowsBadSpot(const DataFlow& flow, Value value) {
  const Health health = HealthOf(flow.dump(), value);
  const std::vector<Source> sources = SourcesOf(flow, value);
  const auto is_bad = [&](const Source& s) {
    return s.value && FaultsOf(flow.dump(), *s.value) != 0;
  };
  if (health.faults != 0) return std::none_of(sources.begin(), sources.end(), is_bad);
  const OpFamily family = flow.FamilyOf(value);
  // Each of these is zero where it is steepest: the root of 0, or the arc cosine of 1.
  return health.counts.zero > 0 && (family == OpFamily::kSqrt || family == OpFamily::kNorm ||
                                    family == OpFamily::kPow || family == OpFamily::kBoundedDomain);
}

// A bad slope spoils the gradient of an argument that the op depends on. A backward function
// returns one gradient for each argument of the forward one, in order.
bool FitsGradients(const DataFlow& flow, Value suspect, const Call& forward, uint32_t backward) {
  const Wiring& wiring = flow.wiring();
  if (forward.graph == kNone ||
      wiring.arguments(forward.graph).size() != flow.dump().executions[backward].stored.size() ||
      flow.dump().OpOfTrace(suspect.index).graph != forward.graph) {
    return true;
  }
  std::vector<uint32_t> open = {flow.dump().traces.site(suspect.index).op};
  std::set<uint32_t> seen;
  bool is_any_bad = false;
  while (!open.empty()) {
    const uint32_t op = open.back();
    open.pop_back();
    if (op == kNone) return true;
    if (!seen.insert(op).second || CarriesNoElements(wiring.family(op))) continue;
    if (wiring.family(op) == OpFamily::kArgument) {
      is_any_bad =
          is_any_bad || FaultsOf(flow.dump(), EagerValue(backward, wiring.position(op))) != 0;
    }
    for (const Port input : wiring.inputs(op)) open.push_back(input.op);
  }
  return is_any_bad;
}

// The call whose results a backward function takes. In a graph, both lie within one call.
const Call* ForwardCall(const DataFlow& flow, Value gradient) {
  if (gradient.is_trace()) return flow.CallOf(gradient);
  const std::vector<int64_t> ids = InputIds(flow.dump().executions, gradient.index);
  for (auto id = ids.rbegin(); id != ids.rend(); ++id) {
    const auto producer = flow.eager().Producer(*id, gradient.index);
    const Call* call = producer ? flow.CallOf(EagerValue(producer->execution, 0)) : nullptr;
    if (call != nullptr && call->is_traced) return call;
  }
  return nullptr;
}

}  // namespace

std::optional<Forward> ForwardOf(const DataFlow& flow, Value gradient) {
  std::optional<Forward> found;
  for (int order = 0; order < 3 && flow.ContextOf(gradient).is_gradient; ++order) {
    std::optional<Forward> next;
    if (flow.framework().context_of == nullptr) {
      const uint32_t recorded =
          gradient.is_trace() ? kNone : flow.dump().executions[gradient.index].forward;
      if (recorded < gradient.index) next = {EagerValue(recorded, 0)};
    } else if (!flow.ContextOf(gradient).gradient_of.empty()) {
      if (gradient.is_trace()) next = ForwardByName(flow, gradient);
      if (!next) next = ForwardByTensors(flow, gradient);
    }
    if (!next) break;
    found = {next->value, next->is_sure && (!found || found->is_sure)};
    gradient = next->value;
  }
  return found;
}

std::optional<Value> BackwardCallOf(const DataFlow& flow, Value value) {
  if (!value.is_trace() || flow.CallOf(value)->execution == kNone) return std::nullopt;
  const Value call = EagerValue(flow.CallOf(value)->execution, 0);
  return flow.ContextOf(call).is_gradient ? std::optional(call) : std::nullopt;
}

SlopeSuspects SlopeSuspectsOf(const DataFlow& flow, Value gradient) {
  const Dump& dump = flow.dump();
  gradient = BackwardCallOf(flow, gradient).value_or(gradient);
  const Call* call = ForwardCall(flow, gradient);
  if (call == nullptr) return {};
  std::set<std::string_view> differentiated;
  for (const Op& op : dump.graphs.ops()) differentiated.insert(NamedForward(op.name));
  SlopeSuspects suspects;
  std::set<const Frame*> lines;
  for (uint32_t moment = call->moments.begin; moment < call->moments.end; ++moment) {
    const Value value = TraceValue(flow.timeline().TraceAt(moment));
    const Op& op = dump.OpOfTrace(value.index);
    if (!HasSingularity(flow.FamilyOf(value)) || !differentiated.contains(op.name) ||
        (gradient.is_trace() ? op.graph == dump.OpOfTrace(gradient.index).graph
                             : !FitsGradients(flow, value, *call, gradient.index))) {
      continue;
    }
    const bool is_shown = ShowsBadSpot(flow, value);
    if (is_shown && !suspects.is_shown) {
      suspects = {.is_shown = true};
      lines.clear();
    }
    if (is_shown == suspects.is_shown && lines.insert(dump.code.UserFrame(op.stack)).second) {
      suspects.values.push_back(value);
    }
  }
  // A quotient or a logarithm with an infinite slope is as a rule infinite itself.
  std::stable_partition(suspects.values.begin(), suspects.values.end(), [&flow](Value value) {
    const OpFamily family = flow.FamilyOf(value);
    return family == OpFamily::kSqrt || family == OpFamily::kBoundedDomain;
  });
  return suspects;
}

}  // namespace loupe
