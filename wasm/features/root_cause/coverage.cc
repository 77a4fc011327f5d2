#include "features/root_cause/coverage.h"

#include <algorithm>

#include "features/data_flow/steps.h"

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
    return call.graph != kNone && is_traced[call.graph] && !call.is_traced;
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

bool HasUnstoredExecution(const DataFlow& flow) {
  const Executions& executions = flow.dump().executions;
  for (uint32_t i = 0; i < executions.size(); ++i) {
    if (IsArithmetic(flow.FamilyOf(EagerValue(i, 0))) && !executions[i].stores_every_output())
      return true;
  }
  return false;
}

// Whether the call never returned, and did no more than fetch its batch.
bool FailedAtOnce(const DataFlow& flow, const Call& call) {
  if (call.execution != kNone) return false;
  for (uint32_t moment = call.moments.begin; moment < call.moments.end; ++moment) {
    const Value value = TraceValue(flow.timeline().TraceAt(moment));
    if (IsArithmetic(flow.FamilyOf(value)) && !IsInPipeline(flow, value)) return false;
  }
  return true;
}

// The last function that computes, if nothing was computed after it was made, or if no function ran
// at all. Those that are made only to be saved, or to learn a shape, are not meant to run.
uint32_t UnrunGraph(const DataFlow& flow, const std::vector<bool>& is_traced) {
  const Dump& dump = flow.dump();
  const std::vector<uint32_t>& ops = dump.graphs.ops_in_file_order();
  const auto last = std::find_if(ops.rbegin(), ops.rend(), [&](uint32_t op) {
    const uint32_t graph = dump.graphs.ops()[op].graph;
    return IsArithmetic(flow.wiring().family(op)) && flow.wiring().pipeline(graph) == kNone &&
           flow.ContextOfOp(op).role != Role::kLoading &&
           dump.graphs.graphs()[graph].name != "scratch_graph";
  });
  if (last == ops.rend()) return kNone;
  const Op& op = dump.graphs.ops()[*last];
  if (is_traced[op.graph]) return kNone;
  bool has_any_run = false;
  for (const Call& call : flow.timeline().calls()) {
    if (!call.is_traced || FailedAtOnce(flow, call)) continue;
    has_any_run = true;
    if (dump.traces.wall_time(flow.timeline().TraceAt(call.moments.end - 1)) > op.wall_time)
      return kNone;
  }
  for (uint32_t i = dump.executions.size();
       has_any_run && i-- > 0 && dump.executions[i].wall_time > op.wall_time;) {
    if (IsFloatOnly(flow.FamilyOf(EagerValue(i, 0)))) return kNone;
  }
  const std::vector<uint32_t> nesting = dump.graphs.Nesting(op.graph);
  return *std::find_if(nesting.begin() + (nesting.size() > 1 ? 1 : 0), nesting.end(),
                       [&](uint32_t graph) { return !is_traced[graph]; });
}

// A backward function is never traced, and its results show whatever it did.
uint32_t UntracedCall(const DataFlow& flow) {
  for (const Call& call : flow.timeline().calls()) {
    const Value value = EagerValue(call.execution, 0);
    if (!call.is_traced && call.execution != kNone && call.graph == kNone &&
        !flow.ContextOf(value).is_gradient && flow.ContextOf(value).role != Role::kLoading) {
      return call.execution;
    }
  }
  return kNone;
}

}  // namespace

Coverage CoverageOf(const DataFlow& flow) {
  const Dump& dump = flow.dump();
  const std::vector<bool> is_traced = TracedGraphs(dump);
  const bool has_health =
      RecordsHealth(dump.traces.healths()) || RecordsHealth(dump.executions.healths());
  if (flow.framework().records_outputs) {
    return {.has_health = has_health, .lost_records = dump.metadata->dropped_before};
  }
  return {.has_health = has_health,
          .lost_records = dump.traces.size() == kDefaultBufferSize ||
                          dump.executions.size() == kDefaultBufferSize || LostExecutions(dump) ||
                          LostTraces(flow, is_traced),
          .is_filtered =
              has_health && (HasUntracedFloatOp(flow, is_traced) || HasUnstoredExecution(flow)),
          .unrun_graph = UnrunGraph(flow, is_traced),
          .untraced_call = UntracedCall(flow)};
}

}  // namespace loupe
