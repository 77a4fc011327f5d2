// A value's inputs and consumers, as people see them: by name, with the value behind each.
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

// One for each input in order, and then any sources that are not inputs, such as a variable's.
std::vector<Neighbour> InputsOf(const DataFlow& flow, Value value);

std::vector<Neighbour> ConsumersOf(const DataFlow& flow, Value value);

}  // namespace loupe
