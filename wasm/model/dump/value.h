// Names a tensor of a dump, whether it was traced in a graph or computed eagerly. These functions
// read no file, and do not check indexes: pass a Value from a request through CheckedValue() first.
#pragma once

#include <cstdint>
#include <string>

#include "base/reflect.h"
#include "model/dump/dump.h"

namespace loupe {

enum class RecordList { kTraces, kExecutions };
LOUPE_ENUM(RecordList, "traces, executions")

// One tensor at one time: a trace, or one of the tensors that an execution stores.
struct Value {
  RecordList list = RecordList::kTraces;
  uint32_t index = 0;
  uint32_t position = 0;  // Among an execution's stored tensors, of which there may be none.

  bool is_trace() const { return list == RecordList::kTraces; }
  auto operator<=>(const Value&) const = default;
  LOUPE_FIELDS(Value, list, index, position)
};

inline Value TraceValue(uint32_t trace) { return {RecordList::kTraces, trace}; }
inline Value EagerValue(uint32_t execution, uint32_t position) {
  return {RecordList::kExecutions, execution, position};
}

// The value in a row of Executions::healths().
inline Value StoredRowValue(const Dump& dump, uint32_t row) {
  const uint32_t execution = dump.executions.OwnerOfStored(row);
  return EagerValue(execution, row - dump.executions[execution].stored.begin);
}

inline uint32_t SizeOf(const Dump& dump, RecordList list) {
  return list == RecordList::kTraces ? dump.traces.size() : dump.executions.size();
}

inline Health HealthOf(const Dump& dump, Value value) {
  if (value.is_trace()) return dump.traces.healths()[value.index];
  const Rows stored = dump.executions[value.index].stored;
  return value.position < stored.size() ? dump.executions.healths()[stored.begin + value.position]
                                        : Health{};
}

inline Faults FaultsOf(const Dump& dump, Value value) {
  return value.is_trace() ? dump.traces.healths().faults(value.index)
                          : HealthOf(dump, value).faults;
}

inline const std::string& TypeOf(const Dump& dump, Value value) {
  return value.is_trace() ? dump.OpOfTrace(value.index).type : dump.executions.type(value.index);
}

inline uint32_t StackOf(const Dump& dump, Value value) {
  return value.is_trace() ? dump.OpOfTrace(value.index).stack : dump.executions[value.index].stack;
}

inline double WallTimeOf(const Dump& dump, Value value) {
  return value.is_trace() ? dump.traces.wall_time(value.index)
                          : dump.executions[value.index].wall_time;
}

inline DebugMode ModeOf(const Dump& dump, Value value) {
  return value.is_trace() ? dump.traces.site(value.index).mode : dump.executions[value.index].mode;
}

// What the values of one op have in common from step to step: a graph op and its slot, or an
// eager op's type, stack and position.
struct Site {
  uint32_t op_or_type;
  uint32_t stack;  // kNone for a trace.
  uint32_t slot;

  auto operator<=>(const Site&) const = default;
};

inline Site SiteOf(const Dump& dump, Value value) {
  if (value.is_trace()) {
    const TraceSite& site = dump.traces.site(value.index);
    return {site.op, kNone, static_cast<uint32_t>(site.slot)};
  }
  const Execution& execution = dump.executions[value.index];
  return {execution.type, execution.stack, value.position};
}

}  // namespace loupe
