#include <algorithm>
#include <cmath>
#include <tuple>
#include <utility>

#include "features/findings/incidents.h"
#include "features/findings/spikes.h"
#include "model/series/kept_points.h"
#include "model/series/tag_meaning.h"

namespace loupe {
namespace {

constexpr size_t kMostListed = 4;
constexpr uint32_t kRowsAround = 150;
constexpr double kRunawayFactor = 1000;

// Keeps `listed` in order, and short.
template <typename T, typename Key>
void List(std::vector<T>& listed, T item, Key key_of) {
  const auto later = [&, key = key_of(item)](const T& other) { return key < key_of(other); };
  const auto place = std::ranges::find_if(listed, later);
  listed.insert(place, std::move(item));
  if (listed.size() > kMostListed) listed.pop_back();
}

ChartSpot SpotAt(const Series& series, const ShownPoints& shown, uint32_t row) {
  const auto step_at = [&](uint32_t at) { return static_cast<double>(series.step(shown[at])); };
  ChartSpot spot{series.tag(), step_at(row)};
  if (shown.size() > 4 * kRowsAround) {
    spot.around = {step_at(row - std::min(row, kRowsAround)),
                   step_at(row + std::min(shown.size() - 1 - row, kRowsAround))};
  }
  return spot;
}

// Two points count at each end, so that neither a spike nor a start near zero decides.
std::optional<Runaway> FindRunaway(const Series& series, const ShownPoints& shown) {
  const uint32_t rows = shown.size();
  if (rows < 4) return std::nullopt;
  const auto at = [&](uint32_t row) { return series.number(shown[row]); };
  const double bar = kRunawayFactor * std::max({1.0, std::abs(at(0)), std::abs(at(1))});
  if (at(rows - 2) < bar || at(rows - 1) < bar) return std::nullopt;
  return Runaway{
      {series.tag(), static_cast<double>(series.step(shown[rows - 1]))}, at(0), at(rows - 1)};
}

void JudgeValues(const Series& series, bool purge, Incidents& incidents) {
  const ShownPoints shown(series, purge, ShownPoints::Of::kNumbers);
  Breakdown breakdown{.points = shown.size()};
  uint32_t first_bad = 0;
  for (uint32_t row = 0; row < shown.size(); ++row) {
    const double value = series.number(shown[row]);
    if (std::isfinite(value)) continue;
    if (breakdown.count++ == 0) first_bad = row;
    if (std::isnan(value) && !breakdown.first_nan_step)
      breakdown.first_nan_step = static_cast<double>(series.step(shown[row]));
  }
  uint32_t sound_rows = shown.size();
  const bool is_finite = breakdown.count == 0;
  if (!is_finite) {
    breakdown.first = SpotAt(series, shown, first_bad);
    breakdown.value = series.number(shown[first_bad]);
    breakdown.ends_finite = std::isfinite(series.number(shown[shown.size() - 1]));
    if (!breakdown.ends_finite) sound_rows = first_bad;
    ++incidents.broken_tags;
    List(incidents.breakdowns, std::move(breakdown), [](const Breakdown& b) {
      return std::tuple(b.ends_finite, b.count == b.points, b.first.step,
                        !MeaningOf(b.first.tag).is_loss);
    });
  }
  if (!MeaningOf(series.tag()).should_not_leap) return;
  if (is_finite && MeaningOf(series.tag()).is_loss) {
    if (std::optional<Runaway> runaway = FindRunaway(series, shown)) {
      ++incidents.runaway_tags;
      List(incidents.runaways, std::move(*runaway), [](const Runaway& r) { return -r.last; });
      return;
    }
  }
  const std::optional<Spikes> spikes = FindSpikes(series, shown, sound_rows);
  // The climb that ends in a breakdown has been told already.
  if (spikes && (spikes->comes_back || sound_rows == shown.size())) {
    ++incidents.spiking_tags;
    List(incidents.spikes,
         {SpotAt(series, shown, spikes->row), series.number(shown[spikes->row]), spikes->before,
          spikes->comes_back, spikes->count},
         [](const SpikeReport& s) {
           return std::pair(!MeaningOf(s.peak.tag).is_loss, s.peak.step);
         });
  }
}

// A restart shows as steps that go back. One point out of order is only a late write.
void FindRestarts(const Series& series, Incidents& incidents) {
  if (series.is_plain()) return;
  for (uint32_t point = 1; point < series.size(); ++point) {
    const int64_t reached = series.step(point - 1);
    if (series.step(point) >= reached) continue;
    if (point + 1 < series.size() && series.step(point + 1) > reached) continue;
    if (incidents.restart_count++ >= kMostListed) continue;
    incidents.restarts.push_back({{series.tag(), static_cast<double>(series.step(point))},
                                  static_cast<double>(reached),
                                  std::isfinite(series.number(point - 1))});
  }
}

}  // namespace

Incidents FindIncidents(const Run& run, bool purge) {
  Incidents incidents;
  const Series* most_logged = nullptr;  // The tag that was logged most often sees every restart.
  const auto merit = [](const Series& s) {
    return std::pair(s.size(), MeaningOf(s.tag()).is_loss);
  };
  for (uint32_t id = 0; id < run.series.size(); ++id) {
    const Series& series = run.series[id];
    if (series.size() == 0 || !series.metadata || !series.metadata->is_scalar()) continue;
    JudgeValues(series, purge, incidents);
    if (most_logged == nullptr || merit(series) > merit(*most_logged)) most_logged = &series;
  }
  if (most_logged != nullptr) FindRestarts(*most_logged, incidents);
  return incidents;
}

}  // namespace loupe
