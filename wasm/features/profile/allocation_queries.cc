// The memory of a profile or a snapshot.
#include "features/profile/allocations.h"

namespace loupe {
namespace {

constexpr uint32_t kMostAllocationGroups = 200;

struct Histories {
  std::vector<DeviceHistory> devices;
};

const std::vector<DeviceHistory>& HistoriesIn(const Scope& scope) {
  std::optional<Histories>& kept = scope.Cached<Histories>();
  return (kept ? *kept : kept.emplace(Histories{HistoriesOf(scope.trace())})).devices;
}

const DeviceHistory& HistoryOf(const Scope& scope, uint32_t device) {
  const std::vector<DeviceHistory>& all = HistoriesIn(scope);
  return all[Scope::Checked(device, all.size(), "device")];
}

struct FailedAllocation {
  double time_us = 0;
  int64_t bytes = 0;
  LOUPE_FIELDS(FailedAllocation, time_us, bytes)
};

struct AllocatorReport {
  std::string name;
  uint32_t events = 0;
  int64_t peak_bytes = 0;
  double peak_us = 0;
  std::optional<int64_t> peak_reserved_bytes;
  bool has_addresses = false;  // Without them, what is alive cannot be told.
  bool has_totals = false;     // Without them, use counts from the start of the recording.
  std::optional<FailedAllocation> failure;  // The last.
  LOUPE_FIELDS(AllocatorReport, name, events, peak_bytes, peak_us, peak_reserved_bytes,
               has_addresses, has_totals, failure)
};

struct RecordedMemory {
  std::vector<AllocatorReport> devices;
  bool has_clock = true;  // If not, a "microsecond" is one event.
  double duration_us = 0;
  LOUPE_FIELDS(RecordedMemory, devices, has_clock, duration_us)
};

Result<RecordedMemory> ReportAllocators(const Scope& scope, const Nothing& /*arguments*/) {
  const TraceAnalysis& analysis = AnalysisOf(scope);
  const Trace& trace = analysis.trace;
  RecordedMemory memory{{}, trace.has_clock, analysis.layout.MicrosAt(analysis.layout.end())};
  for (const DeviceHistory& history : HistoriesIn(scope)) {
    AllocatorReport& report = memory.devices.emplace_back();
    report.name = trace.memory_devices[memory.devices.size() - 1];
    if (history.events.empty()) continue;
    const MemoryEvent& peak = trace.memory[history.events[history.peak]];
    report.events = history.events.size();
    report.peak_bytes = history.in_use[history.peak];
    report.peak_us = analysis.layout.MicrosAt(peak.time);
    if (history.peak_reserved > 0) report.peak_reserved_bytes = history.peak_reserved;
    report.has_addresses = history.has_addresses;
    report.has_totals = peak.in_use != kNotRecorded;
  }
  for (const MemoryFailure& failure : trace.memory_failures) {
    memory.devices[failure.device].failure = {analysis.layout.MicrosAt(failure.time),
                                              failure.bytes};
  }
  return memory;
}

// The view's lane is a device.
Result<UseLevels> DrawUse(const Scope& scope, const LaneView& view) {
  return UseLevels{
      view.from_us, view.to_us,
      HighestUse(AnalysisOf(scope).layout, scope.trace(), HistoryOf(scope, view.lane), view)};
}

struct AliveRequest {
  uint32_t device = 0;
  std::optional<double> time_us;  // Absent for the peak.
  AllocationKey key = AllocationKey::kOp;
  uint32_t count = kMostAllocationGroups;
  LOUPE_FIELDS(AliveRequest, device, time_us, key, count)
};

Result<AliveAllocations> ListAlive(const Scope& scope, const AliveRequest& request) {
  const TraceAnalysis& analysis = AnalysisOf(scope);
  const DeviceHistory& history = HistoryOf(scope, request.device);
  if (history.events.empty()) return AliveAllocations{};
  const int64_t time = request.time_us ? analysis.layout.TimeOf(*request.time_us)
                                       : analysis.trace.memory[history.events[history.peak]].time;
  const uint32_t events =
      request.time_us ? EventsUntil(analysis.trace, history, time) : history.peak + 1;
  AliveAllocations alive = AliveAfter(analysis, history, events, request.key,
                                      std::min(request.count, kMostAllocationGroups));
  alive.time_us = analysis.layout.MicrosAt(time);
  return alive;
}

const QueryGroup kAllocationQueries([](QueryTable& table) {
  table.Add("profile.memory", ReportAllocators, kForPages);
  table.Add("profile.use", DrawUse, kForPages);
  table.Add("profile.alive", ListAlive, kForPages);
});

}  // namespace
}  // namespace loupe
