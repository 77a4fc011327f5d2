// Tests by which the search for a root cause relates the ops behind two values, or the runs of one.
#pragma once

#include "features/data_flow/data_flow.h"

namespace loupe {

// Whether two ops take the same tensor, as an op and its gradient do: log(x) and 1/x.
bool ShareAnInput(const DataFlow& flow, Value a, Value b);

// Whether the op of `value` gave a bad value every time, and ran more than once.
bool IsAlwaysBad(const DataFlow& flow, Value value);

// Whether the op of `value` ran again later, and gave a healthy value.
bool Recovers(const DataFlow& flow, Value value);

// When a graph last computed a value for a variable, or -Inf if none did.
double LastWriteInGraphs(const DataFlow& flow);

// Whether the op of `value` ran in another step before the time of `later`.
bool RunsAgainBefore(const DataFlow& flow, Value value, Value later);

}  // namespace loupe
