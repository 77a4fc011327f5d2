// All that is worked out once for a trace, and that the queries about its time then share.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "features/profile/op_times.h"
#include "workspace/scope.h"

namespace loupe {

// Where the time of a step, or of any stretch, went.
struct TimeSplit {
  std::vector<double> parts_us = std::vector<double>(kStepParts);  // By StepPart. They add up.
  double queued_us = 0;      // The part of the idle time for which the host is not to blame.
  double collective_us = 0;  // In collectives, whether or not computation hid them.
  LOUPE_FIELDS(TimeSplit, parts_us, queued_us, collective_us)

  double operator[](StepPart part) const { return parts_us[static_cast<size_t>(part)]; }
  double Total() const;
  void Add(const TimeSplit& other);
};

class TraceAnalysis {
 public:
  // Borrows `trace`.
  explicit TraceAnalysis(const Trace& trace);
  TraceAnalysis(const TraceAnalysis&) = delete;

  // Gives each moment to one part. With a device that is the first of: a kernel, a collective, a
  // copy, a launched kernel that has yet to start (idle), the wait for input, any other op of the
  // host. Without one, the wait for input comes first, and long ops stand in for kernels.
  TimeSplit Split(TimeRange window) const;

  // What a span is drawn and listed as. Where a device computes, the host's operators do not.
  StepPart ToneOf(uint32_t span) const {
    const StepPart part = roles.PartOf(span);
    const bool only_launches = part == StepPart::kCompute && uses_device && !roles.IsOnDevice(span);
    return only_launches ? StepPart::kHost : part;
  }

  // What keeps the device busy, or the host if there is none.
  std::vector<const TimeSet*> Busy() const;

  TimeRange Whole() const { return {layout.begin(), layout.end()}; }
  double Micros(int64_t ticks) const { return trace.Micros(static_cast<double>(ticks)); }

  // The Python frames that were open at a moment of a track, the innermost first. `details` is used
  // instead if it has a stack. Frames shorter than `least_length` are left out.
  std::vector<std::string> StackAt(uint32_t track, int64_t time, uint32_t details = 0,
                                   int64_t least_length = 0) const;

  // That of an op's start, or for a kernel that of its launch.
  std::vector<std::string> StackOf(uint32_t span) const;

  const Trace& trace;
  const TraceLayout layout;
  const TraceRoles roles;
  const Launches launches;
  Activities activities;
  const std::vector<OpTimes> ops;  // Of the whole trace, by Trace::names.
  bool uses_device = false;        // False too if a device does next to nothing of the work.

 private:
  std::vector<const TimeSet*> layers_;
  std::vector<StepPart> layer_parts_;
};

// The unit owns the result, which is valid until it reads more.
const TraceAnalysis& AnalysisOf(const Scope& scope);

// The innermost frame of the program's own code, or else the innermost in any file.
std::string SourceLineOf(const std::vector<std::string>& stack);

}  // namespace loupe
