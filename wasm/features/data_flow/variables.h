// Follows values through function arguments and through variables, neither of which is an edge.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "features/data_flow/data_flow.h"

namespace loupe {

// The ids of the eager tensors that may have been passed to `call` for the argument op. There
// are several when constants that the function captured were folded into its graph, because the
// call still lists those. None if the op is not an argument of the called function.
std::vector<int64_t> EagerArguments(const DataFlow& flow, const Call& call, uint32_t argument);

// What the record shows of which variable an op reads or writes.
struct Variable {
  std::vector<int64_t> handles;  // The ids that its eager handle may have. As a rule one, or none.
  uint32_t op = kNone;           // The outermost graph op that stands for it.
  uint32_t local_op = kNone;     // The one in the graph of the read or the write.
};

Variable VariableRead(const DataFlow& flow, Value read);

// One way in which a value was put in a variable.
struct Write {
  Variable variable;
  const OpContext* context = nullptr;  // Of the op that wrote it.
  uint32_t op = kNone;                 // That op, if it lies in a graph.
  bool replaces_all = false;
};

std::vector<Write> WritesOf(const DataFlow& flow, Value value);

struct WrittenValue {
  Value value;
  bool is_sure = false;  // Otherwise the variables were matched by size alone.
};

// The value that, written to a variable, best explains the faults of this read of it.
std::optional<WrittenValue> WriteBehind(const DataFlow& flow, Value read);

// An op that changed a variable to something that is not on record.
struct UnseenWrite {
  OpFamily family = OpFamily::kAssign;  // Or kUpdate, or kCall for a function without traces.
  uint32_t stack = kNone;
  Role role = Role::kNone;
};

// The last such op before a bad read that has no WriteBehind().
std::optional<UnseenWrite> UnseenWriteBehind(const DataFlow& flow, Value read);

}  // namespace loupe
