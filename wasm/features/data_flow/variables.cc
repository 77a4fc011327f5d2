#include "features/data_flow/variables.h"

#include <algorithm>
#include <cmath>
#include <tuple>

namespace loupe {
namespace {

constexpr size_t kMostWritesConsidered = 4096;

// What may name a variable: the id of an eager tensor or, below zero, an op of a session's graph.
// Empty where the record does not say, as in a nested function.
using Handles = std::vector<int64_t>;

void AddEagerHandles(const DataFlow& flow, uint32_t execution, Handles& handles) {
  const Executions& executions = flow.dump().executions;
  const Rows inputs = executions[execution].inputs;
  for (uint32_t row = inputs.begin; row < inputs.end; ++row) {
    handles.push_back(executions.input_ids()[row]);
  }
}

void AddGraphHandles(const DataFlow& flow, uint32_t op, const Call& call, Handles& handles) {
  const Wiring& wiring = flow.wiring();
  if (wiring.inputs(op).empty()) handles.push_back(-int64_t{op} - 1);  // It is the variable.
  for (const Port input : wiring.inputs(op)) {
    if (input.op == kNone) continue;
    const OpFamily family = wiring.family(input.op);
    if (family == OpFamily::kArgument) {
      const Handles ids = EagerArguments(flow, call, input.op);
      handles.insert(handles.end(), ids.begin(), ids.end());
    } else if (wiring.inputs(input.op).empty() &&
               (family == OpFamily::kHandle || family == OpFamily::kRead)) {
      handles.push_back(-int64_t{input.op} - 1);
    }
  }
}

Handles HandlesRead(const DataFlow& flow, Value read) {
  Handles handles;
  if (read.is_trace()) {
    AddGraphHandles(flow, flow.dump().traces.site(read.index).op, *flow.CallOf(read), handles);
  } else {
    AddEagerHandles(flow, read.index, handles);
  }
  return handles;
}

Handles HandlesWritten(const DataFlow& flow, Value written) {
  Handles handles;
  if (written.is_trace()) {
    for (const uint32_t writer : flow.ReachOfTrace(written.index).writers) {
      AddGraphHandles(flow, writer, *flow.CallOf(written), handles);
    }
    return handles;
  }
  for (const uint32_t consumer : EagerConsumers(flow, written)) {
    if (flow.FamilyOf(EagerValue(consumer, 0)) == OpFamily::kWrite) {
      AddEagerHandles(flow, consumer, handles);
    }
  }
  return handles;
}

// When the call began in which the same op last read the whole variable without these faults.
double LastCleanTime(const DataFlow& flow, Value read, Faults faults) {
  if (!read.is_trace() || TypeOf(flow.dump(), read) != "ReadVariableOp") return -INFINITY;
  const Timeline& timeline = flow.timeline();
  const auto earlier =
      timeline.MomentsOf(timeline.PortOf(read.index), {0, timeline.MomentOf(read.index)});
  for (auto moment = earlier.rbegin(); moment != earlier.rend(); ++moment) {
    const Value value = TraceValue(timeline.TraceAt(*moment));
    if ((FaultsOf(flow.dump(), value) & faults) != 0) continue;
    return flow.dump().traces.wall_time(timeline.TraceAt(flow.CallOf(value)->moments.begin));
  }
  return -INFINITY;
}

}  // namespace

std::vector<int64_t> EagerArguments(const DataFlow& flow, const Call& call, uint32_t argument) {
  const Dump& dump = flow.dump();
  const uint32_t graph = dump.graphs.ops()[argument].graph;
  if (call.execution == kNone || call.graph != graph) return {};
  const Rows inputs = dump.executions[call.execution].inputs;
  const size_t declared = flow.wiring().arguments(graph).size();
  const uint32_t position = flow.wiring().position(argument);
  if (position >= inputs.size()) return {};

  // Only a constant that was created before the argument can have shifted it.
  const size_t surplus = inputs.size() - std::min<size_t>(declared, inputs.size());
  size_t shift = 0;
  for (const uint32_t op : dump.graphs.graphs()[graph].ops) {
    if (op == argument || shift == surplus) break;
    if (flow.wiring().family(op) == OpFamily::kConstant) ++shift;
  }
  std::vector<int64_t> ids;
  for (uint32_t i = 0; i <= shift; ++i) {
    ids.push_back(dump.executions.input_ids()[inputs.begin + position + i]);
  }
  return ids;
}

std::optional<Value> WriteBehind(const DataFlow& flow, Value read) {
  const Dump& dump = flow.dump();
  const Health health = HealthOf(dump, read);
  if (health.faults == 0) return std::nullopt;
  const Faults worst = (health.faults & kNaN) != 0 ? kNaN : health.faults;
  const double since = LastCleanTime(flow, read, worst);
  const Handles handles = HandlesRead(flow, read);

  const std::vector<Value>& writes = flow.bad_writes();
  auto write = std::partition_point(writes.begin(), writes.end(),
                                    [&](Value value) { return WallTimeOf(dump, value) < since; });
  std::optional<Value> best;
  std::tuple<bool, bool, bool> best_fit;
  for (size_t i = 0; i < kMostWritesConsidered && write != writes.end(); ++i, ++write) {
    if (WallTimeOf(dump, *write) > WallTimeOf(dump, read)) break;
    const Handles written = HandlesWritten(flow, *write);
    const bool same_handle = std::find_first_of(handles.begin(), handles.end(), written.begin(),
                                                written.end()) != handles.end();
    if (*write == read || (!same_handle && !handles.empty() && !written.empty())) continue;
    const Health candidate = HealthOf(dump, *write);
    const std::tuple fit(same_handle, candidate.size == health.size,
                         (candidate.faults & worst) != 0);
    if (!best || fit > best_fit) {
      best = *write;
      best_fit = fit;
    }
  }
  return best;
}

}  // namespace loupe
