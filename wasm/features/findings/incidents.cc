#include "features/findings/incidents.h"

#include <algorithm>
#include <cmath>
#include <tuple>
#include <utility>

#include "features/findings/spikes.h"
#include "model/series/lines.h"
#include "model/series/tag_meaning.h"

namespace loupe {
namespace {

constexpr uint32_t kRowsAround = 150;
constexpr double kRunawayFactor = 1000;

ChartSpot SpotAtStep(const Metric& metric, int64_t step) {
  const auto x = static_cast<double>(step);
  return {metric.part.name, metric.series.tag(), metric.name, "", x, x};
}

ChartSpot SpotAt(const Metric& metric, const ScalarLine& line, uint32_t row) {
  const ShownPoints& shown = line.points;
  const auto x_at = [&](uint32_t at) {
    return static_cast<double>(line.order == LineOrder::kSteps ? metric.series.step(shown[at])
                                                               : at);
  };
  ChartSpot spot = SpotAtStep(metric, metric.series.step(shown[row]));
  spot.line = line.name;
  spot.x = x_at(row);
  if (shown.size() > 4 * kRowsAround) {
    spot.around = {x_at(row - std::min(row, kRowsAround)),
                   x_at(row + std::min(shown.size() - 1 - row, kRowsAround))};
  }
  return spot;
}

// Two points count at each end, so that neither a spike nor a start near zero decides.
std::optional<Runaway> FindRunaway(const Metric& metric, const ScalarLine& line) {
  const uint32_t rows = line.points.size();
  if (rows < 4) return std::nullopt;
  const auto at = [&](uint32_t row) { return metric.series.number(line.points[row]); };
  const double bar = kRunawayFactor * std::max({1.0, std::abs(at(0)), std::abs(at(1))});
  if (at(rows - 2) < bar || at(rows - 1) < bar) return std::nullopt;
  uint32_t rise = rows - 2;
  while (at(rise) > std::max(at(0), at(1))) --rise;
  return Runaway{SpotAt(metric, line, rise), SpotAt(metric, line, rows - 1), at(0), at(rows - 1)};
}

// Adds a line's values that are not finite. Returns the row of the first, or the count of rows.
uint32_t AddBrokenRows(const Metric& metric, const ScalarLine& line, Breakdown& breakdown) {
  const ShownPoints& shown = line.points;
  const bool is_first = breakdown.count == 0;
  uint32_t first_bad = shown.size();
  std::optional<double> first_nan_step;
  for (uint32_t row = 0; row < shown.size(); ++row) {
    const double value = metric.series.number(shown[row]);
    if (std::isfinite(value)) continue;
    ++breakdown.count;
    first_bad = std::min(first_bad, row);
    if (std::isnan(value) && !first_nan_step) {
      first_nan_step = static_cast<double>(metric.series.step(shown[row]));
    }
  }
  breakdown.points += shown.size();
  if (first_bad == shown.size()) return first_bad;
  if (ChartSpot spot = SpotAt(metric, line, first_bad); is_first || spot.x < breakdown.first.x) {
    breakdown.first = std::move(spot);
    breakdown.value = metric.series.number(shown[first_bad]);
    breakdown.first_nan_step = first_nan_step;
  }
  return first_bad;
}

// Where steps go back, the values may be of something else, such as validation under the same key.
bool FollowsChangeOfCounter(const Series& series, const ShownPoints& shown, uint32_t row) {
  const double level = series.number(shown[row]) / 2;
  for (; row > 0 && series.number(shown[row]) > level; --row) {
    if (series.step(shown[row]) < series.step(shown[row - 1])) return true;
  }
  return false;
}

// A tag gets one incident of each kind: that of its earliest or worst line.
void JudgeValues(const Metric& metric, bool purge, Incidents& incidents) {
  const Series& series = metric.series;
  const TagMeaning meaning = MeaningOf(series.tag());
  Breakdown breakdown{
      .ends_finite = true, .is_loss = meaning.is_loss, .is_routine = !meaning.should_not_leap};
  std::optional<Runaway> runaway;
  std::optional<SpikeReport> spike;
  for (const ScalarLine& line : LinesOf(series, purge)) {
    const uint32_t rows = line.points.size();
    const uint32_t first_bad = AddBrokenRows(metric, line, breakdown);
    const bool ends_finite = !line.last || std::isfinite(series.number(*line.last));
    breakdown.ends_finite &= ends_finite;
    if (!meaning.should_not_leap) continue;
    std::optional<Runaway> own_runaway =
        first_bad == rows && meaning.is_loss ? FindRunaway(metric, line) : std::nullopt;
    if (own_runaway) {
      if (!runaway || own_runaway->last > runaway->last) runaway = std::move(own_runaway);
      continue;
    }
    const std::optional<Spikes> spikes =
        FindSpikes(series, line.points, ends_finite ? rows : first_bad);
    // The climb that ends in a breakdown has been told already.
    if (!spikes || (!spikes->comes_back && !ends_finite)) continue;
    if (line.order == LineOrder::kStepsGoBack &&
        FollowsChangeOfCounter(series, line.points, spikes->row))
      continue;
    const double peak = series.number(line.points[spikes->row]);
    if (spike && spike->value >= peak) continue;
    spike = {SpotAt(metric, line, spikes->row), peak, spikes->before, spikes->comes_back,
             spikes->count};
  }
  if (breakdown.count > 0) incidents.breakdowns.push_back(std::move(breakdown));
  if (runaway) incidents.runaways.push_back(std::move(*runaway));
  if (spike) incidents.spikes.push_back(std::move(*spike));
}

// `restarts` are by attempt. A point belongs to the first restart after it that went back as far.
void BlameSuperseded(const Metric& metric, std::vector<std::optional<Restart>>& restarts) {
  const Series& series = metric.series;
  for (const JudgedStretch& stretch : series.Course()) {
    for (uint32_t point = stretch.begin; stretch.superseded_from && point < stretch.end; ++point) {
      if (!stretch.Supersedes(series.step(point)) || std::isfinite(series.number(point))) continue;
      ChartSpot spot = SpotAtStep(metric, series.step(point));
      const auto later =
          std::span(restarts).subspan(std::min<size_t>(stretch.attempt + 1, restarts.size()));
      const auto restart =
          std::ranges::find_if(later, [&spot](const std::optional<Restart>& other) {
            return other && other->resumed.step <= spot.step;
          });
      if (restart != later.end() && (!(*restart)->broke || spot.step < (*restart)->broke->step)) {
        (*restart)->broke = std::move(spot);
        (*restart)->broken_value = series.number(point);
      }
      break;
    }
  }
}

std::vector<Restart> RestartsOf(const Training& training, const std::vector<Metric>& metrics) {
  if (training.lead_series == kNone) return {};
  const TrainingPart& part = training.parts[training.lead_part];
  const Metric lead{part.metric_names[training.lead_series], part,
                    part.run->series[training.lead_series]};
  std::vector<std::optional<Restart>> by_attempt;
  for (const Attempt& attempt : training.attempts) {
    std::optional<Restart>& restart = by_attempt.emplace_back();
    if (!attempt.restart_step) continue;
    restart = Restart{SpotAtStep(lead, *attempt.restart_step)};
    if (attempt.reached_before)
      restart->reached_step = static_cast<double>(*attempt.reached_before);
  }
  for (const Metric& metric : metrics) {
    if (by_attempt.size() > 1 && MeaningOf(metric.series.tag()).should_not_leap)
      BlameSuperseded(metric, by_attempt);
  }
  std::vector<Restart> restarts;
  for (std::optional<Restart>& restart : by_attempt) {
    if (restart) restarts.push_back(std::move(*restart));
  }
  return restarts;
}

// Sorts `items`, keeps the first few, and returns how many there were.
template <typename T, typename Key>
uint32_t Shorten(std::vector<T>& items, uint32_t most, Key key_of) {
  const auto count = static_cast<uint32_t>(items.size());
  std::ranges::stable_sort(items, {}, key_of);
  items.resize(std::min(count, most));
  return count;
}

}  // namespace

Incidents FindIncidents(const Training& training, bool purge, uint32_t most_listed) {
  Incidents incidents;
  const std::vector<Metric> metrics = MetricsOf(training);
  for (const Metric& metric : metrics) JudgeValues(metric, purge, incidents);
  incidents.restarts = RestartsOf(training, metrics);

  // The earliest sign leads. The first loss that never recovers comes next, to be among the few.
  std::vector<Breakdown>& breakdowns = incidents.breakdowns;
  Shorten(breakdowns, UINT32_MAX, [](const Breakdown& b) {
    return std::tuple(b.is_routine, b.is_routine && b.count == b.points, b.first.step, !b.is_loss);
  });
  const auto fatal = std::ranges::find_if(
      breakdowns, [](const Breakdown& b) { return b.is_loss && !b.ends_finite; });
  if (fatal != breakdowns.end() && fatal != breakdowns.begin()) {
    std::rotate(breakdowns.begin() + 1, fatal, fatal + 1);
  }
  const auto as_they_are = [](const auto& /*item*/) { return 0; };
  incidents.broken_tags = Shorten(breakdowns, most_listed, as_they_are);
  incidents.runaway_tags =
      Shorten(incidents.runaways, most_listed, [](const Runaway& r) { return -r.last; });
  incidents.spiking_tags = Shorten(incidents.spikes, most_listed, [](const SpikeReport& s) {
    return std::pair(!MeaningOf(s.peak.tag).is_loss, s.peak.step);
  });
  incidents.restart_count = Shorten(incidents.restarts, most_listed, as_they_are);
  return incidents;
}

}  // namespace loupe
