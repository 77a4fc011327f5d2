#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <vector>

#include "features/data_flow/eager_links.h"
#include "features/data_flow/reach.h"
#include "features/data_flow/timeline.h"
#include "features/data_flow/wiring.h"
#include "model/dump/dump.h"
#include "model/dump/value.h"

namespace loupe {

// The indexes with which sources.h and uses.h follow values through a dump. Borrows `dump`, and
// describes the records that it had at construction: build a new one once it has more. Nothing in
// this folder reads a file, so nothing here can be pending or fail.
//
// A value is "bad" if it holds a NaN or an infinity.
class DataFlow {
 public:
  explicit DataFlow(const Dump& dump);

  const Dump& dump() const { return dump_; }
  const Wiring& wiring() const { return wiring_; }
  const Timeline& timeline() const { return timeline_; }
  const EagerLinks& eager() const { return eager_; }

  // Computed on first use, and owned by this object.
  const Reach& ReachOfTrace(uint32_t trace) const;
  OpFamily FamilyOf(Value value) const;

  // The call that a trace is part of, or that an execution is. Null for a plain eager op.
  const Call* CallOf(Value value) const;

  // The traces or executions of the same op, in order of time.
  std::vector<uint32_t> RecordsOfSite(Value value) const;

  // The same op's value in the latest earlier call or, for an eager op, the previous time.
  std::optional<Value> Previous(Value value) const;

  // Whether the Previous() value had one of `faults` too. For an eager op, whether any earlier one
  // had.
  bool IsRoutine(Value value, Faults faults) const;

  // Every value with a NaN or an infinity, in order of time.
  const std::vector<Value>& bad_values() const { return bad_values_; }

  // Those of bad_values() that an op puts in a variable.
  const std::vector<Value>& bad_writes() const;

 private:
  const Dump& dump_;
  Wiring wiring_;
  Timeline timeline_;
  EagerLinks eager_;
  std::vector<Value> bad_values_;
  std::map<std::pair<Site, Faults>, uint32_t> first_bad_execution_;
  mutable std::vector<std::optional<Reach>> reach_by_site_;
  mutable std::optional<std::vector<Value>> bad_writes_;
};

// The executions that take an eager value as an input: at most 32 for each output.
std::vector<uint32_t> EagerConsumers(const DataFlow& flow, Value value);

}  // namespace loupe
