#include "features/data_flow/variables.h"

#include <algorithm>
#include <cmath>
#include <functional>

#include "base/limits.h"

namespace loupe {
namespace {

constexpr size_t kMostWritesConsidered = 4096;

Variable VariableAt(const DataFlow& flow, uint32_t user, const Call& call) {
  const Wiring& wiring = flow.wiring();
  // A session's variable is an op without inputs, which reads it too.
  uint32_t op = wiring.inputs(user).empty() ? user : wiring.inputs(user)[0].op;
  Variable variable;
  for (size_t depth = 0; op != kNone && depth < kMaxGraphNesting; ++depth) {
    const OpFamily family = wiring.family(op);
    if (family == OpFamily::kIdentity && !wiring.inputs(op).empty()) {
      op = wiring.inputs(op)[0].op;
      continue;
    }
    if (family != OpFamily::kArgument && !wiring.inputs(op).empty()) break;
    variable.op = op;
    if (variable.local_op == kNone) variable.local_op = op;
    if (family == OpFamily::kArgument) variable.handles = EagerArguments(flow, call, op);
    op = wiring.passed(op).op;
  }
  return variable;
}

Variable EagerVariable(const DataFlow& flow, uint32_t execution) {
  std::vector<int64_t> ids = InputIds(flow.dump().executions, execution);
  // A recorder that names its variables gives a write the value alone.
  const bool has_handle = ids.size() > (IsWrite(flow.FamilyOf(EagerValue(execution, 0))) ? 1 : 0);
  ids.resize(has_handle ? 1 : 0);
  return {std::move(ids)};
}

// Nullopt if the record does not tell.
std::optional<bool> AreSame(const Graphs& graphs, const Variable& a, const Variable& b) {
  if (a.handles.size() == 1 && b.handles.size() == 1) return a.handles == b.handles;
  if (a.op != kNone && b.op != kNone && graphs.ops()[a.op].graph == graphs.ops()[b.op].graph) {
    return a.op == b.op;
  }
  if (a.handles.empty() || b.handles.empty()) return std::nullopt;
  const bool may_be = std::find_first_of(a.handles.begin(), a.handles.end(), b.handles.begin(),
                                         b.handles.end()) != a.handles.end();
  return may_be ? std::nullopt : std::optional(false);
}

// The executions before the read that may have changed the variable, the latest last.
std::span<const uint32_t> ChangesBefore(const DataFlow& flow, const Variable& variable,
                                        Value read) {
  if (variable.handles.size() != 1) return {};
  const std::span<const uint32_t> changes = flow.ChangesTo(variable.handles[0]);
  const auto end = std::partition_point(changes.begin(), changes.end(), [&](uint32_t execution) {
    return flow.dump().executions[execution].wall_time <= WallTimeOf(flow.dump(), read);
  });
  return changes.first(end - changes.begin());
}

// When eager code last gave the whole variable a new value, or when that value was made.
double LastResetTime(const DataFlow& flow, const Variable& variable, Value read) {
  const Executions& executions = flow.dump().executions;
  const auto changes = ChangesBefore(flow, variable, read);
  for (size_t back = 1; back <= std::min(changes.size(), kMostWritesConsidered); ++back) {
    const uint32_t change = changes[changes.size() - back];
    if (flow.FamilyOf(EagerValue(change, 0)) != OpFamily::kAssign) continue;
    const auto maker = flow.eager().Producer(InputIds(executions, change).back(), change);
    const bool is_bad = maker && executions.FaultsOf(maker->execution) != 0;
    return executions[is_bad ? maker->execution : change].wall_time;
  }
  return -INFINITY;
}

// Within one call, the ops on a variable run in the order in which they were written down, whatever
// the order of their traces. Only a loop comes round again.
bool Precedes(const DataFlow& flow, Value written, const Write& write, Value read) {
  const Dump& dump = flow.dump();
  const bool is_earlier = WallTimeOf(dump, written) <= WallTimeOf(dump, read);
  if (!written.is_trace() || !read.is_trace() || flow.CallOf(written) != flow.CallOf(read)) {
    return is_earlier;
  }
  const Op& reader = dump.OpOfTrace(read.index);
  const Op& writer = dump.graphs.ops()[write.op];
  const Timeline& timeline = flow.timeline();
  if (timeline.MomentsOf(timeline.PortOf(read.index), flow.CallOf(read)->moments).size() > 1 ||
      reader.graph != writer.graph) {
    return is_earlier;
  }
  return writer.wall_time < reader.wall_time;
}

// Where some of the call's inputs became constants, the variables among them can still be counted.
std::optional<int64_t> HandleByCount(const DataFlow& flow, const Call& call, uint32_t argument) {
  const auto is_variable = [&flow](uint32_t op) {
    return flow.dump().graphs.ops()[op].name.ends_with("/resource");
  };
  if (!is_variable(argument)) return std::nullopt;
  std::vector<uint32_t> variables = flow.wiring().arguments(call.graph);
  std::erase_if(variables, std::not_fn(is_variable));
  std::vector<int64_t> handles = InputIds(flow.dump().executions, call.execution);
  std::erase_if(handles, [&](int64_t id) {
    const auto maker = flow.eager().Producer(id, call.execution);
    return !maker || flow.FamilyOf(EagerValue(maker->execution, 0)) != OpFamily::kHandle;
  });
  if (handles.size() != variables.size()) return std::nullopt;
  return handles[std::find(variables.begin(), variables.end(), argument) - variables.begin()];
}

bool ReadsAll(const Dump& dump, Value read) {
  return !TypeOf(dump, read).starts_with("ResourceGather");
}

// When the call began in which the same op last read the whole variable without these faults.
double LastCleanTime(const DataFlow& flow, Value read, Faults faults) {
  if (!read.is_trace() || !ReadsAll(flow.dump(), read)) return -INFINITY;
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
  size_t handed_on = 0;
  size_t handed_on_before = 0;
  bool is_before = true;
  for (const uint32_t op : dump.graphs.graphs()[graph].ops) {
    is_before = is_before && op != argument;
    if (surplus == 0) break;
    if (flow.wiring().family(op) != OpFamily::kConstant) continue;
    if (is_before && shift < surplus) ++shift;
    if (!IsHandedOn(dump.graphs.ops()[op])) continue;
    ++handed_on;
    if (is_before) ++handed_on_before;
  }
  const auto id_at = [&](size_t by) {
    return dump.executions.input_ids()[inputs.begin + position + static_cast<uint32_t>(by)];
  };
  if (handed_on == surplus) return {id_at(handed_on_before)};
  if (const auto handle = HandleByCount(flow, call, argument)) return {*handle};
  std::vector<int64_t> ids;
  for (size_t by = 0; by <= shift; ++by) ids.push_back(id_at(by));
  return ids;
}

Variable VariableRead(const DataFlow& flow, Value read) {
  if (!read.is_trace()) return EagerVariable(flow, read.index);
  return VariableAt(flow, flow.dump().traces.site(read.index).op, *flow.CallOf(read));
}

std::vector<Write> WritesOf(const DataFlow& flow, Value value) {
  std::vector<Write> writes;
  if (value.is_trace()) {
    for (const uint32_t op : flow.ReachOfTrace(value.index).writers) {
      writes.push_back({VariableAt(flow, op, *flow.CallOf(value)), &flow.ContextOfOp(op), op,
                        flow.wiring().family(op) == OpFamily::kAssign});
    }
    return writes;
  }
  for (const uint32_t consumer : EagerConsumers(flow, value)) {
    const Value writer = EagerValue(consumer, 0);
    if (!IsWrite(flow.FamilyOf(writer))) continue;
    writes.push_back({EagerVariable(flow, consumer), &flow.ContextOf(writer), kNone,
                      flow.FamilyOf(writer) == OpFamily::kAssign});
  }
  return writes;
}

std::optional<WrittenValue> WriteBehind(const DataFlow& flow, Value read) {
  const Dump& dump = flow.dump();
  const Health health = HealthOf(dump, read);
  if (health.faults == 0) return std::nullopt;
  const Faults worst = (health.faults & kNaN) != 0 ? kNaN : health.faults;
  const Variable variable = VariableRead(flow, read);
  const double since =
      std::max(LastCleanTime(flow, read, worst), LastResetTime(flow, variable, read));
  const Call* call = read.is_trace() ? flow.CallOf(read) : nullptr;
  const double until = call == nullptr
                           ? WallTimeOf(dump, read)
                           : dump.traces.wall_time(flow.timeline().TraceAt(call->moments.end - 1));

  const std::vector<Value>& values = flow.bad_writes();
  auto value = std::partition_point(values.begin(), values.end(),
                                    [&](Value other) { return WallTimeOf(dump, other) < since; });
  std::optional<WrittenValue> best;
  std::pair<bool, bool> best_fit;
  for (size_t i = 0; i < kMostWritesConsidered && value != values.end(); ++i, ++value) {
    if (WallTimeOf(dump, *value) > until) break;
    const Health written = HealthOf(dump, *value);
    for (const Write& write : WritesOf(flow, *value)) {
      const std::optional<bool> is_same = AreSame(dump.graphs, variable, write.variable);
      const bool may_be_same = written.size == health.size || !ReadsAll(dump, read);
      if (*value == read || !is_same.value_or(may_be_same) ||
          !Precedes(flow, *value, write, read)) {
        continue;
      }
      // An update in place leaves earlier faults where they are, and a new value does not.
      const std::pair fit(is_same.has_value(), (written.faults & worst) != 0);
      if (!best || fit > best_fit || (fit == best_fit && fit.first && write.replaces_all)) {
        best = {*value, fit.first};
        best_fit = fit;
      }
    }
  }
  return best;
}

std::optional<UnseenWrite> UnseenWriteBehind(const DataFlow& flow, Value read) {
  const Dump& dump = flow.dump();
  const Variable variable = VariableRead(flow, read);
  const double since = LastCleanTime(flow, read, FaultsOf(dump, read));
  const auto changes = ChangesBefore(flow, variable, read);
  if (!changes.empty() && dump.executions[changes.back()].wall_time >= since) {
    const Value change = EagerValue(changes.back(), 0);
    const OpFamily family = flow.FamilyOf(change);
    const bool is_on_record =
        family == OpFamily::kAssign &&
        flow.eager().Producer(InputIds(dump.executions, change.index).back(), change.index);
    if (is_on_record || family == OpFamily::kDataset) return std::nullopt;
    return UnseenWrite{family, StackOf(dump, change), flow.ContextOf(change).role};
  }
  if (variable.local_op == kNone || std::isinf(since)) return std::nullopt;
  for (const Consumer& consumer : flow.wiring().consumers(variable.local_op)) {
    if (const OpFamily family = flow.wiring().family(consumer.op); IsWrite(family)) {
      return UnseenWrite{family, dump.graphs.ops()[consumer.op].stack,
                         flow.ContextOfOp(consumer.op).role};
    }
  }
  return std::nullopt;
}

}  // namespace loupe
