#include "features/data_flow/sources.h"

#include <algorithm>
#include <set>
#include <utility>

#include "features/data_flow/crossings.h"
#include "features/data_flow/pipelines.h"
#include "features/data_flow/variables.h"

namespace loupe {
namespace {

// Bounds the search through unrecorded ops, and with it the depth of the recursion.
constexpr size_t kMostStepsPerInput = 256;

class SourceFinder {
 public:
  SourceFinder(const DataFlow& flow, Value value)
      : flow_(flow), dump_(flow.dump()), value_(value), call_(flow.CallOf(value)) {}

  std::vector<Source> Find() && {
    const OpFamily family = flow_.FamilyOf(value_);
    if (family == OpFamily::kRead) {
      if (const auto write = WriteBehind(flow_, value_)) {
        Add({}, write->value, write->is_sure ? Route::kVariable : Route::kInferred);
      }
    } else if (family == OpFamily::kFeed && FollowPipeline({})) {
      return std::move(found_);
    } else if (value_.is_trace()) {
      FromTrace(family);
    } else if (call_ != nullptr && call_->is_traced) {
      FromResultOf(*call_, value_, {});
    } else {
      const Rows inputs = dump_.executions[value_.index].inputs;
      for (uint32_t input = 0; input < inputs.size(); ++input) {
        FollowId(dump_.executions.input_ids()[inputs.begin + input], value_.index, Begin(input));
      }
    }
    return std::move(found_);
  }

 private:
  bool IsBad(Value value) const { return FaultsOf(dump_, value) != 0; }
  uint32_t Moment() const { return flow_.timeline().MomentOf(value_.index); }

  Source Begin(uint32_t input) {
    seen_.clear();
    return {input};
  }

  // Whether to go on from here. Giving up counts as a place where the record ends.
  bool Visit(int64_t first, int64_t second, const Source& way) {
    if (seen_.size() < kMostStepsPerInput) return seen_.emplace(first, second).second;
    AddEnd(way, false);
    return false;
  }

  void Add(Source way, std::optional<Value> value, Route route = Route::kEdge) {
    way.value = value;
    way.route = std::max(way.route, route);
    // The sources of one input lie together.
    for (auto other = found_.rbegin(); other != found_.rend() && other->input == way.input;
         ++other) {
      if (other->value == value && other->is_missing == way.is_missing) return;
    }
    found_.push_back(std::move(way));
  }

  void AddEnd(Source way, bool is_missing) {
    way.is_missing = is_missing;
    Add(std::move(way), std::nullopt);
  }

  void FromTrace(OpFamily family) {
    const uint32_t op = dump_.traces.site(value_.index).op;
    if (family == OpFamily::kArgument || family == OpFamily::kConstant) return FromOutside(op);
    const std::vector<Port>& inputs = flow_.wiring().inputs(op);
    for (uint32_t input = 0; input < inputs.size(); ++input)
      FollowPort(inputs[input], Begin(input));
  }

  // A traced argument, or a constant, which may be an eager tensor that the function captured.
  void FromOutside(uint32_t op) {
    const bool is_argument = flow_.wiring().family(op) == OpFamily::kArgument;
    if (is_argument && FollowEagerArgument(op, {})) return;
    if (is_argument) {
      if (const auto before = CarriedOver(flow_, *call_, value_)) return Add({}, before);
      if (const Port passed = flow_.wiring().passed(op); passed.op != kNone) {
        return FollowPort(passed, {});
      }
    }
    if (!IsBad(value_)) return;
    const uint32_t graph = dump_.graphs.ops()[op].graph;
    if (flow_.wiring().pipeline(graph) == graph) {
      if (is_argument) FollowPipeline({});
      return;
    }
    if (is_argument) {
      for (const Value original : Originals(flow_, *call_, Moment(), value_)) {
        Add({}, original, Route::kInferred);
      }
    }
    if (!found_.empty()) return;
    FollowCallInputs({});
    std::erase_if(found_, [this](const Source& source) {
      return !source.value ||
             !CouldBeCopies(HealthOf(dump_, *source.value), HealthOf(dump_, value_));
    });
  }

