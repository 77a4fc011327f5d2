// Finds the forward op whose gradient an op of a backward pass computes.
#pragma once

#include <optional>
#include <vector>

#include "features/data_flow/data_flow.h"

namespace loupe {

struct Forward {
  Value value;
  bool is_sure = true;  // Otherwise an op on another line fits as well.
};

// Nullopt for an op that is no gradient, that the user wrote as part of a custom gradient, or whose
// forward op is not on record.
std::optional<Forward> ForwardOf(const DataFlow& flow, Value gradient);

// The call of a backward function from eager code, if the value was traced during one.
std::optional<Value> BackwardCallOf(const DataFlow& flow, Value value);

// TensorFlow does not trace the backward function of a tf.function. For a bad value that came out
// of one, these are the forward ops whose slope may be infinite, one for each line. If the record
// shows that some had their bad spot among their inputs, only those are given.
struct SlopeSuspects {
  std::vector<Value> values;
  bool is_shown = false;
};

SlopeSuspects SlopeSuspectsOf(const DataFlow& flow, Value gradient);

}  // namespace loupe
