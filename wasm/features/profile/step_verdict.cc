#include "features/profile/step_verdict.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "model/trace/sort_runs.h"

namespace loupe {
namespace {

constexpr size_t kListedGaps = 10;
constexpr size_t kListedDevices = 64;
constexpr size_t kOpsOfACause = 3;
constexpr size_t kMostSearchedThreads = 128;
constexpr int kHostSamples = 2000;
constexpr size_t kCauses = kStepParts - 1;

constexpr double kSlowFactor = 1.5;
constexpr double kWarmUpFactor = 2;
constexpr double kStubFactor = 0.1;

// By StepPart: from what share a cause that is not the largest is worth a word.
constexpr std::array<double, kCauses> kNotableShares = {0.05, 0.25, 0.05, 0.05, 0.25};

// The value below which half of them lie. Requires one.
int64_t MedianOf(const std::vector<int64_t>& values) {
  const std::vector<uint32_t> order = OrderOf(values);
  const int64_t low = values[order[(order.size() - 1) / 2]];
  return low + (values[order[order.size() / 2]] - low) / 2;
}

double ShareOfCause(const TimeSplit& split, StepPart part) {
  const double unlaunched = part == StepPart::kHost ? split[StepPart::kIdle] - split.queued_us : 0;
  return split.Total() > 0 ? (split[part] + unlaunched) / split.Total() : 0;
}

StepPart LargestCause(const TimeSplit& split) {
  StepPart largest = StepPart::kHost;
  for (size_t id = 0; id < kCauses; ++id) {
    const auto part = static_cast<StepPart>(id);
    if (ShareOfCause(split, part) > ShareOfCause(split, largest)) largest = part;
  }
  return largest;
}

class StepJudge {
 public:
  explicit StepJudge(const TraceAnalysis& analysis)
      : analysis_(analysis), trace_(analysis.trace), verdict_(steps_.verdict) {}

  JudgedSteps Judge() {
    FindSteps();
    SetApartEnds();
    MarkSlowSteps();
    CountOps();
    SplitWindows();
    FindGaps();
    if (!trace_.is_whole) {
      verdict_.doubt = ProfileDoubt::kIncomplete;
    } else if (verdict_.host_ops + verdict_.kernels + other_ops_ > 0) {
      RankCauses();
      verdict_.doubt = Doubt();
    }
    return std::move(steps_);
  }

 private:
  // The window in which a cause takes longest.
  struct WorstWindow {
    double cause_us = 0;
    double all_us = 0;
  };

  TimeRange RangeOf(uint32_t position) const {
    return {trace_.starts[steps_.spans[position]], trace_.end(steps_.spans[position])};
  }

  void FindSteps() {
    std::vector<uint32_t> spans;
    std::vector<int64_t> starts;
    bool has_hosts_step = false;
    const auto is_hosts = [this](uint32_t span) {
      return analysis_.roles.tracks[trace_.track_ids[span]] == TrackRole::kHost;
    };
    for (uint32_t span = 0; span < trace_.size(); ++span) {
      if (trace_.kinds[span] != SpanKind::kStep || trace_.lengths[span] < 0) continue;
      spans.push_back(span);
      starts.push_back(trace_.starts[span]);
      has_hosts_step |= is_hosts(span);
    }
    for (const uint32_t i : OrderOf(starts)) {
      const uint32_t span = spans[i];
      // Times are rounded, so steps that follow each other may overlap a little.
      const bool overlaps =
          !counted_.empty() && RangeOf(counted_.back()).to - starts[i] > trace_.lengths[span] / 100;
      const bool is_repeat = overlaps || (has_hosts_step && !is_hosts(span));
      if (!is_repeat) counted_.push_back(steps_.spans.size());
      steps_.spans.push_back(span);
      steps_.standings.push_back(is_repeat ? StepStanding::kRepeated : StepStanding::kUsual);
    }
  }

