#include "model/series/series.h"

#include <algorithm>
#include <cmath>

namespace loupe {
namespace {

// Several integers round to one double, so every point at either end is looked at.
std::optional<IntegerDigits> DigitsOfEnds(const Series& series, bool purge, double min,
                                          double max) {
  IntegerRange integers;
  for (uint32_t point = 0; point < series.size(); ++point) {
    const double number = series.number(point);
    if (std::abs(number) < 0x1p53 || (number != min && number != max)) continue;
    if (purge && series.IsPurged(point)) continue;
    const std::optional<WideInteger> integer = series.ExactInteger(point);
    if (!integer) return std::nullopt;
    integers.Add(*integer);
  }
  return integers.Digits();
}

}  // namespace

void Series::AppendStored(int64_t step, double wall_time, const StoredValue& value, double number) {
  AppendScalar(step, wall_time, DType::kInvalid, number);
  stored_.Append(value);
  if (!value.is_number) is_all_numbers_ = false;
}

void Series::BeginForm(DType dtype) {
  forms_.push_back({size(), stored_.size(), dtype});
  last_dtype_ = dtype;
}

void Series::Purge(int64_t step) {
  if (is_ordered_ && step > last_step_) return;
  while (!purges_.empty() && purges_.back().step >= step) purges_.pop_back();
  if (purges_.empty() || purges_.back().points < size()) purges_.push_back({size(), step});
}

bool Series::IsPurged(uint32_t point) const {
  const auto mark = std::partition_point(purges_.begin(), purges_.end(),
                                         [point](const PurgeMark& m) { return m.points <= point; });
  return mark != purges_.end() && steps_[point] >= mark->step;
}

uint32_t Series::SampleSize() const {
  if (!sample_sizes_ || !metadata) return size();
  const auto entry = sample_sizes_->find(metadata->plugin);
  if (entry == sample_sizes_->end() || entry->second == 0) return size();
  return std::min(entry->second, size());
}

bool Series::IsNumber(uint32_t point) const {
  const StoredValue* stored = is_all_numbers_ ? nullptr : Stored(point);
  return stored == nullptr || stored->is_number;
}

std::optional<WideInteger> Series::ExactInteger(uint32_t point) const {
  const StoredValue* stored = std::abs(number(point)) < 0x1p53 ? nullptr : Stored(point);
  if (stored == nullptr || stored->rounding_error == StoredValue::kNoInteger) return std::nullopt;
  return ToWideInteger(number(point)) + stored->rounding_error;
}

const StoredValue* Series::Stored(uint32_t point) const {
  const Form& form = FormOf(point);
  if (form.dtype != DType::kInvalid) return nullptr;
  return &stored_[form.first_stored + (point - form.first_point)];
}

const Series::Form& Series::FormOf(uint32_t point) const {
  return *std::prev(std::partition_point(
      forms_.begin(), forms_.end(), [point](const Form& f) { return f.first_point <= point; }));
}

SeriesTotals TotalsOf(const Series& series, bool purge) {
  SeriesTotals totals;
  for (uint32_t point = 0; point < series.size(); ++point) {
    if (purge && series.IsPurged(point)) continue;
    ++totals.count;
    if (!series.IsNumber(point)) continue;
    const double number = series.number(point);
    if (std::isfinite(number)) {
      totals.min = std::min(number, totals.min.value_or(number));
      totals.max = std::max(number, totals.max.value_or(number));
    } else {
      ++totals.non_finite;
    }
  }
  if (totals.min && totals.max && std::max(-*totals.min, *totals.max) >= 0x1p53) {
    totals.digits = DigitsOfEnds(series, purge, *totals.min, *totals.max);
  }
  return totals;
}

}  // namespace loupe
