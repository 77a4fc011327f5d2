// Says what a trace's steps spend their time on. web/engine/profile-wording.ts puts it into words.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/interval.h"
#include "features/profile/analysis.h"

namespace loupe {

// Only the first two count towards the verdict.
enum class StepStanding : uint8_t {
  kUsual,
  kSlow,      // Far longer than the median.
  kWarmUp,    // The first, and far longer than the others, as one that compiles is.
  kStub,      // The last, with next to nothing in it.
  kRepeated,  // It overlaps one that counts, as a device's copy of a step does.
};
LOUPE_ENUM(StepStanding, "usual, slow, warm_up, stub, repeated")

struct ProfiledStep {
  uint32_t position = 0;  // Among all steps.
  std::string name;
  double start_us = 0;
  double duration_us = 0;
  StepStanding standing = StepStanding::kUsual;
  TimeSplit split;
  LOUPE_FIELDS(ProfiledStep, position, name, start_us, duration_us, standing, split)
};

// Why the largest part may not be what slows the program.
enum class ProfileDoubt : uint8_t {
  kNone,
  kNoOps,
  kIncomplete,         // Only a part of the file was read. Files are not in the order of time.
  kDeviceNotRecorded,  // There is a GPU, and the trace has no kernel.
  kOutsideSteps,       // Most of the time lies between the steps.
  kUnrecorded,         // Most of the time lies in no op, range or frame.
  kUneven,             // The part is large only because of one step.
  kMixed,              // No part is much larger than the next.
};
LOUPE_ENUM(
    ProfileDoubt,
    "none, no_ops, incomplete, device_not_recorded, outside_steps, unrecorded, uneven, mixed")

// A stretch in which the device had nothing to do, or without a device the host.
struct IdleGap {
  double start_us = 0;
  double duration_us = 0;
  std::string step;
  std::string inside;  // The innermost op or range that the host was in for half of it,
  std::string source;  // and the line.
  LOUPE_FIELDS(IdleGap, start_us, duration_us, step, inside, source)
};

struct DeviceUse {
  std::string name;
  double busy_us = 0;  // Within the time that counts.
  LOUPE_FIELDS(DeviceUse, name, busy_us)
};

struct NamedTime {
  std::string name;
  double time_us = 0;
  LOUPE_FIELDS(NamedTime, name, time_us)
};

// A part to blame, and its share of the time that counts. The host's includes the idle time in
// which it had launched nothing.
struct PartShare {
  StepPart part = StepPart::kHost;
  double share = 0;
  double median_share = 0;  // Over the steps.
  // The ops with most self time in it, from the first step that counts to the last. For input they
  // are the stages of tf.data. For the host they are ops or lines, and their times are sampled.
  std::vector<NamedTime> ops;
  LOUPE_FIELDS(PartShare, part, share, median_share, ops)
};

struct StepVerdict {
  ProfileDoubt doubt = ProfileDoubt::kNoOps;
  // The largest first, then others that are notable. Empty for kNoOps and kIncomplete.
  std::vector<PartShare> causes;

  // Of the steps that count. Without steps, `counted` is from the first op to the last.
  uint32_t counted_steps = 0;
  double median_us = 0;
  double shortest_us = 0;
  double longest_us = 0;
  Interval counted_range_us;  // From the first to the last.
  TimeSplit counted;
  TimeSplit between;                  // What lies between those steps.
  std::optional<ProfiledStep> slow;   // The longest, if it is slow.
  std::optional<ProfiledStep> usual;  // One of median length.
  uint32_t slow_steps = 0;
  std::optional<ProfiledStep> warm_up;

  bool uses_device = false;
  std::vector<DeviceUse> devices;
  std::vector<IdleGap> gaps;  // The longest first.
  uint32_t host_ops = 0;      // In the whole trace.
  uint32_t kernels = 0;
  double pageable_copy_us = 0;
  LOUPE_FIELDS(StepVerdict, doubt, causes, counted_steps, median_us, shortest_us, longest_us,
               counted_range_us, counted, between, slow, usual, slow_steps, warm_up, uses_device,
               devices, gaps, host_ops, kernels, pageable_copy_us)
};

struct JudgedSteps {
  std::vector<uint32_t> spans;  // By start, then as in the file.
  std::vector<StepStanding> standings;
  StepVerdict verdict;
  uint32_t main_track = kNone;  // That of the steps, or of most of the host's ops.

  // Splits the step at that position anew, so that nothing large is kept for each.
  ProfiledStep Describe(const TraceAnalysis& analysis, uint32_t position) const;
};

JudgedSteps JudgeSteps(const TraceAnalysis& analysis);

// "GPU 0", "/host:CPU" or "python 4242".
std::string ProcessTitle(const TraceProcess& process);

}  // namespace loupe
