#pragma once

#include <cstdint>
#include <vector>

#include "features/data_flow/timeline.h"
#include "features/data_flow/wiring.h"

namespace loupe {

// Where a traced tensor goes within its graph, looking through the ops that are not traced.
struct Reach {
  std::vector<Port> traced;       // The tensors that are computed from it.
  std::vector<uint32_t> writers;  // Ops that put it in a variable.
  std::vector<uint32_t> results;  // Its positions among the graph's results.
  bool enters_call = false;       // A branch or a loop takes it.
  bool is_tested = false;         // Something makes booleans or indices of it.
  bool is_checked = false;        // That is a test for NaN or infinity.
  bool is_output = false;         // An op takes it to print, log or assert on it.
  bool has_loose_end = false;     // Nothing on record takes it, but calls are not on record.

  bool may_leave_graph() const { return enters_call || has_loose_end || !results.empty(); }
};

// Walks the graph anew on each call. DataFlow::ReachOfTrace() caches the result.
Reach ReachOf(Port tensor, const Graphs& graphs, const Wiring& wiring, const Timeline& timeline);

}  // namespace loupe