  bool FollowPipeline(const Source& way) {
    const std::vector<Value> delivered = PipelineSources(flow_, value_);
    for (const Value source : delivered) Add(way, source, Route::kInferred);
    return !delivered.empty();
  }

  void FromResultOf(const Call& call, Value result, const Source& way) {
    const bool is_recorded = HealthOf(dump_, result).level != HealthLevel::kNothing;
    // Results that are packed in an optional or a list show only once they are taken out.
    if (!is_recorded && IsBad(value_) && flow_.FamilyOf(value_) == OpFamily::kIdentity) {
      return FromResultOf(call, value_, way);
    }
    const Port slot{kNone, static_cast<int32_t>(result.position)};
    const auto returned = LatestResult(flow_, call, call.moments.end, kNone, slot);
    if (returned &&
        (!is_recorded || CouldBeCopies(HealthOf(dump_, *returned), HealthOf(dump_, result)))) {
      const bool is_own = dump_.OpOfTrace(returned->index).graph == call.graph;
      return Add(way, returned, is_own ? Route::kEdge : Route::kInferred);
    }
    if (!IsBad(result)) return;
    const std::vector<Value> originals = Originals(flow_, call, call.moments.end, result);
    for (const Value original : originals) Add(way, original, Route::kInferred);
    if (!originals.empty()) return;
    // The ops that led to the result were not traced, so anything bad in the call may have.
    Source unrecorded = way;
    unrecorded.skips_ops = true;
    const auto bad = flow_.timeline().BadMoments(call.moments);
    if (!bad.empty()) {
      Add(unrecorded, TraceValue(flow_.timeline().TraceAt(bad.back())), Route::kInferred);
    }
    unrecorded.is_untraced_call = true;
    FollowCallInputs(unrecorded);
    AddEnd(unrecorded, false);
  }

  void FollowPort(Port port, Source way) {
    if (!Visit(port.op, port.slot, way)) return;
    const OpFamily family = port.op == kNone ? OpFamily::kCall : flow_.wiring().family(port.op);
    if (family == OpFamily::kCall) return FollowNestedResult(port, way);
    if (!flow_.timeline().MomentsOf(port).empty()) {
      const uint32_t trace = flow_.timeline().Partner(value_.index, port, Timeline::Side::kBefore);
      return trace == kNone ? AddEnd(way, true) : Add(way, TraceValue(trace));
    }
    if (CarriesNoElements(family)) return;
    if (family == OpFamily::kArgument) return FollowArgument(port.op, way);
    if (family == OpFamily::kFeed && FollowPipeline(way)) return;
    if (!IsPassThrough(family)) {
      way.skips_ops = true;
      way.skipped_ops.push_back(port.op);
    }
    const std::vector<Port>& inputs = flow_.wiring().inputs(port.op);
    if (inputs.empty() || family == OpFamily::kFeed || family == OpFamily::kRead) {
      return AddEnd(way, false);
    }
    const bool is_bundle = dump_.graphs.ops()[port.op].type == "IdentityN";
    for (size_t input = 0; input < inputs.size(); ++input) {
      if (!is_bundle || std::cmp_equal(input, port.slot)) FollowPort(inputs[input], way);
    }
  }

  void FollowNestedResult(Port port, Source way) {
    const uint32_t graph = dump_.OpOfTrace(value_.index).graph;
    const std::optional<Value> result = LatestResult(flow_, *call_, Moment(), graph, port);
    const bool is_known = port.op != kNone && flow_.wiring().has_callees(port.op);
    if (result) {
      Add(way, result, is_known ? Route::kEdge : Route::kInferred);
    } else {
      way.is_untraced_call = port.op == kNone;
      AddEnd(way, false);
    }
    if (!result || !IsBad(*result)) AddBadNeighbours(way, port);
  }

  void FollowArgument(uint32_t op, const Source& way) {
    if (FollowEagerArgument(op, way)) return;
    if (const Port passed = flow_.wiring().passed(op); passed.op != kNone) {
      return FollowPort(passed, way);
    }
    const bool is_outermost = dump_.graphs.ops()[op].graph == call_->graph;
    AddEnd(way, is_outermost);
    if (!is_outermost) AddBadNeighbours(way, std::nullopt);
  }

