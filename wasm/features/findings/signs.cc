#include "features/findings/signs.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "base/text.h"
#include "features/findings/finite_values.h"
#include "features/findings/levels.h"
#include "features/findings/phrases.h"
#include "features/findings/spikes.h"

namespace loupe {
namespace {

constexpr uint32_t kRowsAround = 150;
constexpr double kErrors = 6;  // A change of level must be so many standard errors.
constexpr double kEnormous = 1000;

// A loss that is far up: by a good share of all that it had gained, and of its own size.
bool IsFar(const Rise& rise) {
  const double gain = rise.first - rise.low;
  const double size = rise.size();
  if (rise.low <= 0 || gain < rise.low / 5)
    return size > std::max(gain / 2, 0.3 * std::abs(rise.low));
  const double ratio = rise.end / rise.low;
  return (size > gain / 4 && ratio > 1.3) || (size > gain / 10 && ratio > 2) ||
         (size > gain / 100 && ratio > 20 &&
          std::log(ratio) > 0.4 * std::log(rise.first / rise.low));
}

// The cross-entropy of an even guess among a usual number of classes.
bool IsOfGuessing(double loss) {
  return std::ranges::any_of(std::array{2, 3, 4, 5, 10, 100, 1000}, [loss](int classes) {
    return std::abs(loss / std::log(classes) - 1) < 0.015;
  });
}

class SignSearch {
 public:
  SignSearch(const LineOfMetric& curve, const FiniteValues& finite, double caution,
             std::vector<Sign>& signs)
      : curve_(curve), finite_(finite), values_(finite.values), caution_(caution), signs_(signs) {}

  void InLoss() {
    const CastMetric& member = curve_.member;
    // A loss may be logged as 0 until learning starts.
    skipped_ =
        std::ranges::find_if(values_, [](double value) { return value != 0; }) - values_.begin();
    if (skipped_ == values_.size()) {
      skipped_ = 0;
      Sign& sign = Add(FindingKind::kCollapsed, 0, 0, "is exactly 0 throughout");
      sign.is_zero = sign.is_weak = sign.is_from_start = true;
      sign.sound_step.reset();
      return;
    }
    values_ = values_.subspan(skipped_);
    if (!member.wanders && AddFlatline()) return AddSpikes(signs_.back().began.x);
    const Levels levels(values_);
    std::optional<Rise> rise = RiseOf(levels, member.is_validation ? nullptr : IsFar);
    if (member.is_validation && !member.wanders && rise) AddTurn(*rise);
    if (!rise || !Stays(*rise) || !IsFar(*rise)) rise = LateRiseOf(levels);
    const bool is_enormous =
        rise && rise->end > kEnormous * std::max({std::abs(rise->first), std::abs(rise->low), 1.0});
    if (member.wanders && !is_enormous) return;
    if (rise && IsFar(*rise) && !IsOtherCounter(*rise)) {
      AddRise(*rise);
      signs_.back().is_enormous = is_enormous;
      signs_.back().is_mild = rise->peak < rise->first - (rise->first - rise->low) / 3;
      return AddSpikes(signs_.back().began.x);
    }
    AddSpikes(INFINITY);
  }

  // A gradient that grows is no incident, but it may be the first sign of one.
  void InGradient() {
    if (curve_.member.wanders) return;
    const Levels levels(values_);
    const double usual = levels.MedianOf(0, (2 * levels.size() + 2) / 3);
    const auto count = static_cast<uint32_t>(values_.size());
    const double end = count < 8 ? 0 : std::min(values_[count - 1], values_[count - 2]);
    if (!(usual > 0 && end > 10 * usual)) return AddSpikes(INFINITY);
    uint32_t row = count - 1;
    while (row > 1 && values_[row - 1] > 3 * usual) --row;
    Add(FindingKind::kDiverged, row, row,
        "grows from " + StepAt(row) + " on, from about " + Rounded(usual) + " to " +
            Rounded(values_.back()));
    AddSpikes(signs_.back().began.x);
  }

