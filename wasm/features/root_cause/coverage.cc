#include "features/root_cause/coverage.h"

#include <algorithm>

namespace loupe {
namespace {

constexpr uint32_t kDefaultBufferSize = 1000;

bool RecordsHealth(const HealthColumn& healths) {
  for (uint32_t row = 0; row < healths.size(); ++row) {
    if (healths.level(row) != HealthLevel::kNothing) return true;
  }
  return false;
}

// Frames do not go through the buffer. One that is older than the first execution, and belongs
// neither to it nor to a graph op, was written for an execution that is gone.
bool LostExecutions(const Dump& dump) {
  if (dump.executions.size() == 0) return false;
  std::vector<bool> is_accounted(dump.code.frames().size());
  std::vector<bool> is_stack_seen(dump.code.stacks().size());
  const auto account_for = [&](uint32_t stack) {
    if (stack == kNone || is_stack_seen[stack]) return;
    is_stack_seen[stack] = true;
    for (const uint32_t frame : dump.code.stacks()[stack].frames) is_accounted[frame] = true;
  };
  account_for(dump.executions[0].stack);
  for (const Op& op : dump.graphs.ops()) account_for(op.stack);
  for (size_t id = 0; id < is_accounted.size(); ++id) {
    const Frame& frame = dump.code.frames()[id];
    if (!is_accounted[id] && frame.is_known && frame.wall_time < dump.executions[0].wall_time) {
      return true;
    }
  }
  return false;
}

std::vector<bool> TracedGraphs(const Dump& dump) {
  std::vector<bool> is_traced(dump.graphs.graphs().size());
  for (const TraceSite& site : dump.traces.sites()) {
    is_traced[dump.graphs.ops()[site.op].graph] = true;
  }
  return is_traced;
}

bool LostTraces(const DataFlow& flow, const std::vector<bool>& is_traced) {
  const std::vector<Call>& calls = flow.timeline().calls();
  return std::any_of(calls.begin(), calls.end(), [&](const Call& call) {
    return call.graph != kNone && is_traced[call.graph] && call.moments.size() == 0;
  });
}

bool HasUntracedFloatOp(const DataFlow& flow, const std::vector<bool>& is_traced) {
  const Wiring& wiring = flow.wiring();
  const auto has_traces = [&flow](Port port) { return !flow.timeline().MomentsOf(port).empty(); };
  const auto feeds_traced_op = [&](const Consumer& consumer) { return has_traces({consumer.op}); };
  for (const uint32_t op : flow.dump().graphs.ops_in_file_order()) {
    const OpFamily family = wiring.family(op);
    if (!is_traced[flow.dump().graphs.ops()[op].graph] || has_traces({op}) ||
        !IsArithmetic(family) || family == OpFamily::kCast) {
      continue;
    }
    // An op that feeds nothing traced may simply never have run.
    const std::vector<Consumer>& consumers = wiring.consumers(op);
    if (std::none_of(consumers.begin(), consumers.end(), feeds_traced_op)) continue;
    const std::vector<Port>& inputs = wiring.inputs(op);
    if (IsFloatOnly(family) || std::any_of(inputs.begin(), inputs.end(), has_traces)) return true;
  }
  return false;
}

bool HasUnstoredExecution(const Executions& executions) {
  std::vector<bool> is_arithmetic;
  is_arithmetic.reserve(executions.types().size());
  for (uint32_t type = 0; type < executions.types().size(); ++type) {
    is_arithmetic.push_back(IsArithmetic(FamilyOf(executions.types()[type])));
  }
  for (uint32_t i = 0; i < executions.size(); ++i) {
    if (is_arithmetic[executions[i].type] && !executions[i].stores_every_output()) return true;
  }
  return false;
}

}  // namespace

Coverage CoverageOf(const DataFlow& flow) {
  const Dump& dump = flow.dump();
  const std::vector<bool> is_traced = TracedGraphs(dump);
  const bool has_health =
      RecordsHealth(dump.traces.healths()) || RecordsHealth(dump.executions.healths());
  return {.has_health = has_health,
          .lost_records = dump.traces.size() == kDefaultBufferSize ||
                          dump.executions.size() == kDefaultBufferSize || LostExecutions(dump) ||
                          LostTraces(flow, is_traced),
          .is_filtered = has_health && (HasUntracedFloatOp(flow, is_traced) ||
                                        HasUnstoredExecution(dump.executions))};
}

}  // namespace loupe
