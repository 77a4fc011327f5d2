// What is alive on one device at one instant of a step.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/reflect.h"
#include "features/memory/step.h"
#include "features/memory/usage.h"

namespace loupe {

struct OpReport {
  std::string name;
  std::string type;
  uint32_t device = 0;
  int64_t start_us = 0;
  int64_t duration_us = 0;
  std::string node;  // As in StepOp.
  std::string function;
  LOUPE_FIELDS(OpReport, name, type, device, start_us, duration_us, node, function)
};

OpReport ReportOf(const StepOp& op);

struct AliveTensor {
  OpReport producer;
  int32_t slot = 0;
  int64_t bytes = 0;
  std::string dtype;
  std::optional<std::vector<int64_t>> shape;
  std::optional<OpReport> keeper;  // Its last consumer, which keeps it alive, if any.
  int64_t idle_us = 0;  // The length of the wait between two uses that spans the instant.
  LOUPE_FIELDS(AliveTensor, producer, slot, bytes, dtype, shape, keeper, idle_us)
};

struct ScopeTotal {
  std::string scope;  // Ends in "/". That of the request stands for the tensors directly in it.
  int64_t bytes = 0;
  uint32_t tensors = 0;
  LOUPE_FIELDS(ScopeTotal, scope, bytes, tensors)
};

struct InstantRequest {
  uint32_t device = 0;
  std::optional<int64_t> time_us;  // Absent for the peak.
  std::string scope;               // Only the tensors whose names begin with this.
  bool only_idle = false;          // Lists only idle tensors, by size times idle time, not by size.
  uint32_t skip = 0;
  uint32_t count = 0;
  LOUPE_FIELDS(InstantRequest, device, time_us, scope, only_idle, skip, count)
};

struct Instant {
  int64_t time_us = 0;
  int64_t bytes = 0;                   // Of all scopes.
  std::optional<int64_t> previous_us;  // The nearest other instants at which that changes.
  std::optional<int64_t> next_us;
  std::optional<OpReport> running;  // The op that began last, of those under way on the device.
  std::vector<ScopeTotal> scopes;   // The largest, one level below the request's.
  uint32_t listed = 0;              // How many tensors the list has, of which these are a part:
  uint32_t skipped = 0;
  std::vector<AliveTensor> tensors;
  LOUPE_FIELDS(Instant, time_us, bytes, previous_us, next_us, running, scopes, listed, skipped,
               tensors)
};

// `usage` must be that of the request's device. The result borrows nothing.
Instant InstantOf(const TimedStep& step, const Usage& usage, const InstantRequest& request);

}  // namespace loupe