  void InScore() {
    std::vector<double> negated(values_.size());
    std::ranges::transform(values_, negated.begin(), [](double value) { return -value; });
    const Levels levels(negated);
    const std::optional<Rise> fall = RiseOf(levels);
    if (!fall) return;
    const double first = -levels.MedianOf(0, levels.size() / 50 + 1);
    const double best = -fall->low;
    const double end = -fall->end;
    const double noise =
        kErrors * caution_ * std::min(fall->error, std::max(fall->end_error, fall->error / 2));
    const bool had_learned = best - first > std::max(noise, std::abs(best) / 10);
    // An agent may do worse than chance while it explores.
    if (!had_learned && (curve_.member.wanders || !curve_.member.is_bounded_score)) return;
    const bool has_stayed = values_.size() - fall->arrived_row > values_.size() / 5;
    if (fall->size() < noise || end > first + std::max(best - first, 0.0) / 4 ||
        fall->size() < 0.25 * std::max(std::abs(best), std::abs(end)) ||
        (!has_stayed && fall->size() < 1.5 * fall->habit)) {
      return;
    }
    Add(FindingKind::kCollapsed, fall->began_row, fall->arrived_row,
        "falls from about " + Rounded(best) + " to " + Rounded(end) + ", mostly by " +
            StepAt(fall->arrived_row) + ", and stays there. Its first value was " + Rounded(first));
  }

 private:
  uint32_t RowOf(size_t at) const { return finite_.RowOf(skipped_ + at); }

  std::string StepAt(uint32_t row) const { return StepPhrase(curve_.MomentAt(RowOf(row)).step); }

  Sign& Add(FindingKind kind, uint32_t began_row, uint32_t row, const std::string& predicate) {
    const uint32_t began = RowOf(began_row);
    const Moment after = curve_.MomentAt(RowOf(began_row - std::min(began_row, 1U)));
    signs_.push_back({kind,
                      &curve_.member,
                      {curve_.name() + " " + predicate + ".", curve_.SpotAt(RowOf(row))},
                      curve_.SpotAt(began),
                      after.step,
                      after,
                      curve_.MomentAt(began)});
    return signs_.back();
  }

  // A rise is no news if the curve has come down from its like before, or is still coming down.
  bool Stays(const Rise& rise) const {
    if (rise.size() < kErrors * caution_ * rise.error) return false;
    if (rise.end <= rise.first && values_.size() - rise.began_row < 4) return false;
    // The noise of a loss that has blown up may be as great as the loss.
    if (rise.end > rise.first && rise.size() > 5 * caution_ * std::abs(rise.low) &&
        rise.size() > 3 * rise.habit)
      return true;
    if (rise.size() < 2 * rise.end_error) return false;
    if (rise.end > rise.first + std::abs(rise.first) / 2) return true;
    return rise.size() > 1.5 * rise.habit &&
           (rise.is_flat || 2 * rise.size() > rise.peak - rise.low);
  }

  bool AddFlatline() {
    const std::optional<uint32_t> from = FlatlineOf(values_);
    if (!from) return false;
    const double value = values_.back();
    if (value == 0 && *from <= skipped_) return false;  // It was 0 for longer before that.
    const Levels before(values_.first(*from));
    const double level = before[before.size() - 1];
    // A validation loss stands still once the rate has decayed to nothing.
    const bool is_worse = value > level + std::abs(level) / 5;
    if (value != 0 && !is_worse && (curve_.member.is_validation || values_.size() - *from < 10))
      return false;
    Sign& sign = Add(FindingKind::kCollapsed, *from, *from,
                     "is exactly " + Rounded(value) + " from " + StepAt(*from) +
                         " on, where it was about " + Rounded(level));
    sign.is_zero = value == 0;
    sign.is_weak = values_.size() - *from < 3;
    return true;
  }

