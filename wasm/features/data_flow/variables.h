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

// The value that, written to a variable, best explains the faults of this read of a variable.
std::optional<Value> WriteBehind(const DataFlow& flow, Value read);

}  // namespace loupe