  std::vector<int64_t> Lengths(size_t first, size_t end) const {
    std::vector<int64_t> lengths;
    for (size_t i = first; i < end; ++i) lengths.push_back(RangeOf(counted_[i]).length());
    return lengths;
  }

  // How many times as long as the median of counted_[first] up to counted_[end] a step is.
  double Ratio(uint32_t position, size_t first, size_t end) const {
    return static_cast<double>(RangeOf(position).length()) /
           static_cast<double>(std::max<int64_t>(MedianOf(Lengths(first, end)), 1));
  }

  void SetApartEnds() {
    if (counted_.size() >= 2 && Ratio(counted_.back(), 0, counted_.size() - 1) < kStubFactor) {
      // After a first step that compiles, a real step is that short too.
      const TimeSplit split = analysis_.Split(RangeOf(counted_.back()));
      if (counted_.size() > 2 || split[StepPart::kIdle] > split.Total() / 2) {
        steps_.standings[counted_.back()] = StepStanding::kStub;
        counted_.pop_back();
      }
    }
    if (counted_.size() < 3 || Ratio(counted_[0], 1, counted_.size()) < kWarmUpFactor) return;
    // One that waits for input or for other ranks does not compile, and is only slow.
    const StepPart cause = LargestCause(analysis_.Split(RangeOf(counted_[0])));
    if (cause != StepPart::kHost && cause != StepPart::kCompute) return;
    steps_.standings[counted_[0]] = StepStanding::kWarmUp;
    verdict_.warm_up = steps_.Describe(analysis_, counted_[0]);
    counted_.erase(counted_.begin());
  }

  void MarkSlowSteps() {
    verdict_.counted_steps = counted_.size();
    if (counted_.empty()) return;
    steps_.main_track = trace_.track_ids[steps_.spans[counted_[0]]];
    const std::vector<int64_t> lengths = Lengths(0, counted_.size());
    const std::vector<uint32_t> order = OrderOf(lengths);
    verdict_.median_us = analysis_.Micros(MedianOf(lengths));
    verdict_.shortest_us = analysis_.Micros(lengths[order.front()]);
    verdict_.longest_us = analysis_.Micros(lengths[order.back()]);
    for (size_t i = 0; i < lengths.size(); ++i) {
      if (analysis_.Micros(lengths[i]) <= kSlowFactor * verdict_.median_us) continue;
      steps_.standings[counted_[i]] = StepStanding::kSlow;
      ++verdict_.slow_steps;
    }
    verdict_.usual = steps_.Describe(analysis_, counted_[order[(order.size() - 1) / 2]]);
    if (verdict_.slow_steps > 0) verdict_.slow = steps_.Describe(analysis_, counted_[order.back()]);
  }

  void CountOps() {
    for (uint32_t name = 0; name < analysis_.ops.size(); ++name) {
      const OpTimes& op = analysis_.ops[name];
      if (op.count == 0) continue;
      const StepPart part = analysis_.roles.PartOf(op.longest);
      (!analysis_.roles.IsOnDevice(op.longest) ? verdict_.host_ops
       : part == StepPart::kCompute            ? verdict_.kernels
                                               : other_ops_) += op.count;
      if (part == StepPart::kTransfer && trace_.names[name].find("Pageable") != Bytes::npos) {
        verdict_.pageable_copy_us += trace_.Micros(op.total);
      }
    }
    size_t most = 0;
    for (const TraceLane& lane : analysis_.layout.lanes()) {
      if (!counted_.empty() || lane.kind != LaneKind::kOps || lane.spans.size() <= most) continue;
      if (analysis_.roles.IsOnDevice(lane.spans[0])) continue;
      most = lane.spans.size();
      steps_.main_track = lane.track;
    }
  }

