// Links between the graphs of one call. A dump records no edge from a caller to a nested function,
// a branch or a loop body, nor back, so these go by order of time, by where a tensor could have
// left its own graph, and by health. Their results are likely rather than certain.
//
// A `moment` is a trace's position in time, as in Timeline. A value is "bad" if it holds a NaN or
// an infinity. Each search looks back over a few thousand traces at most.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "features/data_flow/data_flow.h"

namespace loupe {

// The latest trace before `moment` that may be `result`, an output of a call in the graph `caller`.
// That graph is kNone for eager code.
std::optional<Value> LatestResult(const DataFlow& flow, const Call& call, uint32_t moment,
                                  uint32_t caller, Port result);

// The value of the iteration before, for the argument of a loop's body, if their healths agree.
std::optional<Value> CarriedOver(const DataFlow& flow, const Call& call, Value argument);

// The bad traces before `moment` of which the bad value `copy` may be a copy, best first.
std::vector<Value> Originals(const DataFlow& flow, const Call& call, uint32_t moment, Value copy);

// The bad traces of other graphs that may have reached the bad trace `value` through an argument
// or a result that was not traced. `result` is that result, if it is one.
std::vector<Value> BadNeighbours(const DataFlow& flow, const Call& call, Value value,
                                 std::optional<Port> result);

// An eager copy gets a new id and leaves no record, and an optimizer copies each gradient. For the
// bad eager value `user`, which no recorded input explains, this is the latest bad value of its
// size that was made before the tensor `copy` and that nothing took.
std::optional<Value> CopiedGradient(const DataFlow& flow, Value user, int64_t copy);

}  // namespace loupe
