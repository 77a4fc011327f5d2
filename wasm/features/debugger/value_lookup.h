// Turns the values that requests name into what a unit's dump holds.
#pragma once

#include "features/data_flow/data_flow.h"
#include "workspace/scope.h"

namespace loupe {

// Returns a value from a request, and throws if the dump has no such record.
inline Value CheckedValue(const Scope& scope, Value value) {
  Scope::Checked(value.index, SizeOf(scope.dump(), value.list), "record");
  return value.is_trace() ? TraceValue(value.index) : value;
}

// The DataFlow of the unit's dump, built on first use. The unit owns it, and it is valid until the
// unit reads more.
inline const DataFlow& FlowOf(const Scope& scope) {
  std::optional<DataFlow>& flow = scope.Cached<DataFlow>();
  return flow ? *flow : flow.emplace(scope.dump());
}

// Reads the tensor that the dump stores for a value, which may be pending. `value` must have passed
// CheckedValue(). The last result is cached, since the viewer asks for it again and again.
inline Result<Tensor> StoredTensor(const Scope& scope, Value value) {
  struct Last {
    uint32_t unit;
    Value value;
    Tensor tensor;
  };
  std::optional<Last>& last = scope.workspace.Cached<Last>();
  if (last && last->unit == scope.unit_id && last->value == value) return last->tensor;
  last.reset();
  const Dump& dump = scope.dump();
  Result<Tensor> tensor = value.is_trace() ? dump.ReadTraceTensor(value.index)
                                           : dump.ReadExecutionTensor(value.index, value.position);
  if (tensor) last = {scope.unit_id, value, *tensor};
  return tensor;
}

}  // namespace loupe
