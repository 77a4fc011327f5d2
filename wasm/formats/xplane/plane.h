#pragma once

#include <cstdint>
#include <optional>

#include "base/bytes.h"
#include "model/trace/trace.h"

namespace loupe {

// Adds one XPlane to `trace`, as a process, until the trace is full. Times are picoseconds from
// `origin_ns`, which the first line that has an event sets. Returns how many of its messages were
// malformed, and so were left out.
uint32_t AddPlane(Bytes plane, std::optional<int64_t>& origin_ns, Trace& trace);

}  // namespace loupe
