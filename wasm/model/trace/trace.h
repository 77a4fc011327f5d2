// What a profiler recorded, whatever its format: spans on the tracks of processes, and allocations.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/column.h"
#include "base/reflect.h"
#include "base/string_pool.h"

namespace loupe {

// docs/limits.md lists these for users.
constexpr uint32_t kMaxTraceEvents = 30'000'000;
constexpr uint32_t kMaxTraceTracks = 100'000;
constexpr uint64_t kMaxTraceTextBytes = uint64_t{768} << 20;
constexpr uint32_t kMaxTraceDevices = 1024;

// Readers keep times within these, so that the difference of any two ends fits in 64 bits.
constexpr int64_t kMaxTraceTime = 4'000'000'000'000'000'000;
constexpr int64_t kMaxSpanLength = 1'000'000'000'000'000'000;

// Those before kStep are ops.
enum class SpanKind : uint8_t {
  kOperator,  // The framework's own, such as aten::addmm.
  kRange,     // One that the program has named.
  kUnmarked,  // The file does not say which of those it is.
  kRuntime,   // A call of CUDA or HIP.
  kKernel,
  kCopy,  // On a device. Also a memset.
  kStep,
  kFrame,      // A Python call.
  kEcho,       // Repeats on a stream the time of other spans.
  kRecording,  // Covers the whole recording.
};
LOUPE_ENUM(SpanKind,
           "operator, range, unmarked, runtime, kernel, copy, step, frame, echo, recording")

constexpr bool IsOp(SpanKind kind) { return kind < SpanKind::kStep; }

enum class TracedFramework : uint8_t { kUnknown, kPyTorch, kTensorFlow, kJax };
LOUPE_ENUM(TracedFramework, "unknown, pytorch, tensorflow, jax")

struct TraceSpan {
  int64_t start = 0;
  int64_t length = 0;  // Negative for a begin that has no end, which is then no span.
  uint32_t name = 0;   // In Trace::names.
  uint32_t track = 0;
  uint32_t details = 0;  // In Trace::texts: see AppendDetail().
  uint32_t link = 0;     // Shared by a launch and its work on a device. 0 for none.
  SpanKind kind = SpanKind::kUnmarked;
};

struct TraceProcess {
  std::string id;
  std::string name;
  std::string label;  // PyTorch's "CPU" or "GPU 0".
};

struct TraceTrack {
  uint32_t process = 0;
  std::string id;
  std::string name;
};

constexpr int64_t kNotRecorded = INT64_MIN;

// An allocation or a free.
struct MemoryEvent {
  int64_t time = 0;
  int64_t bytes = 0;              // Negative for a free.
  int64_t in_use = kNotRecorded;  // On the device, afterwards.
  int64_t reserved = kNotRecorded;
  uint64_t address = 0;  // 0 if it is not recorded.
  uint32_t device = 0;   // In Trace::memory_devices.
  uint32_t track = kNone;
  uint32_t details = 0;  // As a span's.
};

// An allocation that failed.
struct MemoryFailure {
  int64_t time = 0;
  int64_t bytes = 0;
  uint32_t device = 0;
};

// The arguments that are kept. Others, such as ids, differ in every event and would fill memory.
enum class SpanDetail : uint8_t {
  kShapes = 1,
  kTypes,
  kStack,  // Frames, the innermost first, with ';' between them.
  kOp,     // The framework's op that a kernel or an allocation belongs to.
  kModule,
  kGrid,
  kBlock,
  kOccupancy,
  kBytes,
  kCollective,
  kElements,
  kGroupSize,
  kOther,
};
LOUPE_ENUM(SpanDetail,
           "none, shapes, types, stack, op, module, grid, block, occupancy, bytes, collective, "
           "elements, group_size, other")

// A span's details are one interned text: for each, a byte for its kind, its value, and a zero.
inline void AppendDetail(std::string& details, SpanDetail kind, Bytes value) {
  details += static_cast<char>(kind);
  details += value;
  details += '\0';
}

class Trace {
 public:
  Trace();

  // These count towards the limits. After any of them, a reader must stop once is_full().
  uint32_t InternName(Bytes name) { return Intern(names, name); }
  uint32_t InternText(Bytes text) { return text.empty() ? 0 : Intern(texts, text); }
  uint32_t ProcessOf(Bytes id);
  uint32_t TrackOf(uint32_t process, Bytes id);
  void Add(const TraceSpan& span);
  void CountEvent() { ++other_events_; }
  void Add(const MemoryEvent& event) {
    CountEvent();
    memory.Append(event);
  }
  void Add(const MemoryFailure& failure) {
    constexpr size_t kMostFailures = 1000;
    if (memory_failures.size() < kMostFailures) memory_failures.push_back(failure);
  }

  bool is_full() const {
    return size() + other_events_ >= kMaxTraceEvents || text_bytes_ > kMaxTraceTextBytes ||
           processes.size() > kMaxTraceTracks || tracks.size() > kMaxTraceTracks ||
           memory_devices.size() > kMaxTraceDevices;
  }

  // Completes "has more than ...", if is_full().
  std::string ExceededLimit() const;

  // The number of rows, which includes begins without an end.
  uint32_t size() const { return starts.size(); }
  int64_t end(uint32_t span) const { return starts[span] + lengths[span]; }
  double Micros(double ticks) const { return ticks / ticks_per_us; }

  // Empty if `details` has none of that kind.
  Bytes Detail(uint32_t details, SpanDetail kind) const;

  std::string_view format;
  double ticks_per_us = 1000;  // The unit of all times and lengths.
  bool has_clock = true;       // If not, times only number the memory events.
  bool is_whole = true;        // If not, the file has, or will have, events that are not here.
  TracedFramework framework = TracedFramework::kUnknown;
  std::optional<uint32_t> rank;
  std::optional<uint32_t> world_size;
  std::string gpu_name;

  // A row for each span, in the order of the file. TraceSpan describes the columns.
  Column<int64_t> starts;
  Column<int64_t> lengths;
  Column<uint32_t> name_ids;
  Column<uint32_t> track_ids;
  Column<uint32_t> detail_ids;
  Column<uint32_t> links;
  Column<SpanKind> kinds;

  StringPool names;
  StringPool texts;  // The first is empty.
  std::vector<TraceProcess> processes;
  std::vector<TraceTrack> tracks;

  Column<MemoryEvent> memory;  // In the order of the file.
  std::vector<MemoryFailure> memory_failures;
  StringPool memory_devices;

 private:
  uint32_t Intern(StringPool& pool, Bytes text);

  std::map<std::pair<uint32_t, std::string>, uint32_t>
      ids_;  // Of tracks, and under kNone of processes.
  uint64_t text_bytes_ = 0;
  uint32_t other_events_ = 0;
};

// The start of a name, for a place that has no room for the kilobytes of a kernel's.
std::string Abridged(Bytes name);

// Only the low bits of a correlation id are kept.
inline uint32_t LinkOf(int64_t correlation) { return static_cast<uint32_t>(correlation + 1); }

// Whether `name` is "NODE:TYPE", as TensorFlow names an op of that type.
inline bool IsNodeAndType(Bytes name, Bytes type) {
  return name.size() > type.size() + 1 && name[name.size() - type.size() - 1] == ':' &&
         name[name.size() - type.size() - 2] != ':' && name.ends_with(type);
}

// Whether the name is "ProfilerStep#" and digits, as PyTorch marks a step.
bool IsProfilerStep(Bytes name);

}  // namespace loupe
