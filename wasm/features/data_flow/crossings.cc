#include "features/data_flow/crossings.h"

#include <algorithm>

namespace loupe {
namespace {

constexpr uint32_t kMostTracesSearched = 4096;
constexpr size_t kMostCandidates = 4;

// Returns the latest few bad traces, of different tensors, with the best rank above 0.
template <typename Rank>
std::vector<Value> BestBadTraces(const DataFlow& flow, Rows moments, Rank rank_of) {
  const Timeline& timeline = flow.timeline();
  auto bad = timeline.BadMoments(moments);
  bad = bad.last(std::min<size_t>(bad.size(), kMostTracesSearched));
  std::vector<Value> best;
  int best_rank = 1;
  for (auto moment = bad.rbegin(); moment != bad.rend(); ++moment) {
    const Value value = TraceValue(timeline.TraceAt(*moment));
    const int rank = rank_of(value);
    if (rank < best_rank) continue;
    if (rank > std::exchange(best_rank, rank)) best.clear();
    const bool is_repeat = std::any_of(best.begin(), best.end(), [&](Value other) {
      return timeline.PortOf(other.index) == timeline.PortOf(value.index);
    });
    if (!is_repeat && best.size() < kMostCandidates) best.push_back(value);
  }
  return best;
}

// An input pipeline runs beside the call, and is reached through pipelines.h alone.
bool RunTogether(const Wiring& wiring, uint32_t graph, uint32_t other) {
  return wiring.pipeline(graph) == (other == kNone ? kNone : wiring.pipeline(other));
}

bool MayBeResult(const DataFlow& flow, uint32_t trace, Port result) {
  const Wiring& wiring = flow.wiring();
  const bool is_known = result.op != kNone && wiring.has_callees(result.op);
  const std::vector<uint32_t>& results = flow.ReachOfTrace(trace).results;
  return wiring.caller(flow.dump().OpOfTrace(trace).graph) == (is_known ? result.op : kNone) &&
         std::count(results.begin(), results.end(), result.slot) > 0;
}

// The debugger's op that writes a trace runs beside the tensor's consumers, and may end after them.
Rows UpToShortlyAfter(const Call& call, uint32_t moment) {
  constexpr uint32_t kLongestDelay = 256;
  return {call.moments.begin, moment + std::min(kLongestDelay, call.moments.end - moment)};
}

}  // namespace

std::optional<Value> LatestResult(const DataFlow& flow, const Call& call, uint32_t moment,
                                  uint32_t caller, Port result) {
  const auto fits = [&](uint32_t at) {
    const uint32_t trace = flow.timeline().TraceAt(at);
    const uint32_t graph = flow.dump().OpOfTrace(trace).graph;
    return graph != caller && (caller == kNone || graph != call.graph) &&
           RunTogether(flow.wiring(), graph, caller) && MayBeResult(flow, trace, result);
  };
  const uint32_t first =
      std::max(call.moments.begin, moment - std::min(moment, kMostTracesSearched));
  for (uint32_t at = moment; at-- > first;) {
    if (fits(at)) return TraceValue(flow.timeline().TraceAt(at));
  }
  if (result.op == kNone || !flow.wiring().has_callees(result.op)) return std::nullopt;
  for (uint32_t at = moment; at < UpToShortlyAfter(call, moment).end; ++at) {
    if (fits(at)) return TraceValue(flow.timeline().TraceAt(at));
  }
  return std::nullopt;
}

std::optional<Value> CarriedOver(const DataFlow& flow, const Call& call, Value argument) {
  const Wiring& wiring = flow.wiring();
  const Timeline& timeline = flow.timeline();
  const Port own = timeline.PortOf(argument.index);
  const uint32_t graph = flow.dump().graphs.ops()[own.op].graph;
  if (!wiring.is_loop_body(graph) || wiring.position(own.op) >= wiring.results(graph).size()) {
    return std::nullopt;
  }
  const std::vector<Port>& returned = wiring.inputs(wiring.results(graph)[wiring.position(own.op)]);
  if (returned.empty()) return std::nullopt;
  const size_t iteration =
      timeline.MomentsOf(own, {call.moments.begin, timeline.MomentOf(argument.index)}).size();
  const auto results = timeline.MomentsOf(returned[0], call.moments);
  if (iteration == 0 || iteration > results.size()) return std::nullopt;
  const Value before = TraceValue(timeline.TraceAt(results[iteration - 1]));
  if (!CouldBeCopies(HealthOf(flow.dump(), before), HealthOf(flow.dump(), argument))) {
    return std::nullopt;
  }
  return before;
}

std::vector<Value> Originals(const DataFlow& flow, const Call& call, uint32_t moment, Value copy) {
  const Dump& dump = flow.dump();
  const Health health = HealthOf(dump, copy);
  const Op* argument = copy.is_trace() ? &dump.OpOfTrace(copy.index) : nullptr;
  return BestBadTraces(flow, {call.moments.begin, moment}, [&](Value value) {
    if (!CouldBeCopies(health, HealthOf(dump, value))) return 0;
    const Op& op = dump.OpOfTrace(value.index);
    const Reach& reach = flow.ReachOfTrace(value.index);
    if (!RunTogether(flow.wiring(), op.graph, argument == nullptr ? kNone : argument->graph))
      return 0;
    // A loop's condition is given the same values as its body, and hands none of them on.
    if (flow.FamilyOf(value) == OpFamily::kArgument && reach.results.empty() &&
        !reach.enters_call &&
        (argument == nullptr || dump.graphs.graphs()[argument->graph].outer != op.graph)) {
      return 0;
    }
    // Within one graph, only a loop's result comes back as an argument.
    if (argument != nullptr && op.graph == argument->graph) return reach.results.empty() ? 0 : 2;
    // A captured tensor lends its name to the argument.
    if (argument != nullptr && argument->name.ends_with("/" + op.name)) return 3;
    return reach.may_leave_graph() ? 2 : 1;
  });
}

std::vector<Value> BadNeighbours(const DataFlow& flow, const Call& call, Value value,
                                 std::optional<Port> result) {
  const Dump& dump = flow.dump();
  const Faults faults = FaultsOf(dump, value);
  const bool could_be_origin = CanMake(flow.FamilyOf(value), (faults & kNaN) != 0 ? kNaN : faults);
  const uint32_t moment = flow.timeline().MomentOf(value.index);
  const uint32_t own = dump.OpOfTrace(value.index).graph;
  if (result && result->op != kNone && flow.wiring().has_callees(result->op)) {
    return BestBadTraces(flow, UpToShortlyAfter(call, moment), [&](Value other) {
      return static_cast<int>(MayBeResult(flow, other.index, *result));
    });
  }
  const Rows earlier{call.moments.begin, moment};
  return BestBadTraces(flow, earlier, [&](Value other) {
    const uint32_t graph = dump.OpOfTrace(other.index).graph;
    if (graph == own || !RunTogether(flow.wiring(), graph, own)) return 0;
    const Faults others = FaultsOf(dump, other);
    const bool leaves = flow.ReachOfTrace(other.index).may_leave_graph();
    const bool is_alike = (others & faults) != 0;
    // What was bad in the previous call too is no news to an op that was fine then.
    const bool is_news = !flow.IsRoutine(other, others) || flow.IsRoutine(value, faults);
    if (could_be_origin) return leaves && is_news ? 1 + static_cast<int>(is_alike) : 0;
    if (!leaves && !is_alike && !is_news) return 0;
    return 1 + 4 * static_cast<int>(is_news) + 2 * static_cast<int>(is_alike) +
           static_cast<int>(leaves);
  });
}

std::optional<Value> CopiedGradient(const DataFlow& flow, Value user, int64_t copy) {
  const Executions& executions = flow.dump().executions;
  const Health health = HealthOf(flow.dump(), user);
  if (user.is_trace() || health.faults == 0 || flow.framework().records_outputs)
    return std::nullopt;
  for (const int64_t id : InputIds(executions, user.index)) {
    const auto maker = flow.eager().Producer(id, user.index);
    if (maker && executions.FaultsOf(maker->execution) != 0) return std::nullopt;
  }
  for (uint32_t back = 1; back <= std::min(user.index, kMostTracesSearched); ++back) {
    const Execution& execution = executions[user.index - back];
    if (!execution.stores_every_output()) continue;
    for (uint32_t position = 0; position < execution.stored.size(); ++position) {
      const Value value = EagerValue(user.index - back, position);
      const Health other = HealthOf(flow.dump(), value);
      if (other.faults != 0 && other.size == health.size &&
          executions.output_ids()[execution.outputs.begin + position] < copy &&
          EagerConsumers(flow, value).empty()) {
        return value;
      }
    }
  }
  return std::nullopt;
}

}  // namespace loupe
