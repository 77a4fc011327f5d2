#include "features/memory/lanes.h"

#include <algorithm>
#include <functional>
#include <numeric>
#include <queue>
#include <utility>

namespace loupe {
namespace {

constexpr double kLeastColumns = 3;

int64_t DurationOf(const StepOp& op) { return std::max(op.end_us, op.start_us) - op.start_us; }

std::vector<uint32_t> OpsSortedBy(const TimedStep& step, int64_t (*key)(const StepOp&)) {
  std::vector<uint32_t> ops(step.ops.size());
  std::iota(ops.begin(), ops.end(), 0);
  std::ranges::stable_sort(ops, {}, [&](uint32_t id) { return key(step.ops[id]); });
  return ops;
}

}  // namespace

Lanes LanesOf(const TimedStep& step) {
  Lanes lanes{OpsSortedBy(step, [](const StepOp& op) { return op.start_us; }),
              std::vector<uint32_t>(step.ops.size()), std::vector<uint32_t>(step.devices.size())};
  using Heap = std::priority_queue<std::pair<int64_t, uint32_t>,
                                   std::vector<std::pair<int64_t, uint32_t>>, std::greater<>>;
  std::vector<Heap> busy(step.devices.size());  // (end, row)
  std::vector<Heap> free(step.devices.size());  // (0, row)
  for (const uint32_t id : lanes.by_start) {
    const StepOp& op = step.ops[id];
    Heap& taken = busy[op.device];
    Heap& open = free[op.device];
    for (; !taken.empty() && taken.top().first <= op.start_us; taken.pop()) {
      open.emplace(0, taken.top().second);
    }
    if (open.empty()) open.emplace(0, lanes.rows[op.device]++);
    lanes.row[id] = open.top().second;
    open.pop();
    taken.emplace(op.end_us, lanes.row[id]);
  }
  return lanes;
}

std::vector<LaneSpan> SpansIn(const TimedStep& step, const Lanes& lanes, const LaneWindow& window) {
  const double least_us = kLeastColumns * (window.to_us - window.from_us) / window.columns;
  std::vector<LaneSpan> spans;
  std::vector<size_t> last(window.rows, SIZE_MAX);  // By row, among the spans.
  for (const uint32_t id : lanes.by_start) {
    const StepOp& op = step.ops[id];
    const auto from_us = static_cast<double>(op.start_us);
    const double to_us = from_us + static_cast<double>(DurationOf(op));
    if (op.device != window.device || to_us < window.from_us || from_us > window.to_us) continue;
    const uint32_t row = std::min(lanes.row[id], window.rows - 1);
    LaneSpan* before = last[row] < spans.size() ? &spans[last[row]] : nullptr;
    const bool joins =
        before != nullptr && (from_us < before->to_us || to_us - before->from_us < least_us);
    if (!joins) {
      last[row] = spans.size();
      spans.push_back({row, from_us, to_us, 1, ReportOf(op)});
      continue;
    }
    before->to_us = std::max(before->to_us, to_us);
    ++before->ops;
    if (DurationOf(op) > before->longest.duration_us) before->longest = ReportOf(op);
  }
  return spans;
}

std::vector<OpReport> SlowestOps(const TimedStep& step, size_t count) {
  std::vector<OpReport> slowest;
  for (const uint32_t id : OpsSortedBy(step, [](const StepOp& op) { return -DurationOf(op); })) {
    if (slowest.size() == count || DurationOf(step.ops[id]) == 0) break;
    slowest.push_back(ReportOf(step.ops[id]));
  }
  return slowest;
}

}  // namespace loupe