  void SplitWindows() {
    for (const uint32_t position : counted_) windows_.push_back(RangeOf(position));
    if (windows_.empty()) {
      TimeRange all{analysis_.layout.end(), analysis_.layout.begin()};
      for (uint32_t span = 0; span < trace_.size(); ++span) {
        if (!IsOp(trace_.kinds[span]) || trace_.lengths[span] < 0) continue;
        all = {std::min(all.from, trace_.starts[span]), std::max(all.to, trace_.end(span))};
      }
      if (all.from <= all.to) windows_.push_back(all);
    }
    for (size_t i = 0; i < windows_.size(); ++i) {
      verdict_.counted_range_us = {analysis_.layout.MicrosAt(windows_[0].from),
                                   analysis_.layout.MicrosAt(windows_[i].to)};
      const TimeSplit split = analysis_.Split(windows_[i]);
      verdict_.counted.Add(split);
      for (size_t part = 0; part < kCauses; ++part) {
        const double share = ShareOfCause(split, static_cast<StepPart>(part));
        millionths_[part].push_back(static_cast<int64_t>(share * 1e6));
        if (share * split.Total() > worst_[part].cause_us) {
          worst_[part] = {share * split.Total(), split.Total()};
        }
      }
      if (i > 0 && windows_[i - 1].to < windows_[i].from) {
        verdict_.between.Add(analysis_.Split({windows_[i - 1].to, windows_[i].from}));
      }
    }
    verdict_.uses_device = analysis_.uses_device;
    for (const auto& [process, busy] : analysis_.activities.devices) {
      if (verdict_.devices.size() == kListedDevices) break;
      verdict_.devices.push_back({ProcessTitle(trace_.processes[process])});
      for (const TimeRange window : windows_) {
        verdict_.devices.back().busy_us += analysis_.Micros(busy.LengthIn(window));
      }
    }
  }

  // Where the host was at a moment: in the wait for input, or else in the op that began last on any
  // thread, since a thread that waits for another began earlier. Shorter spans than `least_length`
  // do not count.
  IdleGap PlaceAt(int64_t time, int64_t least_length = 0) const {
    const TraceLayout& layout = analysis_.layout;
    uint32_t inner = kNone;
    uint32_t input = kNone;
    IdleGap place;
    for (const uint32_t track : host_tracks_) {
      for (const uint32_t span : layout.OpenAt(track, LaneKind::kOps, time)) {
        const uint32_t name = trace_.name_ids[span];
        if (trace_.kinds[span] == SpanKind::kStep) {
          if (track == steps_.main_track) place.step = Abridged(trace_.names[name]);
        } else if (!analysis_.roles.IsOnDevice(span) && trace_.lengths[span] >= least_length) {
          if (inner == kNone || trace_.starts[span] > trace_.starts[inner]) inner = span;
          if (analysis_.roles.names[name] == NameRole::kInput && track == steps_.main_track)
            input = span;
        }
      }
    }
    if (input != kNone) inner = input;
    if (inner != kNone) place.inside = Abridged(trace_.names[trace_.name_ids[inner]]);
    const uint32_t track = inner == kNone ? steps_.main_track : trace_.track_ids[inner];
    place.source = SourceLineOf(analysis_.StackAt(track, time, 0, least_length));
    return place;
  }

  void FindGaps() {
    if (steps_.main_track != kNone) host_tracks_.push_back(steps_.main_track);
    for (const TraceLane& lane : analysis_.layout.lanes()) {
      if (lane.kind == LaneKind::kOps && analysis_.roles.tracks[lane.track] == TrackRole::kHost &&
          lane.track != steps_.main_track && host_tracks_.size() < kMostSearchedThreads) {
        host_tracks_.push_back(lane.track);
      }
    }
    std::vector<TimeRange> gaps;
    const std::vector<const TimeSet*> busy = analysis_.Busy();
    for (const TimeRange window : windows_) KeepLongestGaps(busy, window, kListedGaps, gaps);
    for (const TimeRange gap : gaps) {
      IdleGap& report =
          verdict_.gaps.emplace_back(PlaceAt(gap.from + gap.length() / 2, gap.length() / 2));
      report.start_us = analysis_.layout.MicrosAt(gap.from);
      report.duration_us = analysis_.Micros(gap.length());
    }
  }

