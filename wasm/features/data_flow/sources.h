// Follows a value of a dump backwards, to the values that it was computed from.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "features/data_flow/data_flow.h"

namespace loupe {

// How two values were found to be linked.
enum class Route {
  kEdge,      // An edge of a graph, or the id of an eager tensor.
  kInferred,  // Matched by order and health, where the record names no link.
  kVariable,  // Written to a variable, and read from it later.
};
LOUPE_ENUM(Route, "edge, inferred, variable")

// One recorded value that another was computed from, or a place where the record ends.
struct Source {
  uint32_t input = kNone;  // The consumer's input that it came through, if it has one.
  std::optional<Value> value;
  Route route = Route::kEdge;

  // Only if `value` is absent: true if the dump should hold the value and does not, and false for a
  // constant or fed data.
  bool is_missing = false;
  bool is_untraced_call = false;  // Only if `value` is absent: a function without traces gave it.

  // Whether the way led through ops that compute but have no record of health, and those of
  // them that are graph ops.
  bool skips_ops = false;
  std::vector<uint32_t> skipped_ops;
};

// Looks back from a value to the nearest recorded ones, through ops that are not traced and
// across arguments, results, branches, loops and variables.
std::vector<Source> SourcesOf(const DataFlow& flow, Value value);

// Whether the value is another one under a new name: an argument, or a function's result.
bool IsCopy(const DataFlow& flow, Value value);

}  // namespace loupe
