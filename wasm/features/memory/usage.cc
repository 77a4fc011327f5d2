#include "features/memory/usage.h"

#include <algorithm>
#include <utility>

namespace loupe {
namespace {

int64_t BytesOf(const StepTensor& tensor) { return std::max<int64_t>(tensor.bytes, 0); }

// `changes` are (time, bytes). The sum has room for any number of absurd sizes.
void Sweep(std::vector<std::pair<int64_t, int64_t>>& changes, Usage& usage) {
  std::ranges::sort(changes);
  __int128 total = 0;
  for (size_t i = 0; i < changes.size(); ++i) {
    const int64_t time_us = changes[i].first;
    total += changes[i].second;
    if (i + 1 < changes.size() && changes[i + 1].first == time_us) continue;
    const int64_t bytes = total > INT64_MAX ? INT64_MAX : static_cast<int64_t>(total);
    usage.levels.push_back({time_us, bytes});
    if (bytes <= usage.peak_bytes) continue;
    usage.peak_bytes = bytes;
    usage.peak_us = time_us;
  }
}

void AddBounds(const TimedStep& step, std::vector<Usage>& usage) {
  std::vector<int64_t> op_bytes(step.ops.size());
  const auto add = [&](const StepTensor& tensor, uint32_t op) {
    if (tensor.device != step.ops[op].device) return;
    op_bytes[op] = SaturatingAdd(op_bytes[op], BytesOf(tensor));
    int64_t& best = usage[tensor.device].best_case_bytes;
    best = std::max(best, op_bytes[op]);
  };
  for (const StepTensor& tensor : step.tensors) {
    add(tensor, tensor.producer);
    int64_t& worst = usage[tensor.device].worst_case_bytes;
    worst = SaturatingAdd(worst, BytesOf(tensor));
  }
  std::vector<uint32_t> last_user(step.tensors.size(), UINT32_MAX);
  for (const auto [tensor, op] : step.uses) {
    if (std::exchange(last_user[tensor], op) != op) add(step.tensors[tensor], op);
  }
}

}  // namespace

std::vector<Usage> LevelsOf(const TimedStep& step, const std::vector<bool>& is_counted) {
  std::vector<std::vector<std::pair<int64_t, int64_t>>> changes(step.devices.size());
  for (size_t id = 0; id < step.tensors.size(); ++id) {
    if (!is_counted[id]) continue;
    const StepTensor& tensor = step.tensors[id];
    changes[tensor.device].emplace_back(tensor.birth_us, BytesOf(tensor));
    if (tensor.last_use_us == INT64_MAX) continue;
    changes[tensor.device].emplace_back(tensor.last_use_us + 1, -BytesOf(tensor));
  }
  std::vector<Usage> usage(step.devices.size());
  for (size_t device = 0; device < usage.size(); ++device) Sweep(changes[device], usage[device]);
  return usage;
}

std::vector<Usage> UsageOf(const TimedStep& step) {
  std::vector<Usage> usage = LevelsOf(step, std::vector<bool>(step.tensors.size(), true));
  AddBounds(step, usage);
  return usage;
}

uint32_t WorstDevice(const std::vector<Usage>& usage) {
  return static_cast<uint32_t>(std::ranges::max_element(usage, {}, &Usage::peak_bytes) -
                               usage.begin());
}

Float64Array HighestLevels(const Usage& usage, double from_us, double to_us, uint32_t columns) {
  Float64Array highest(columns);
  auto next = usage.levels.begin();
  const auto is_next_before = [&](double time_us, bool or_at) {
    if (next == usage.levels.end()) return false;
    const auto next_us = static_cast<double>(next->from_us);
    return next_us < time_us || (or_at && next_us == time_us);
  };
  const double column_us = (to_us - from_us) / columns;
  double level = 0;
  for (uint32_t column = 0; column < columns; ++column) {
    for (; is_next_before(from_us + column * column_us, true); ++next) {
      level = static_cast<double>(next->bytes);
    }
    highest[column] = level;
    for (; is_next_before(from_us + (column + 1) * column_us, false); ++next) {
      level = static_cast<double>(next->bytes);
      highest[column] = std::max(highest[column], level);
    }
  }
  return highest;
}

}  // namespace loupe
