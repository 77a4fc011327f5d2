// A device's memory over time, from the allocations that a profiler or a snapshot recorded.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "features/profile/analysis.h"

namespace loupe {

struct DeviceHistory {
  std::vector<uint32_t> events;  // Rows of Trace::memory, by time and then as in the file.
  std::vector<int64_t> in_use;   // After each.
  uint32_t peak = 0;             // The first position at which most is in use.
  int64_t peak_reserved = kNotRecorded;
  bool has_addresses = false;
};

// By Trace::memory_devices. One that only failed to allocate has no events.
std::vector<DeviceHistory> HistoriesOf(const Trace& trace);

// How many events have happened by `time`.
uint32_t EventsUntil(const Trace& trace, const DeviceHistory& history, int64_t time);

// The most that is in use within each of `columns` equal parts of a stretch.
Float64Array HighestUse(const TraceLayout& layout, const Trace& trace, const DeviceHistory& history,
                        const LaneView& view);

enum class AllocationKey { kOp, kSource };
LOUPE_ENUM(AllocationKey, "op, source")

struct AllocationGroup {
  std::string label;  // Empty for those whose op or line is not recorded.
  double bytes = 0;
  uint32_t count = 0;
  // Of the largest among them.
  int64_t largest_bytes = 0;
  double largest_at_us = 0;
  std::string shape;
  std::vector<std::string> stack;
  std::string source;
  LOUPE_FIELDS(AllocationGroup, label, bytes, count, largest_bytes, largest_at_us, shape, stack,
               source)
};

struct AliveAllocations {
  double time_us = 0;
  int64_t in_use = 0;
  double earlier_bytes = 0;  // What no recorded allocation accounts for.
  uint32_t group_count = 0;
  std::vector<AllocationGroup> groups;  // The largest, in order.
  LOUPE_FIELDS(AliveAllocations, time_us, in_use, earlier_bytes, group_count, groups)
};

// What is alive after the first `events` events. An allocation's op is the outermost operator
// around it, which is the one that the program called.
AliveAllocations AliveAfter(const TraceAnalysis& analysis, const DeviceHistory& history,
                            uint32_t events, AllocationKey key, uint32_t most_groups);

}  // namespace loupe
