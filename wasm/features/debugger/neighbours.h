// A value's inputs and consumers as the Debugger view lists them: by name, each with the nearest
// recorded value in that direction.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "features/data_flow/sources.h"
#include "features/debugger/digest.h"

namespace loupe {

struct Neighbour {
  std::string name;              // "dense/MatMul:0", or "tensor 17" in eager code.
  std::string op_type;           // Of the op of that name, if it is on record.
  std::optional<Digest> digest;  // The nearest recorded value that way, if any.
  Route route = Route::kEdge;
  bool is_indirect = false;  // The digest is of an op beyond the named one.
  LOUPE_FIELDS(Neighbour, name, op_type, digest, route, is_indirect)
};

// One for each input of the op, in order, and then any sources that are not inputs, such as the
// write to a variable that it reads.
std::vector<Neighbour> InputsOf(const DataFlow& flow, Value value);

// The recorded values that were computed from `value`, and then the consumers that left none.
std::vector<Neighbour> ConsumersOf(const DataFlow& flow, Value value);

}  // namespace loupe
