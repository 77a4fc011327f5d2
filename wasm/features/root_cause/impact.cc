#include "features/root_cause/impact.h"

#include <algorithm>

#include "features/data_flow/sources.h"
#include "features/data_flow/steps.h"
#include "features/data_flow/uses.h"

namespace loupe {
namespace {

bool IsHealthy(const Dump& dump, Value value) {
  const Health health = HealthOf(dump, value);
  return health.level != HealthLevel::kNothing && health.faults == 0;
}

// A function under a gradient tape returns its intermediate values too, and a user's function
// may return masked values beside what it made of them. Neither is an escape.
bool OriginalIsUsed(const DataFlow& flow, Value copy) {
  if (!IsCopy(flow, copy)) return false;
  const std::vector<Source> sources = SourcesOf(flow, copy);
  if (sources.empty() || !sources[0].value) return false;
  const Uses uses = UsesOf(flow, *sources[0].value);
  return uses.is_tested || std::any_of(uses.values.begin(), uses.values.end(),
                                       [&flow](Value use) { return !IsCopy(flow, use); });
}

// A backward pass leaves many values that nobody asked for.
bool ReachesUser(const DataFlow& flow, Value value) {
  if (!value.is_trace()) return !flow.ContextOf(value).is_gradient;
  const Reach& reach = flow.ReachOfTrace(value.index);
  const bool is_fetchable =
      flow.dump().graphs.graphs()[flow.dump().OpOfTrace(value.index).graph].outer == kNone;
  return is_fetchable || reach.is_tested || !reach.results.empty();
}

// The result of an inner function or of a branch goes only to the graph around it, which is judged
// by its own values if it has run to its end.
bool StaysInside(const DataFlow& flow, Value value) {
  if (!value.is_trace()) return false;
  const Call& call = *flow.CallOf(value);
  const Reach& reach = flow.ReachOfTrace(value.index);
  return call.execution != kNone && call.graph != kNone && !reach.is_tested &&
         (reach.results.empty() || flow.dump().OpOfTrace(value.index).graph != call.graph);
}

}  // namespace

bool IsTakenBy(const DataFlow& flow, Value value, OpFamily family) {
  const std::vector<uint32_t> uses = EagerConsumers(flow, value);
  return std::any_of(uses.begin(), uses.end(),
                     [&](uint32_t use) { return flow.FamilyOf(EagerValue(use, 0)) == family; });
}

bool IsTakenAsLoss(const DataFlow& flow, Value value) {
  const std::vector<uint32_t> uses = EagerConsumers(flow, value);
  return std::any_of(uses.begin(), uses.end(), [&flow](uint32_t use) {
    return flow.ContextOf(EagerValue(use, 0)).role == Role::kLoss;
  });
}

bool IsWhollyBad(const Health& health) {
  const ValueCounts& counts = health.counts;
  return health.level >= HealthLevel::kCounts &&
         counts.nan + counts.pos_inf + counts.neg_inf == health.size;
}

Impact ImpactOf(const DataFlow& flow, Value value) {
  const Dump& dump = flow.dump();
  const Health health = HealthOf(dump, value);
  const bool only_inf = (health.faults & ~kInf) == 0;
  const bool has_nan = (health.faults & kNaN) != 0;
  const Uses uses = UsesOf(flow, value);

  Impact impact;
  const auto absorber = std::find_if(uses.values.begin(), uses.values.end(), [&](Value use) {
    // A side result, such as the indices of a maximum, is finite whatever went in.
    return IsHealthy(dump, use) && (use.position == 0 || !flow.framework().records_outputs) &&
           !CarriesNoElements(flow.FamilyOf(use));
  });
  if (absorber != uses.values.end()) impact.absorber = *absorber;
  impact.is_absorbed = impact.absorber || (only_inf && uses.is_tested);
  impact.is_checked = uses.is_checked;
  impact.is_left_over = uses.values.empty();
  // A loss that only its own gradient takes has still reached whoever asked for it.
  const bool is_gradient = flow.ContextOf(value).is_gradient;
  const bool spreads = std::any_of(uses.values.begin(), uses.values.end(), [&](Value use) {
    return FaultsOf(dump, use) != 0 &&
           (is_gradient || value.is_trace() || !flow.ContextOf(use).is_gradient);
  });
  const bool was_asked_for = (has_nan || IsWhollyBad(health)) && !is_gradient &&
                             TypeOf(dump, value).starts_with("__inference_");
  const Harm escape = has_nan ? Harm::kNaNEscapes : Harm::kInfEscapes;

  if (uses.is_written) {
    impact.harm = only_inf ? Harm::kInfPersists : Harm::kNaNPersists;
  } else if (uses.is_output) {
    impact.harm = escape;
  } else if (flow.framework().records_outputs || spreads || impact.is_absorbed ||
             uses.enters_pipeline || IsInPipeline(flow, value) ||
             (!was_asked_for && OriginalIsUsed(flow, value))) {
    impact.harm = Harm::kNone;
  } else {
    impact.harm = ReachesUser(flow, value) && !StaysInside(flow, value) ? escape : Harm::kLooseEnd;
  }
  return impact;
}

}  // namespace loupe
