#include "features/profile/op_times.h"

#include <algorithm>

namespace loupe {
namespace {

class OpTimer {
 public:
  OpTimer(const TraceRoles& roles, const Launches& launches, TimeRange window,
          Activities* activities)
      : trace_(roles.trace),
        roles_(roles),
        launches_(launches),
        window_(window),
        activities_(activities),
        long_ticks_(static_cast<int64_t>(kLongOpUs * trace_.ticks_per_us)),
        times_(trace_.names.size()) {}

  void AddLane(const TraceLane& lane, bool is_background) {
    role_ = roles_.tracks[lane.track];
    is_background_ = is_background;
    device_ = nullptr;
    input_until_ = INT64_MIN;
    for (const uint32_t span : lane.spans) {
      const int64_t start = trace_.starts[span];
      const int64_t end = start + trace_.lengths[span];
      if (start > window_.to) break;
      if (end < window_.from || !IsOp(trace_.kinds[span])) continue;
      const TimeRange part{std::max(start, window_.from), std::min(end, window_.to)};
      if (part.length() == 0 && start != end) continue;
      RunUntil(part.from);
      OpTimes& times = times_[trace_.name_ids[span]];
      ++times.count;
      times.total += static_cast<double>(part.length());
      if (times.longest == kNone || end - start > trace_.lengths[times.longest])
        times.longest = span;
      const bool is_on_device = roles_.IsOnDevice(span);
      const NameRole name = roles_.names[trace_.name_ids[span]];
      if (name == NameRole::kInput) input_until_ = std::max(input_until_, end);
      const bool computes = is_on_device
                                ? roles_.PartOf(span) == StepPart::kCompute
                                : role_ == TrackRole::kHost && start >= input_until_ &&
                                      end - start >= long_ticks_ && roles_.MayCompute(span);
      open_.push_back({part.to, &times, 0, computes, is_on_device});
      if (!is_on_device && trace_.links[span] != 0) AddLaunch(span);
      if (activities_ != nullptr) AddActivity(span, name, part);
    }
    RunUntil(INT64_MAX);
  }

  std::vector<OpTimes> Take() { return std::move(times_); }

 private:
  struct OpenOp {
    int64_t end;
    OpTimes* times;
    double launched;
    bool computes;
    bool is_on_device;
  };

  // Gives the time up to `time` to the innermost open ops, and closes those that end by then.
  void RunUntil(int64_t time) {
    while (!open_.empty()) {
      const OpenOp op = open_.back();
      const int64_t until = std::min(op.end, time);
      if (until > now_) {
        op.times->self += static_cast<double>(until - now_);
        if (op.computes && (op.is_on_device || until - now_ >= long_ticks_)) {
          op.times->computing += static_cast<double>(until - now_);
          if (activities_ != nullptr && !op.is_on_device) activities_->long_ops.Add(now_, until);
        }
        now_ = until;
      }
      if (op.end > time) break;
      op.times->launched += op.launched;
      open_.pop_back();
      if (!open_.empty()) open_.back().launched += op.launched;
    }
    now_ = time;
  }

  void AddLaunch(uint32_t call) {
    for (const Launches::Linked work : launches_.WorkOf(call)) {
      open_.back().launched += static_cast<double>(trace_.lengths[work.span]);
      if (activities_ != nullptr)
        activities_->queued.Add(trace_.end(call), trace_.starts[work.span]);
    }
  }

  void AddActivity(uint32_t span, NameRole name, TimeRange part) {
    Activities& all = *activities_;
    TimeSet* times = nullptr;
    if (open_.back().is_on_device) {
      if (device_ == nullptr) device_ = &all.devices[trace_.tracks[trace_.track_ids[span]].process];
      device_->Add(part.from, part.to);
      times = open_.back().computes           ? &all.kernels
              : name == NameRole::kCollective ? &all.device_collectives
                                              : &all.copies;
    } else if (role_ == TrackRole::kHost ||
               (role_ == TrackRole::kPipeline && name == NameRole::kInput)) {
      all.host.Add(part.from, part.to);
      all.has_launches |= name == NameRole::kLaunch;
      if (name == NameRole::kCopy) times = &all.copies;
      if (name == NameRole::kWait) times = &all.waits;
      if (name == NameRole::kInput) {
        // TensorFlow runs the program's own ops on other threads, even on tf.data's.
        const bool is_pytorch = trace_.names[trace_.name_ids[span]].starts_with("enumerate");
        times = is_background_ && is_pytorch ? &all.background_input : &all.input;
      }
      if (name == NameRole::kCollective) {
        const bool exchanges = trace_.names[trace_.name_ids[span]].starts_with("gloo:");
        times = exchanges ? &all.collectives : &all.enqueued_collectives;
      }
    }
    if (times != nullptr) times->Add(part.from, part.to);
  }

  const Trace& trace_;
  const TraceRoles& roles_;
  const Launches& launches_;
  TimeRange window_;
  Activities* activities_;
  int64_t long_ticks_;
  std::vector<OpTimes> times_;

  // Of the present lane.
  TrackRole role_ = TrackRole::kHost;
  bool is_background_ = false;
  TimeSet* device_ = nullptr;
  std::vector<OpenOp> open_;
  int64_t now_ = 0;
  int64_t input_until_ = 0;
};

}  // namespace

std::vector<OpTimes> TimeOps(const TraceLayout& layout, const TraceRoles& roles,
                             const Launches& launches, TimeRange window, Activities* activities) {
  const Trace& trace = roles.trace;
  std::vector<bool> has_steps(trace.tracks.size());
  bool any_has_steps = false;
  for (uint32_t span = 0; span < trace.size() && activities != nullptr; ++span) {
    if (trace.kinds[span] != SpanKind::kStep) continue;
    has_steps[trace.track_ids[span]] = any_has_steps = true;
  }
  OpTimer timer(roles, launches, window, activities);
  for (const TraceLane& lane : layout.lanes()) {
    if (lane.kind == LaneKind::kOps) timer.AddLane(lane, any_has_steps && !has_steps[lane.track]);
  }
  return timer.Take();
}

}  // namespace loupe