  // Self time would blame a thread that only waits, so this looks where the host was at moments
  // that are its fault. They are spread by the golden ratio, which keeps step with no loop.
  std::map<std::string, double> SampleHost() const {
    constexpr double kGoldenRatio = 0.6180339887498949;
    std::map<std::string, double> times_us;
    const double sample_us = verdict_.counted.Total() / kHostSamples;
    size_t window = 0;
    double before_us = 0;
    for (int i = 0; i < kHostSamples && sample_us > 0; ++i) {
      const double at_us = (i + std::fmod(i * kGoldenRatio, 1)) * sample_us;
      while (window + 1 < windows_.size() &&
             at_us >= before_us + analysis_.Micros(windows_[window].length())) {
        before_us += analysis_.Micros(windows_[window++].length());
      }
      const int64_t time = analysis_.layout.TimeOf(
          analysis_.layout.MicrosAt(windows_[window].from) + at_us - before_us);
      if (ShareOfCause(analysis_.Split({time, time + 1}), StepPart::kHost) < 0.5) continue;
      const IdleGap place = PlaceAt(time);
      times_us[place.inside.empty() ? place.source : place.inside] += sample_us;
    }
    times_us.erase("");
    return times_us;
  }

  std::vector<NamedTime> OpsOf(StepPart cause, const std::vector<OpTimes>& ops) const {
    std::vector<NamedTime> most;
    const auto offer = [&most](Bytes name, double time_us) {
      auto place = most.end();
      while (place != most.begin() && (place - 1)->time_us < time_us) --place;
      if (time_us <= 0 || place - most.begin() == kOpsOfACause) return;
      most.insert(place, {Abridged(name), time_us});
      if (most.size() > kOpsOfACause) most.pop_back();
    };
    if (cause == StepPart::kHost) {
      for (const auto& [name, time_us] : SampleHost()) offer(name, time_us);
      return most;
    }
    for (uint32_t id = 0; id < ops.size(); ++id) {
      const OpTimes& op = ops[id];
      if (op.count == 0) continue;
      const Bytes name = trace_.names[id];
      const bool is_at_work = !analysis_.uses_device || analysis_.roles.IsOnDevice(op.longest);
      const bool belongs = cause == StepPart::kInput
                               ? name.starts_with("Iterator::") || name.ends_with("PyFunc")
                               : is_at_work && analysis_.roles.PartOf(op.longest) == cause;
      const bool is_gloo = cause == StepPart::kCommunication && name.starts_with("gloo:");
      if (belongs || is_gloo)
        offer(name, trace_.Micros(cause == StepPart::kCompute ? op.computing : op.self));
    }
    return most;
  }

  void RankCauses() {
    // Another pass over the ops is spared if the steps leave out next to nothing.
    const TimeRange range{windows_.front().from, windows_.back().to};
    std::vector<OpTimes> in_steps;
    if (analysis_.Whole().length() - range.length() > range.length() / 1000) {
      in_steps = TimeOps(analysis_.layout, analysis_.roles, analysis_.launches, range, nullptr);
    }
    const StepPart largest = LargestCause(verdict_.counted);
    std::vector<int64_t> keys;
    for (size_t id = 0; id < kCauses; ++id) {
      const auto part = static_cast<StepPart>(id);
      const auto key = static_cast<int64_t>(-1e9 * ShareOfCause(verdict_.counted, part));
      keys.push_back(part == largest ? INT64_MIN : key);
    }
    for (const uint32_t id : OrderOf(keys)) {
      const auto part = static_cast<StepPart>(id);
      const double share = ShareOfCause(verdict_.counted, part);
      if (part != largest && share < kNotableShares[id]) continue;
      const double median = static_cast<double>(MedianOf(millionths_[id])) / 1e6;
      verdict_.causes.push_back(
          {part, share, median, OpsOf(part, in_steps.empty() ? analysis_.ops : in_steps)});
    }
  }