  void AddRise(const Rise& rise) {
    const double gain = rise.first - rise.low;
    const bool had_learned = gain > std::abs(rise.first) / 5;
    const bool is_at_start =
        rise.end > rise.first - gain / 3 && rise.end < rise.first + std::abs(rise.first) / 8;
    // A model that answers the same to every input has a loss that hardly moves. Its first point
    // may have been logged after some learning.
    const bool is_dead =
        rise.end > rise.first && rise.end < 2 * rise.first && rise.end_error < rise.error;
    const std::string change = "from about " + Rounded(rise.low) + " to " + Rounded(rise.end);
    if (had_learned && rise.is_flat && (is_at_start || is_dead || IsOfGuessing(rise.end))) {
      Add(FindingKind::kCollapsed, rise.began_row, rise.arrived_row,
          "climbs back " + change + " by " + StepAt(rise.arrived_row) +
              ", and rests there. Its first value was " + Rounded(rise.first));
    } else {
      // The level at the end is a median, which lags behind a curve that is still shooting up.
      const double peak = std::ranges::max(values_.subspan(rise.began_row));
      std::string course = change;
      if (rise.peak > 3 * std::abs(rise.end)) {
        course = peak == values_.back() ? "from about " + Rounded(rise.low) + " to " + Rounded(peak)
                                        : change + ", after a peak of " + Rounded(peak);
      }
      Add(FindingKind::kDiverged, rise.began_row, rise.began_row,
          "rises from " + StepAt(rise.began_row) + " on, " + course);
    }
  }

  void AddTurn(const Rise& rise) {
    const bool had_fallen = rise.first - rise.low > rise.error * 2 || rise.low_row < 2;
    if (!had_fallen || rise.size() < kErrors * caution_ * rise.error ||
        rise.size() < 1.5 * rise.habit || values_.size() - rise.low_row < 4 ||
        rise.size() < (rise.first - rise.low) / 50) {
      return;
    }
    const uint32_t row = std::min_element(values_.begin(), values_.end()) - values_.begin();
    Sign& sign = Add(FindingKind::kOverfitting, row, row,
                     "is lowest, " + Rounded(values_[row]) + ", at " + StepAt(row) +
                         ", and ends at " + Rounded(values_.back()));
    sign.after = sign.from;
    sign.sound_step = sign.began.step;
  }

  // Where steps go back, the values may be of something else, such as validation under the same
  // key.
  bool FollowsChangeOfCounter(const Spike& spike) const {
    const auto step = [this](uint32_t row) { return curve_.MomentAt(RowOf(row)).step; };
    return step(spike.begin_row) < step(spike.begin_row - 1);
  }

  bool IsOtherCounter(const Rise& rise) const {
    if (curve_.line.order != LineOrder::kStepsGoBack) return false;
    const auto earlier = values_.subspan(rise.began_row / 4, rise.began_row - rise.began_row / 4);
    return std::ranges::count_if(
               earlier, [&](double value) { return value > rise.end - rise.size() / 4; }) > 3;
  }

  // Those that begin before `x`, where something worse does.
  void AddSpikes(double x) {
    for (const Spike& spike : FindSpikes(values_, caution_)) {
      const bool comes_back = spike.end_row < values_.size();
      if (curve_.SpotAt(RowOf(spike.peak_row)).x >= x || FollowsChangeOfCounter(spike)) continue;
      // A level that has changed for long is no spike. The end of a log may cut a real one short.
      if (!comes_back &&
          values_.size() - spike.begin_row > std::max<size_t>(3, values_.size() / 10))
        continue;
      const double peak = values_[spike.peak_row];
      const std::string sequel = comes_back            ? ", and is back by " + StepAt(spike.end_row)
                                 : finite_.ends_finite ? ", and is not back when the log ends"
                                                       : "";
      Sign& sign = Add(FindingKind::kSpike, spike.begin_row, spike.peak_row,
                       "leaps to " + Rounded(peak) + " at " + StepAt(spike.peak_row) +
                           ", from about " + Rounded(spike.before) + sequel);
      const uint32_t end = comes_back ? RowOf(spike.end_row) : curve_.line.points.size() - 1;
      sign.until = curve_.MomentAt(end);
      sign.is_mild = peak < values_[0];
    }
  }

