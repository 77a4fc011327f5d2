#include "features/profile/analysis.h"

#include <numeric>

#include "base/text.h"

namespace loupe {

double TimeSplit::Total() const { return std::accumulate(parts_us.begin(), parts_us.end(), 0.0); }

void TimeSplit::Add(const TimeSplit& other) {
  for (size_t part = 0; part < kStepParts; ++part) parts_us[part] += other.parts_us[part];
  queued_us += other.queued_us;
  collective_us += other.collective_us;
}

TraceAnalysis::TraceAnalysis(const Trace& trace)
    : trace(trace),
      layout(trace),
      roles(trace),
      launches(roles),
      ops(TimeOps(layout, roles, launches, Whole(), &activities)) {
  Activities& all = activities;
  const Column<TimeRange>& calls = all.enqueued_collectives.ranges();
  for (uint32_t at = 0; at < calls.size() && all.device_collectives.ranges().empty(); ++at) {
    all.collectives.Add(calls[at].from, calls[at].to);
  }
  for (TimeSet* times :
       {&all.kernels, &all.device_collectives, &all.copies, &all.queued, &all.input,
        &all.background_input, &all.long_ops, &all.collectives, &all.waits, &all.host}) {
    times->Close();
  }
  int64_t device_ticks = 0;
  for (auto& [process, busy] : all.devices) {
    busy.Close();
    device_ticks = std::max(device_ticks, busy.LengthIn(Whole()));
  }
  constexpr int64_t kLeastDeviceShare = 20;
  uses_device = device_ticks > all.long_ops.LengthIn(Whole()) / kLeastDeviceShare;

  const auto add = [this](const TimeSet& times, StepPart part) {
    layers_.push_back(&times);
    layer_parts_.push_back(part);
  };
  add(all.kernels, StepPart::kCompute);
  if (!uses_device) add(all.input, StepPart::kInput);
  if (!uses_device) add(all.long_ops, StepPart::kCompute);
  add(all.device_collectives, StepPart::kCommunication);
  add(all.copies, StepPart::kTransfer);
  add(all.collectives, StepPart::kCommunication);
  add(all.queued, StepPart::kIdle);
  if (uses_device) add(all.input, StepPart::kInput);
  add(all.background_input, StepPart::kInput);
  add(all.waits, StepPart::kIdle);
  add(all.host, StepPart::kHost);
}

TimeSplit TraceAnalysis::Split(TimeRange window) const {
  TimeSplit split;
  const std::vector<int64_t> shares = ShareOut(layers_, window);
  for (size_t layer = 0; layer < shares.size(); ++layer) {
    const StepPart part = layer < layers_.size() ? layer_parts_[layer] : StepPart::kIdle;
    split.parts_us[static_cast<size_t>(part)] += Micros(shares[layer]);
    if (layer < layers_.size() && part == StepPart::kIdle) split.queued_us += Micros(shares[layer]);
  }
  const std::array<const TimeSet*, 2> both = {&activities.device_collectives,
                                              &activities.collectives};
  split.collective_us = Micros(window.length() - ShareOut(both, window).back());
  return split;
}

std::vector<const TimeSet*> TraceAnalysis::Busy() const {
  if (!uses_device) return {&activities.host, &activities.kernels};
  return {&activities.kernels, &activities.device_collectives, &activities.copies};
}

std::vector<std::string> TraceAnalysis::StackAt(uint32_t track, int64_t time, uint32_t details,
                                                int64_t least_length) const {
  std::vector<std::string> stack;
  for (const Bytes frame : loupe::Split(trace.Detail(details, SpanDetail::kStack), ";")) {
    if (!frame.empty() && stack.size() < kMaxLaneRows) stack.push_back(Abridged(frame));
  }
  if (!stack.empty()) return stack;
  for (const uint32_t frame : layout.OpenAt(track, LaneKind::kFrames, time)) {
    if (trace.lengths[frame] < least_length) continue;
    const Bytes name = trace.names[trace.name_ids[frame]];
    stack.push_back(Abridged(name.substr(name.starts_with('$') ? 1 : 0)));
  }
  return stack;
}

std::vector<std::string> TraceAnalysis::StackOf(uint32_t span) const {
  const uint32_t call = roles.IsOnDevice(span) ? launches.CallOf(span) : kNone;
  if (call != kNone && trace.Detail(trace.detail_ids[span], SpanDetail::kStack).empty())
    span = call;
  const uint32_t track = trace.track_ids[span];
  // In the files of 2021 each operator has a stack, and the calls inside it have none.
  uint32_t details = trace.detail_ids[span];
  for (const uint32_t outer : layout.OpenAt(track, LaneKind::kOps, trace.starts[span])) {
    if (!trace.Detail(details, SpanDetail::kStack).empty()) break;
    if (trace.lengths[outer] >= trace.lengths[span]) details = trace.detail_ids[outer];
  }
  return StackAt(track, trace.starts[span], details);
}

const TraceAnalysis& AnalysisOf(const Scope& scope) {
  std::optional<TraceAnalysis>& kept = scope.Cached<TraceAnalysis>();
  return kept ? *kept : kept.emplace(scope.trace());
}

std::string SourceLineOf(const std::vector<std::string>& stack) {
  for (const std::string& frame : stack) {
    if (IsUsersFrame(frame)) return frame;
  }
  for (const std::string& frame : stack) {
    if (frame.find(".py") != std::string::npos) return frame;
  }
  return {};
}

}  // namespace loupe
