#include "features/profile/allocations.h"

#include <algorithm>
#include <map>

#include "model/trace/sort_runs.h"

namespace loupe {
namespace {

std::string OpOfAllocation(const TraceAnalysis& analysis, const MemoryEvent& event) {
  const Trace& trace = analysis.trace;
  Bytes name = trace.Detail(event.details, SpanDetail::kOp);
  if (!name.empty()) return Abridged(name);
  for (const uint32_t span : analysis.layout.OpenAt(event.track, LaneKind::kOps, event.time)) {
    const SpanKind kind = trace.kinds[span];
    if (kind == SpanKind::kOperator || (name.empty() && IsOp(kind))) {
      name = trace.names[trace.name_ids[span]];
    }
  }
  constexpr Bytes kBackward = "autograd::engine::evaluate_function: ";
  return Abridged(name.substr(name.starts_with(kBackward) ? kBackward.size() : 0));
}

}  // namespace

std::vector<DeviceHistory> HistoriesOf(const Trace& trace) {
  std::vector<DeviceHistory> histories(trace.memory_devices.size());
  std::vector<int64_t> sums(histories.size());
  std::vector<int64_t> times(trace.memory.size());
  for (uint32_t row = 0; row < trace.memory.size(); ++row) times[row] = trace.memory[row].time;
  for (const uint32_t row : OrderOf(times)) {
    const MemoryEvent& event = trace.memory[row];
    DeviceHistory& history = histories[event.device];
    int64_t& sum = sums[event.device];
    sum = std::clamp(sum + event.bytes, -kMaxTraceTime, kMaxTraceTime);
    history.events.push_back(row);
    history.in_use.push_back(
        std::max<int64_t>(event.in_use == kNotRecorded ? sum : event.in_use, 0));
    if (history.in_use.back() > history.in_use[history.peak])
      history.peak = history.in_use.size() - 1;
    history.peak_reserved = std::max(history.peak_reserved, event.reserved);
    history.has_addresses |= event.address != 0;
  }
  return histories;
}

uint32_t EventsUntil(const Trace& trace, const DeviceHistory& history, int64_t time) {
  return PartitionPoint(0, history.events.size(),
                        [&](uint32_t at) { return trace.memory[history.events[at]].time <= time; });
}

Float64Array HighestUse(const TraceLayout& layout, const Trace& trace, const DeviceHistory& history,
                        const LaneView& view) {
  Float64Array levels(std::clamp<uint32_t>(view.columns, 1, kMostLaneColumns));
  const double column_us = (view.to_us - view.from_us) / static_cast<double>(levels.size());
  const int64_t from = layout.TimeOf(view.from_us);
  uint32_t at = EventsUntil(trace, history, from - 1);
  for (size_t column = 0; column < levels.size(); ++column) {
    const int64_t to = layout.TimeOf(view.from_us + column_us * static_cast<double>(column + 1));
    int64_t highest = at > 0 ? history.in_use[at - 1] : 0;
    for (const uint32_t end = EventsUntil(trace, history, to); at < end; ++at) {
      highest = std::max(highest, history.in_use[at]);
    }
    levels[column] = static_cast<double>(highest);
  }
  return levels;
}

AliveAllocations AliveAfter(const TraceAnalysis& analysis, const DeviceHistory& history,
                            uint32_t events, AllocationKey key, uint32_t most_groups) {
  const Trace& trace = analysis.trace;
  AliveAllocations alive{.in_use = events == 0 ? 0 : history.in_use[events - 1]};
  std::map<uint64_t, uint32_t> by_address;
  for (uint32_t at = 0; at < events && history.has_addresses; ++at) {
    const MemoryEvent& event = trace.memory[history.events[at]];
    if (event.bytes < 0) by_address.erase(event.address);
    if (event.bytes > 0) by_address[event.address] = history.events[at];
  }

  struct Tally {
    double bytes = 0;
    uint32_t count = 0;
    const MemoryEvent* largest = nullptr;
  };
  std::map<std::string, Tally> tallies;
  alive.earlier_bytes = static_cast<double>(alive.in_use);
  for (const auto& [address, row] : by_address) {
    const MemoryEvent& event = trace.memory[row];
    Tally& tally =
        tallies[key == AllocationKey::kOp
                    ? OpOfAllocation(analysis, event)
                    : SourceLineOf(analysis.StackAt(event.track, event.time, event.details))];
    tally.bytes += static_cast<double>(event.bytes);
    ++tally.count;
    if (tally.largest == nullptr || event.bytes > tally.largest->bytes) tally.largest = &event;
    alive.earlier_bytes -= static_cast<double>(event.bytes);
  }
  alive.earlier_bytes = std::max(alive.earlier_bytes, 0.0);
  alive.group_count = tallies.size();

  std::vector<const std::pair<const std::string, Tally>*> entries;
  std::vector<int64_t> keys;
  for (const auto& entry : tallies) {
    entries.push_back(&entry);
    keys.push_back(-std::bit_cast<int64_t>(entry.second.bytes));
  }
  for (const uint32_t i : OrderOf(keys)) {
    if (alive.groups.size() == most_groups) break;
    const Tally& tally = entries[i]->second;
    const MemoryEvent& largest = *tally.largest;
    alive.groups.push_back({entries[i]->first, tally.bytes, tally.count, largest.bytes,
                            analysis.layout.MicrosAt(largest.time),
                            Abridged(trace.Detail(largest.details, SpanDetail::kShapes)),
                            analysis.StackAt(largest.track, largest.time, largest.details)});
    alive.groups.back().source = SourceLineOf(alive.groups.back().stack);
  }
  return alive;
}

}  // namespace loupe