  const LineOfMetric& curve_;
  const FiniteValues& finite_;
  std::span<const double> values_;
  size_t skipped_ = 0;  // Of the finite values, before `values_`.
  double caution_;
  std::vector<Sign>& signs_;
};

// A curve that breaks now and then, and later for good, has a sign of each.
void AddNonFinite(const LineOfMetric& curve, const FiniteValues& finite, std::vector<Sign>& signs) {
  const uint32_t rows = curve.line.points.size();
  const auto add = [&](uint32_t row, const std::string& predicate) -> Sign& {
    const Moment after = curve.MomentAt(row - std::min(row, 1U));
    const ChartSpot spot = curve.SpotAt(row);
    signs.push_back({FindingKind::kNonFinite,
                     &curve.member,
                     {curve.name() + " is " + Rounded(curve.value(row)) + predicate + ".", spot},
                     spot,
                     row > 0 ? std::optional(after.step) : std::nullopt,
                     after,
                     curve.MomentAt(row)});
    signs.back().is_from_start = row == 0;
    return signs.back();
  };
  const auto step = [&](uint32_t row) { return StepPhrase(curve.MomentAt(row).step); };
  const uint32_t lasting = finite.values.empty() ? 0 : finite.RowOf(finite.values.size() - 1) + 1;
  if (const auto passing = static_cast<uint32_t>(lasting - finite.values.size()); passing > 0) {
    const uint32_t first = finite.gaps[0];
    const uint32_t last = finite.gaps[passing - 1] + passing - 1;
    add(first,
        " at " + step(first) +
            (passing == 1 ? ""
                          : ", with " + Counted(passing, "point") + " in all that are not finite") +
            ", and recovers")
        .until = curve.MomentAt(last + 1);
  }
  if (lasting == rows) return;
  if (lasting == 0) return void(add(0, " at " + step(0) + ", and is never finite"));
  uint32_t first_nan = lasting;
  while (first_nan < rows && !std::isnan(curve.value(first_nan))) ++first_nan;
  const std::string turns =
      first_nan > lasting && first_nan < rows ? " and NaN at " + step(first_nan) : "";
  add(lasting, " at " + step(lasting) + turns +
                   (lasting + 1 == rows ? ", its last point" : ", and does not recover"));
}

}  // namespace

Moment LineOfMetric::MomentAt(uint32_t row) const {
  const Series& series = member.metric.series;
  return {series.wall_time(line.points[row]), static_cast<double>(series.step(line.points[row]))};
}

ChartSpot LineOfMetric::SpotAt(uint32_t row) const {
  const auto x_at = [this](uint32_t at) {
    return line.order == LineOrder::kSteps ? MomentAt(at).step : at;
  };
  const Metric& metric = member.metric;
  ChartSpot spot{metric.part.name, metric.series.tag(), metric.name,
                 line.name,        MomentAt(row).step,  x_at(row)};
  if (const uint32_t rows = line.points.size(); rows > 4 * kRowsAround) {
    spot.around = {x_at(row - std::min(row, kRowsAround)),
                   x_at(row + std::min(rows - 1 - row, kRowsAround))};
  }
  return spot;
}

std::string LineOfMetric::name() const {
  return line.name.empty() ? member.metric.name : member.metric.name + " of " + line.name;
}

void AddSigns(const LineOfMetric& curve, double caution, std::vector<Sign>& signs) {
  const Series& series = curve.member.metric.series;
  const MetricRole role = curve.member.role;
  const bool is_judged =
      role == MetricRole::kLoss || role == MetricRole::kGradient || role == MetricRole::kScore;
  if (curve.line.points.size() == 0 || (!is_judged && AreAllFinite(series, curve.line.points)))
    return;
  const FiniteValues finite(series, curve.line.points);
  const size_t first = signs.size();
  AddNonFinite(curve, finite, signs);
  SignSearch search(curve, finite, caution, signs);
  if (!finite.values.empty()) {
    if (role == MetricRole::kLoss) search.InLoss();
    if (role == MetricRole::kGradient) search.InGradient();
    if (role == MetricRole::kScore) search.InScore();
  }
  // Steps that go back say nothing of which checkpoint came earlier.
  for (size_t i = first; i < signs.size() && curve.line.order != LineOrder::kSteps; ++i)
    signs[i].sound_step.reset();
}

}  // namespace loupe
