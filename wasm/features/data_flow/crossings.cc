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

}  // namespace

std::optional<Value> LatestResult(const DataFlow& flow, const Call& call, uint32_t moment,
                                  uint32_t caller, int32_t slot) {
  const uint32_t first =
      std::max(call.moments.begin, moment - std::min(moment, kMostTracesSearched));
  while (moment-- > first) {
    const uint32_t trace = flow.timeline().TraceAt(moment);
    const uint32_t graph = flow.dump().OpOfTrace(trace).graph;
    if (graph == caller || (caller != kNone && graph == call.graph)) continue;
    const std::vector<uint32_t>& results = flow.ReachOfTrace(trace).results;
    if (std::count(results.begin(), results.end(), slot) > 0) return TraceValue(trace);
  }
  return std::nullopt;
}

std::vector<Value> Originals(const DataFlow& flow, const Call& call, uint32_t moment, Value copy) {
  const Dump& dump = flow.dump();
  const Health health = HealthOf(dump, copy);
  const Op* argument = copy.is_trace() ? &dump.OpOfTrace(copy.index) : nullptr;
  return BestBadTraces(flow, {call.moments.begin, moment}, [&](Value value) {
    if (!CouldBeCopies(health, HealthOf(dump, value))) return 0;
    const Op& op = dump.OpOfTrace(value.index);
    const Reach& reach = flow.ReachOfTrace(value.index);
    // Within one graph, only a loop's result comes back as an argument.
    if (argument != nullptr && op.graph == argument->graph) return reach.results.empty() ? 0 : 2;
    // A captured tensor lends its name to the argument.
    if (argument != nullptr && argument->name.ends_with("/" + op.name)) return 3;
    return reach.may_leave_graph() ? 2 : 1;
  });
}

std::vector<Value> BadNeighbours(const DataFlow& flow, const Call& call, Value value) {
  const Dump& dump = flow.dump();
  const Faults faults = FaultsOf(dump, value);
  const bool could_be_origin = CanMake(flow.FamilyOf(value), (faults & kNaN) != 0 ? kNaN : faults);
  const Rows earlier{call.moments.begin, flow.timeline().MomentOf(value.index)};
  return BestBadTraces(flow, earlier, [&](Value other) {
    if (dump.OpOfTrace(other.index).graph == dump.OpOfTrace(value.index).graph) return 0;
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

}  // namespace loupe
