// Follows a value of a dump forwards, to the values that were computed from it.
#pragma once

#include <vector>

#include "features/data_flow/data_flow.h"

namespace loupe {

// What became of a value.
struct Uses {
  std::vector<Value> values;  // The nearest recorded ones that were computed from it.
  bool is_written = false;    // To a variable that is not a metric's.
  bool is_output = false;     // It was printed, logged, asserted on or added to a metric.
  bool is_tested = false;     // Something made booleans or indices of it.
  bool is_checked = false;    // That was a test for NaN or infinity.
  bool enters_pipeline = false;
};

// The reverse of SourcesOf(), except that it does not follow a value through a variable.
Uses UsesOf(const DataFlow& flow, Value value);

}  // namespace loupe