  bool UsesUnrecordedDevice() const {
    if (!analysis_.activities.devices.empty()) return false;
    bool allocates = false;
    for (uint32_t id = 0; id < trace_.memory_devices.size(); ++id) {
      const Bytes name = trace_.memory_devices[id];
      allocates |=
          name.starts_with("cuda") || name.starts_with("GPU") || name.starts_with("device");
    }
    return allocates || !trace_.gpu_name.empty() || analysis_.activities.has_launches;
  }

  // A stall that comes back is no accident: a loader with four workers stalls every fourth step.
  bool IsOfOneStep(const PartShare& cause) const {
    const WorstWindow& worst = worst_[static_cast<size_t>(cause.part)];
    const double all_us = verdict_.counted.Total();
    return cause.median_share < cause.share / 2 &&
           cause.share * all_us - worst.cause_us < cause.share / 2 * (all_us - worst.all_us);
  }

  ProfileDoubt Doubt() const {
    const TimeSplit& counted = verdict_.counted;
    const PartShare& first = verdict_.causes[0];
    if (UsesUnrecordedDevice()) return ProfileDoubt::kDeviceNotRecorded;
    if (verdict_.between.Total() > counted.Total()) return ProfileDoubt::kOutsideSteps;
    if (first.part == StepPart::kHost) {
      // Python between small ops leaves many short gaps. A few long ones are something else.
      double unexplained_us = 0;
      const std::vector<const TimeSet*> any = {
          &analysis_.activities.host, &analysis_.activities.kernels, &analysis_.activities.queued};
      for (const TimeRange window : windows_) {
        std::vector<TimeRange> gaps;
        KeepLongestGaps(any, window, 3, gaps);
        for (const TimeRange gap : gaps) unexplained_us += analysis_.Micros(gap.length());
      }
      const bool has_source = !verdict_.gaps.empty() && !verdict_.gaps[0].source.empty();
      if (!has_source && unexplained_us > first.share * counted.Total() * 2 / 3) {
        return ProfileDoubt::kUnrecorded;
      }
    }
    if (IsOfOneStep(first)) return ProfileDoubt::kUneven;
    const double next = verdict_.causes.size() > 1 ? verdict_.causes[1].share : 0;
    return first.share >= 0.35 && first.share >= (first.share >= 0.5 ? 1.2 : 1.5) * next
               ? ProfileDoubt::kNone
               : ProfileDoubt::kMixed;
  }

  const TraceAnalysis& analysis_;
  const Trace& trace_;
  JudgedSteps steps_;
  StepVerdict& verdict_;
  std::vector<uint32_t> counted_;                         // Positions in steps_.
  std::vector<TimeRange> windows_;                        // The time that counts.
  std::array<std::vector<int64_t>, kCauses> millionths_;  // Each cause's share of each window.
  std::array<WorstWindow, kCauses> worst_;
  std::vector<uint32_t> host_tracks_;
  uint32_t other_ops_ = 0;
};

}  // namespace

ProfiledStep JudgedSteps::Describe(const TraceAnalysis& analysis, uint32_t position) const {
  const Trace& trace = analysis.trace;
  const uint32_t span = spans[position];
  return {position,
          trace.names[trace.name_ids[span]],
          analysis.layout.MicrosAt(trace.starts[span]),
          analysis.Micros(trace.lengths[span]),
          standings[position],
          analysis.Split({trace.starts[span], trace.end(span)})};
}

JudgedSteps JudgeSteps(const TraceAnalysis& analysis) { return StepJudge(analysis).Judge(); }

std::string ProcessTitle(const TraceProcess& process) {
  if (process.label.starts_with("GPU")) return process.label;
  if (process.name.starts_with('/')) return process.name;
  return (process.name.empty() ? "process" : process.name) + " " + Abridged(process.id);
}

}  // namespace loupe
