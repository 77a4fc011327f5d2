#include "features/data_flow/history.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "base/envelope.h"

namespace loupe {
namespace {

constexpr std::array kFigures = {&History::bad,      &History::nan,      &History::pos_inf,
                                 &History::neg_inf,  &History::negative, &History::zero,
                                 &History::positive, &History::min,      &History::max};
using Figures = std::array<double, kFigures.size()>;

Figures FiguresOf(const Health& health) {
  const Census& census = health.census;
  const auto from = [&health](HealthLevel level, auto figure) {
    return health.level >= level ? static_cast<double>(figure) : NAN;
  };
  const bool has_range = census.finite() > 0;
  return {from(HealthLevel::kFlag, health.faults != 0),
          from(HealthLevel::kCounts, census.nan),
          from(HealthLevel::kCounts, census.pos_inf),
          from(HealthLevel::kCounts, census.neg_inf),
          from(HealthLevel::kSigns, census.negative),
          from(HealthLevel::kSigns, census.zero),
          from(HealthLevel::kSigns, census.positive),
          from(HealthLevel::kRange, has_range ? census.min : NAN),
          from(HealthLevel::kRange, has_range ? census.max : NAN)};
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
  std::vector<Figures> figures;
  std::vector<uint32_t> kept;
  for (uint32_t begin = first; begin <= last; begin += per_pixel) {
    const uint32_t count = std::min(per_pixel, last - begin + 1);
    figures.clear();
    for (uint32_t i = 0; i < count; ++i) {
      figures.push_back(
          FiguresOf(HealthOf(flow.dump(), {value.list, records[begin + i], value.position})));
    }
    kept.clear();
    for (size_t figure = 0; figure < kFigures.size(); ++figure) {
      Envelope envelope;
      for (uint32_t i = 0; i < count; ++i) envelope.Add(i, figures[i][figure]);
      envelope.AppendRows(kept);
    }
    SortRows(kept);
    for (const uint32_t i : kept) {
      history.times.push_back(begin + i);
      history.records.push_back(records[begin + i]);
      for (size_t figure = 0; figure < kFigures.size(); ++figure) {
        (history.*kFigures[figure]).push_back(figures[i][figure]);
      }
    }
  }
  return history;
}

}  // namespace loupe
