#include "features/data_flow/uses.h"

#include <algorithm>
#include <set>

#include "features/data_flow/sources.h"

namespace loupe {
namespace {

constexpr uint32_t kMostTracesSearchedForUses = 2048;

void AddIfFedBy(const DataFlow& flow, Value source, Value candidate, Uses& uses) {
  if (std::count(uses.values.begin(), uses.values.end(), candidate) > 0) return;
  const std::vector<Source> sources = SourcesOf(flow, candidate);
  if (std::any_of(sources.begin(), sources.end(),
                  [&](const Source& s) { return s.value == source; })) {
    uses.values.push_back(candidate);
  }
}

// Whether some input may come from another graph.
bool HasOpenInputs(const DataFlow& flow, uint32_t trace) {
  const std::vector<Port>& inputs = flow.wiring().inputs(flow.dump().traces.site(trace).op);
  return inputs.empty() || std::any_of(inputs.begin(), inputs.end(), [&flow](Port input) {
           return input.op == kNone || (flow.wiring().family(input.op) != OpFamily::kConstant &&
                                        flow.timeline().MomentsOf(input).empty());
         });
}

// Links between graphs are found backwards only, so ask the traces that could have one.
void AddTracesFedBy(const DataFlow& flow, Value source, Rows moments, Uses& uses) {
  std::set<uint32_t> sites_asked;
  const uint32_t end = moments.begin + std::min(moments.size(), kMostTracesSearchedForUses);
  for (uint32_t moment = moments.begin; moment < end; ++moment) {
    const uint32_t trace = flow.timeline().TraceAt(moment);
    if (sites_asked.insert(flow.dump().traces.site_id(trace)).second &&
        HasOpenInputs(flow, trace)) {
      AddIfFedBy(flow, source, TraceValue(trace), uses);
    }
  }
}

void AddResultsFedBy(const DataFlow& flow, Value source, const Call& call, Uses& uses) {
  if (call.execution == kNone) return;
  for (uint32_t i = 0; i < flow.dump().executions[call.execution].stored.size(); ++i) {
    AddIfFedBy(flow, source, EagerValue(call.execution, i), uses);
  }
}

Uses UsesOfTrace(const DataFlow& flow, Value value) {
  const Reach& reach = flow.ReachOfTrace(value.index);
  Uses uses{.is_written = !reach.writers.empty(), .is_tested = reach.is_tested};
  for (const Port tensor : reach.traced) {
    const uint32_t trace = flow.timeline().Partner(value.index, tensor, Timeline::Side::kAfter);
    if (trace != kNone) uses.values.push_back(TraceValue(trace));
  }
  if (reach.may_leave_graph()) {
    const Call& call = *flow.CallOf(value);
    AddTracesFedBy(flow, value, {flow.timeline().MomentOf(value.index) + 1, call.moments.end},
                   uses);
    AddResultsFedBy(flow, value, call, uses);
  }
  return uses;
}

Uses UsesOfEagerValue(const DataFlow& flow, Value value) {
  Uses uses;
  for (const uint32_t consumer : EagerConsumers(flow, value)) {
    const Value first_output = EagerValue(consumer, 0);
    const OpFamily family = flow.FamilyOf(first_output);
    if (family == OpFamily::kWrite) uses.is_written = true;
    if (family == OpFamily::kPredicate) uses.is_tested = true;
    if (CarriesNoElements(family)) continue;
    if (IsCopy(flow, first_output) && family == OpFamily::kCall) {
      AddTracesFedBy(flow, value, flow.CallOf(first_output)->moments, uses);
      continue;
    }
    for (uint32_t i = 0; i < flow.dump().executions[consumer].stored.size(); ++i) {
      uses.values.push_back(EagerValue(consumer, i));
    }
  }
  return uses;
}

}  // namespace

Uses UsesOf(const DataFlow& flow, Value value) {
  return value.is_trace() ? UsesOfTrace(flow, value) : UsesOfEagerValue(flow, value);
}

}  // namespace loupe
