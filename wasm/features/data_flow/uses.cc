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

void NoteWrite(const OpContext& writer, Uses& uses) {
  (writer.role == Role::kMetric ? uses.is_output : uses.is_written) = true;
}

Uses UsesOfTrace(const DataFlow& flow, Value value) {
  const Reach& reach = flow.ReachOfTrace(value.index);
  Uses uses{
      .is_output = reach.is_output, .is_tested = reach.is_tested, .is_checked = reach.is_checked};
  for (const uint32_t writer : reach.writers) NoteWrite(flow.ContextOfOp(writer), uses);
  for (const Port tensor : reach.traced) {
    const uint32_t trace = flow.timeline().Partner(value.index, tensor, Timeline::Side::kAfter);
    if (trace != kNone) uses.values.push_back(TraceValue(trace));
  }
  if (reach.may_leave_graph()) {
    const Call& call = *flow.CallOf(value);
    // A batch's own trace may be written after those of its consumers.
    const bool is_batch = flow.FamilyOf(value) == OpFamily::kFeed;
    const uint32_t first =
        is_batch ? call.moments.begin : flow.timeline().MomentOf(value.index) + 1;
    AddTracesFedBy(flow, value, {first, call.moments.end}, uses);
    AddResultsFedBy(flow, value, call, uses);
  }
  return uses;
}

Uses UsesOfEagerValue(const DataFlow& flow, Value value) {
  Uses uses;
  for (const uint32_t consumer : EagerConsumers(flow, value)) {
    const Value first_output = EagerValue(consumer, 0);
    const OpFamily family = flow.FamilyOf(first_output);
    if (IsWrite(family)) NoteWrite(flow.ContextOf(first_output), uses);
    if (IsPredicate(family)) uses.is_tested = true;
    if (family == OpFamily::kFiniteTest) uses.is_checked = true;
    if (family == OpFamily::kOutput || family == OpFamily::kStall || family == OpFamily::kFailure)
      uses.is_output = true;
    if (family == OpFamily::kDataset) uses.enters_pipeline = true;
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
