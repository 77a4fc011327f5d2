// Traces a NaN or an infinity back through a dump, to the value in which it began.
#pragma once

#include <vector>

#include "features/data_flow/data_flow.h"
#include "features/data_flow/sources.h"
#include "features/root_cause/coverage.h"

namespace loupe {

// One value in the chain from the origin to the value that was asked about.
struct Link {
  Value value;
  Faults fault = 0;            // The one kind that is being followed here.
  Route route = Route::kEdge;  // By which it came from the link before.
};

// Why the record shows nothing bad before a lineage's first link.
enum class Cause {
  kComputed,  // The op made it.
  kConstant,  // It is written in the program.
  kData,      // It came in with an input that no op produced.
  kVariable,  // It was in a variable, though no bad value on record was written there.
  kDropped,   // The circular buffer lost what came before.
  kFiltered,  // The ops before were left out.
  kUntraced,  // It came out of a function whose ops were not traced.
  kReceived,  // It came from another process.
};
LOUPE_ENUM(Cause, "computed, constant, data, variable, dropped, filtered, untraced, received")

// How a fault came to a value.
struct Lineage {
  std::vector<Link> links;  // From the origin to the value.
  Cause cause = Cause::kComputed;
  size_t values_visited = 0;  // What the search cost, so that callers can bound their total.
  size_t blamed_link = 0;  // Later than the origin only for a deliberate infinity that went wrong.

  const Link& origin() const { return links.front(); }
  const Link& blamed() const { return links[blamed_link]; }
};

// Follows the worst fault of a bad value back to where it began. Where several origins flow
// together, one that was there in earlier steps yields to one that is new. `value` must have a
// fault. The result has at least one link.
Lineage LineageOf(const DataFlow& flow, const Coverage& coverage, Value value);

}  // namespace loupe
