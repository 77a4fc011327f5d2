#include "features/data_flow/history.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "base/envelope.h"

namespace loupe {
namespace {

constexpr std::array kStats = {&History::bad,      &History::nan,      &History::pos_inf,
                               &History::neg_inf,  &History::negative, &History::zero,
                               &History::positive, &History::min,      &History::max};
using Stats = std::array<double, kStats.size()>;

Stats StatsOf(const Health& health) {
  const ValueCounts& counts = health.counts;
  const auto from = [&health](HealthLevel level, auto stat) {
    return health.level >= level ? static_cast<double>(stat) : NAN;
  };
  return {from(HealthLevel::kFlag, health.faults != 0), from(HealthLevel::kCounts, counts.nan),
          from(HealthLevel::kCounts, counts.pos_inf),   from(HealthLevel::kCounts, counts.neg_inf),
          from(HealthLevel::kSigns, counts.negative),   from(HealthLevel::kSigns, counts.zero),
          from(HealthLevel::kSigns, counts.positive),   health.has_range() ? counts.min : NAN,
          health.has_range() ? counts.max : NAN};
}

}  // namespace

History HistoryOf(const DataFlow& flow, Value value, uint32_t first, uint32_t last,
                  uint32_t pixels) {
  const std::vector<uint32_t> records = flow.RecordsOfSite(value);
  History history{static_cast<uint32_t>(records.size()),
                  static_cast<uint32_t>(std::find(records.begin(), records.end(), value.index) -
                                        records.begin())};
  last = std::min(last, history.count - 1);
  const uint32_t per_pixel = (last - std::min(first, last)) / std::max(pixels, 1U) + 1;
  std::vector<Stats> stats;
  std::vector<uint32_t> kept;
  Faults seen = 0;
  for (uint32_t begin = first; begin <= last; begin += per_pixel) {
    const uint32_t count = std::min(per_pixel, last - begin + 1);
    stats.clear();
    for (uint32_t i = 0; i < count; ++i) {
      stats.push_back(
          StatsOf(HealthOf(flow.dump(), {value.list, records[begin + i], value.position})));
    }
    kept.clear();
    for (size_t stat = 0; stat < kStats.size(); ++stat) {
      Envelope envelope;
      for (uint32_t i = 0; i < count; ++i) envelope.Add(i, stats[i][stat]);
      envelope.AppendRows(kept);
    }
    // The first NaN may be one of few, and no extreme.
    for (uint32_t i = 0; i < count; ++i) {
      const Faults faults = FaultsOf(flow.dump(), {value.list, records[begin + i], value.position});
      if ((faults & ~seen) != 0) kept.push_back(i);
      seen |= faults;
    }
    SortRows(kept);
    for (const uint32_t i : kept) {
      history.times.push_back(begin + i);
      history.records.push_back(records[begin + i]);
      const uint32_t step =
          value.is_trace() ? kNone : flow.dump().executions[records[begin + i]].step;
      history.steps.push_back(step == kNone ? NAN : static_cast<double>(step));
      for (size_t stat = 0; stat < kStats.size(); ++stat) {
        (history.*kStats[stat]).push_back(stats[i][stat]);
      }
    }
  }
  return history;
}

}  // namespace loupe
