#include "features/root_cause/growth.h"

#include <algorithm>
#include <cmath>
#include <set>

#include "features/data_flow/sources.h"
#include "features/data_flow/steps.h"
#include "features/root_cause/op_relations.h"

namespace loupe {
namespace {

constexpr size_t kMostRunsShown = 6;
constexpr size_t kMostAncestors = 2000;

struct Ancestry {
  bool has_variable = false;
  bool has_itself = false;  // An earlier value of the same op.
};

Ancestry AncestryOf(const DataFlow& flow, Value value) {
  Ancestry ancestry;
  std::vector<Value> found = {value};
  std::set<Value> seen;
  for (size_t i = 0; i < std::min(found.size(), kMostAncestors); ++i) {
    for (const Source& source : SourcesOf(flow, found[i])) {
      if (!source.value || !seen.insert(*source.value).second) continue;
      found.push_back(*source.value);
      if (flow.FamilyOf(*source.value) == OpFamily::kRead ||
          !flow.ContextOf(*source.value).variable.empty()) {
        ancestry.has_variable = true;
      }
      if (SiteOf(flow.dump(), *source.value) == SiteOf(flow.dump(), value))
        ancestry.has_itself = true;
    }
  }
  return ancestry;
}

// When the step began in which the value was computed: its call, or the end of the last backward
// pass.
double StartOfStep(const DataFlow& flow, Value value) {
  const Dump& dump = flow.dump();
  if (value.is_trace()) {
    return dump.traces.wall_time(flow.timeline().TraceAt(flow.CallOf(value)->moments.begin));
  }
  const uint32_t step = dump.executions[value.index].step;
  bool has_left_pass = false;
  for (uint32_t i = value.index; i > 0; --i) {
    const bool is_gradient = flow.ContextOf(EagerValue(i - 1, 0)).is_gradient;
    if (step != kNone ? dump.executions[i - 1].step != step : is_gradient && has_left_pass) {
      return dump.executions[i].wall_time;
    }
    has_left_pass = has_left_pass || !is_gradient;
  }
  return -INFINITY;
}

// The last values, if the record has all their ranges.
std::vector<double> LargestOf(const Dump& dump, std::span<const Value> values) {
  std::vector<double> largest;
  for (const Value value : values.last(std::min(values.size(), kMostRunsShown))) {
    const Health health = HealthOf(dump, value);
    if (!health.has_range()) return {};
    largest.push_back(std::max(std::abs(health.counts.min), std::abs(health.counts.max)));
  }
  return largest;
}

// Either they rose a good deal, or they were close to the dtype's limit already.
bool HasGrown(const std::vector<double>& largest, DType dtype) {
  const bool is_half = dtype == DType::kFloat16;
  const size_t count = largest.size();
  return count >= 2 && largest.back() > largest[0] &&
         (largest.back() > (is_half ? 2e4 : 1e30) ||
          (largest.back() > largest[count - 2] &&
           largest.back() > largest[0] * (is_half ? 4 : 100)));
}

}  // namespace

Growth GrowthBefore(const DataFlow& flow, Value value) {
  const Dump& dump = flow.dump();
  const double start = StartOfStep(flow, value);
  std::vector<Value> in_step;
  std::vector<Value> before;
  for (const uint32_t record : flow.RecordsOfSite(value)) {
    if (record == value.index) break;
    const Value earlier{value.list, record, value.position};
    if (FaultsOf(dump, earlier) == 0)
      (WallTimeOf(dump, earlier) >= start ? in_step : before).push_back(earlier);
  }
  if (before.empty() && in_step.empty()) return {};

  const Ancestry ancestry = AncestryOf(flow, value);
  const DType dtype = HealthOf(dump, value).dtype;
  const bool is_loop = !in_step.empty() && ancestry.has_itself;
  const std::vector<Value>& runs = is_loop || before.empty() ? in_step : before;
  Growth growth{Onset::kSudden, static_cast<uint32_t>(runs.size()), LargestOf(dump, runs)};
  // A recorder keeps only the last few steps.
  if (const TrainingStep step = StepOf(flow, value);
      !is_loop && !before.empty() && step.phase == Phase::kTraining && step.number &&
      flow.framework().records_outputs) {
    growth.finite_runs = *step.number - 1;
  }
  const bool may_grow =
      is_loop || (!before.empty() && (ancestry.has_variable || ancestry.has_itself));
  if (growth.largest.size() >= 2 ? HasGrown(growth.largest, dtype) : may_grow) {
    growth.onset = &runs == &in_step ? Onset::kInLoop : Onset::kOverSteps;
  }
  if (growth.onset == Onset::kOverSteps && growth.largest.size() < 2) {
    // One odd batch is enough for an exponential or for float16, and seldom for a float32 product.
    if (flow.FamilyOf(value) == OpFamily::kExp || dtype == DType::kFloat16)
      growth.onset = Onset::kLater;
    if (Recovers(flow, value)) growth.onset = Onset::kSudden;
  }
  if (IsInPipeline(flow, value)) growth.onset = Onset::kSudden;
  return growth;
}

}  // namespace loupe
