#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <vector>

#include "features/data_flow/eager_links.h"
#include "features/data_flow/reach.h"
#include "features/data_flow/timeline.h"
#include "features/data_flow/wiring.h"
#include "features/frameworks/framework.h"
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
  const Framework& framework() const { return framework_; }
  const Wiring& wiring() const { return wiring_; }
  const Timeline& timeline() const { return timeline_; }
  const EagerLinks& eager() const { return eager_; }

  // Computed on first use, and owned by this object.
  const Reach& ReachOfTrace(uint32_t trace) const;
  const OpContext& ContextOf(Value value) const;
  const OpContext& ContextOfOp(uint32_t op) const;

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

  // The executions, in order, that take the tensor and may change it unseen: writes to a variable,
  // calls without traces, and the ops that tie an iterator to a dataset.
  const std::vector<uint32_t>& ChangesTo(int64_t handle) const;

 private:
  const OpContext& Context(uint32_t stack, uint32_t op) const;

  const Dump& dump_;
  const Framework& framework_;
  std::vector<OpFamily> eager_families_;  // By type.
  Wiring wiring_;
  Timeline timeline_;
  EagerLinks eager_;
  std::vector<Value> bad_values_;
  std::map<std::pair<Site, Faults>, uint32_t> first_bad_execution_;
  mutable std::vector<std::optional<Reach>> reach_by_site_;
  mutable std::optional<std::vector<Value>> bad_writes_;
  mutable std::map<std::pair<uint32_t, uint32_t>, OpContext> contexts_;  // By stack and op.
  mutable std::optional<std::map<int64_t, std::vector<uint32_t>>> changes_;
};

// The ids of the tensors that an execution takes.
std::vector<int64_t> InputIds(const Executions& executions, uint32_t execution);

// The executions that take an eager value as an input: at most 32 for each output. None for a
// trace.
std::vector<uint32_t> EagerConsumers(const DataFlow& flow, Value value);

}  // namespace loupe
