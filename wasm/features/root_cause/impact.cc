#include "features/root_cause/impact.h"

#include <algorithm>

#include "features/data_flow/sources.h"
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

bool ReachesUser(const DataFlow& flow, Value value) {
  if (!value.is_trace()) return true;
  const Reach& reach = flow.ReachOfTrace(value.index);
  const bool is_fetchable =
      flow.dump().graphs.graphs()[flow.dump().OpOfTrace(value.index).graph].outer == kNone;
  return is_fetchable || reach.is_output || reach.is_tested || !reach.results.empty();
}

}  // namespace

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
    return IsHealthy(dump, use) && !CarriesNoElements(flow.FamilyOf(use));
  });
  if (absorber != uses.values.end()) impact.absorber = *absorber;
  impact.is_absorbed = impact.absorber || (only_inf && uses.is_tested);
  const bool spreads = std::any_of(uses.values.begin(), uses.values.end(),
                                   [&dump](Value use) { return FaultsOf(dump, use) != 0; });
  const bool was_asked_for =
      (has_nan || IsWhollyBad(health)) && TypeOf(dump, value).starts_with("__inference_");

  if (uses.is_written) {
    impact.harm = only_inf ? Harm::kInfEscapes : Harm::kNaNPersists;
  } else if (spreads || impact.is_absorbed || (!was_asked_for && OriginalIsUsed(flow, value))) {
    impact.harm = Harm::kNone;
  } else if (!ReachesUser(flow, value)) {
    impact.harm = Harm::kLooseEnd;
  } else {
    impact.harm = has_nan ? Harm::kNaNEscapes : Harm::kInfEscapes;
  }
  return impact;
}

}  // namespace loupe