  bool FollowEagerArgument(uint32_t op, Source way) {
    const std::vector<int64_t> ids = EagerArguments(flow_, *call_, op);
    if (ids.size() > 1) way.route = Route::kInferred;
    for (const int64_t id : ids) FollowId(id, call_->execution, way);
    return !ids.empty();
  }

  void AddBadNeighbours(const Source& way, std::optional<Port> result) {
    if (!IsBad(value_)) return;
    const std::vector<Value> neighbours = BadNeighbours(flow_, *call_, value_, result);
    for (const Value neighbour : neighbours) Add(way, neighbour, Route::kInferred);
    const bool is_known = result && result->op != kNone && flow_.wiring().has_callees(result->op);
    if (!neighbours.empty() || is_known) return;
    // The caller may have handed on its own arguments.
    const size_t before = found_.size();
    FollowCallInputs(way);
    found_.erase(std::remove_if(found_.begin() + static_cast<std::ptrdiff_t>(before), found_.end(),
                                [this](const Source& s) { return !s.value || !IsBad(*s.value); }),
                 found_.end());
  }

  void FollowCallInputs(Source way) {
    if (call_ == nullptr || call_->execution == kNone) return;
    way.route = Route::kInferred;
    const Rows inputs = dump_.executions[call_->execution].inputs;
    // A search of the graph may be under way, and ends only if it remembers where it has been.
    auto seen_in_graph = std::exchange(seen_, {});
    for (uint32_t row = inputs.begin; row < inputs.end; ++row) {
      seen_.clear();
      FollowId(dump_.executions.input_ids()[row], call_->execution, way);
    }
    seen_ = std::move(seen_in_graph);
  }

  void FollowId(int64_t id, uint32_t consumer, Source way) {
    if (!Visit(-1, id, way)) return;
    const auto producer = flow_.eager().Producer(id, consumer);
    if (!producer && flow_.ContextOf(value_).role == Role::kOptimizer) {
      if (const auto original = CopiedGradient(flow_, value_, id))
        return Add(way, original, Route::kInferred);
    }
    if (!producer)
      return AddEnd(way, !flow_.framework().records_outputs && flow_.eager().IsOlderThanRecord(id));
    const Execution& execution = dump_.executions[producer->execution];
    const Value output = EagerValue(producer->execution, producer->slot);
    if (execution.stores_every_output()) return Add(way, output);
    if (execution.stored.size() > 0) {
      for (uint32_t position = 0; position < execution.stored.size(); ++position) {
        Add(way, EagerValue(output.index, position), Route::kInferred);
      }
      return;
    }
    const OpFamily family = flow_.FamilyOf(output);
    if (CarriesNoElements(family)) return;
    const Call* call = flow_.CallOf(output);
    if (call != nullptr && call->is_traced) return FromResultOf(*call, output, way);
    if (family == OpFamily::kFeed && FollowPipeline(way)) return;
    way.skips_ops = way.skips_ops || !IsPassThrough(family);
    if (family == OpFamily::kRead || execution.inputs.size() == 0) return AddEnd(way, false);
    for (uint32_t row = execution.inputs.begin; row < execution.inputs.end; ++row) {
      FollowId(dump_.executions.input_ids()[row], output.index, way);
    }
  }

  const DataFlow& flow_;
  const Dump& dump_;
  Value value_;
  const Call* call_;
  std::set<std::pair<int64_t, int64_t>> seen_;
  std::vector<Source> found_;
};

}  // namespace

std::vector<Source> SourcesOf(const DataFlow& flow, Value value) {
  return SourceFinder(flow, value).Find();
}

bool IsCopy(const DataFlow& flow, Value value) {
  const OpFamily family = flow.FamilyOf(value);
  if (family != OpFamily::kCall) return family == OpFamily::kArgument || IsPassThrough(family);
  return !value.is_trace() && flow.CallOf(value)->is_traced;
}

}  // namespace loupe
