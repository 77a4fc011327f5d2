#include "model/series/series.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <tuple>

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

void Series::Mark(uint32_t session, uint32_t kind) {
  std::vector<StretchMark>& marks = points_->marks;
  if (marks.back().first_point == size()) marks.pop_back();
  if (marks.empty() || marks.back().session != session || marks.back().kind != kind) {
    marks.push_back({size(), session, kind});
  }
}

void Series::SetKind(const TagMetadata& kind, bool is_new) {
  constexpr size_t kMostKinds = 4096;
  auto& kinds = points_->later_kinds;
  auto index = static_cast<uint32_t>(kinds.size());
  while (index > 0 && kinds[index - 1]->plugin != kind.plugin) --index;
  if (is_new || (index == 0 && metadata && metadata->plugin != kind.plugin)) {
    if (kinds.size() == kMostKinds) return;
    kinds.emplace_back(kind);
    index = static_cast<uint32_t>(kinds.size());
  }
  Mark(points_->marks.back().session, index);
}

void Series::AppendScalars(std::span<const int64_t> steps, std::span<const double> wall_times,
                           DType dtype, std::span<const double> numbers) {
  Points& points = *points_;
  if (dtype != points.last_dtype) BeginForm(dtype);
  if (is_ordered()) {
    const size_t ordered =
        steps[0] < points.last_step ? 0 : std::ranges::is_sorted_until(steps) - steps.begin();
    if (ordered < steps.size()) points.first_unordered = size() + ordered;
  }
  points.last_step = steps.back();
  points.steps.Append(steps);
  points.wall_times.Append(wall_times);
  points.numbers.Append(numbers, dtype == DType::kFloat32);
}

void Series::AppendStored(int64_t step, double wall_time, const StoredValue& value, double number) {
  AppendScalar(step, wall_time, DType::kInvalid, number);
  points_->stored.Append(value);
  if (!value.is_number) points_->is_all_numbers = false;
}

void Series::AppendFrom(const Series& other, uint32_t first) {
  if (!metadata) metadata = other.metadata;
  for (const Stretch& stretch : other.Stretches()) {
    if (stretch.end <= first) continue;
    SetSession(stretch.session);
    if (const std::optional<TagMetadata> kind = other.MetadataOf(stretch.kind)) {
      const TagMetadata& latest = latest_metadata().value();
      SetKind(*kind,
              latest.plugin == kind->plugin && latest.plugin_content != kind->plugin_content);
    }
    for (uint32_t point = std::max(first, stretch.begin); point < stretch.end; ++point) {
      const int64_t step = other.step(point);
      if (const StoredValue* stored = other.Stored(point)) {
        AppendStored(step, other.wall_time(point), *stored, other.number(point));
      } else {
        AppendScalar(step, other.wall_time(point), other.ScalarDType(point), other.number(point));
      }
    }
  }
}

void Series::RemoveLast() {
  Points& points = *points_;
  points.steps.RemoveLast();
  points.wall_times.RemoveLast();
  points.numbers.RemoveLast();
  if (points.forms.back().first_point == size()) {
    points.forms.pop_back();
    points.last_dtype.reset();
  }
  while (points.marks.size() > 1 && points.marks.back().first_point >= size()) {
    points.marks.pop_back();
  }
  if (points.first_unordered == size()) points.first_unordered = kNone;
  points.last_step = size() == 0 ? INT64_MIN : step(size() - 1);
}

void Series::BeginForm(DType dtype) {
  points_->forms.push_back({size(), points_->stored.size(), dtype});
  points_->last_dtype = dtype;
}

void Series::Purge(int64_t step) {
  std::vector<PurgeMark>& purges = points_->purges;
  if (is_ordered() && step > points_->last_step) return;
  while (!purges.empty() && purges.back().step >= step) purges.pop_back();
  if (purges.empty() || purges.back().points < size()) purges.push_back({size(), step});
}

bool Series::IsPurged(uint32_t point) const {
  const std::vector<PurgeMark>& purges = points_->purges;
  const auto mark = std::partition_point(purges.begin(), purges.end(),
                                         [point](const PurgeMark& m) { return m.points <= point; });
  return mark != purges.end() && step(point) >= mark->step;
}

uint32_t Series::SampleSize() const {
  const SampleSizes* sizes = points_->sample_sizes.get();
  if (sizes == nullptr || !metadata) return size();
  const auto entry = sizes->find(metadata->plugin);
  if (entry == sizes->end() || entry->second == 0) return size();
  return std::min(entry->second, size());
}

bool Series::IsNumber(uint32_t point) const {
  const StoredValue* stored = points_->is_all_numbers ? nullptr : Stored(point);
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
  return &points_->stored[form.first_stored + (point - form.first_point)];
}

const Series::Form& Series::FormOf(uint32_t point) const {
  const std::vector<Form>& forms = points_->forms;
  return *std::prev(std::partition_point(
      forms.begin(), forms.end(), [point](const Form& f) { return f.first_point <= point; }));
}

std::vector<Stretch> Series::Stretches() const {
  const std::vector<StretchMark>& marks = points_->marks;
  std::vector<Stretch> stretches;
  for (size_t i = 0; i < marks.size(); ++i) {
    const auto [begin, session, kind] = marks[i];
    const uint32_t end = i + 1 < marks.size() ? marks[i + 1].first_point : size();
    if (begin < end) stretches.push_back({begin, end, session, kind});
  }
  return stretches;
}

std::optional<TagMetadata> Series::MetadataOf(uint32_t kind) const {
  return kind == 0 ? metadata : points_->later_kinds[kind - 1];
}

const std::optional<TagMetadata>& Series::latest_metadata() const {
  const uint32_t kind = points_->marks.back().kind;
  return kind == 0 ? metadata : points_->later_kinds[kind - 1];
}

Series Series::View(std::optional<TagMetadata> kind, std::vector<JudgedStretch> course) const {
  Series view(points_);
  view.metadata = std::move(kind);
  uint32_t next = 0;
  for (const JudgedStretch& stretch : course) {
    const bool follows = next == 0 || next == size() || step(next - 1) < step(next) ||
                         stretch.writer == (&stretch - 1)->writer;
    if (stretch.begin != next || !follows || stretch.Supersedes(step(stretch.end - 1))) {
      view.is_course_plain_ = false;
      break;
    }
    next = stretch.end;
  }
  if (next != size()) view.is_course_plain_ = false;
  view.course_ = std::move(course);
  return view;
}

std::vector<JudgedStretch> Series::Course() const {
  if (course_) return *course_;
  if (size() == 0) return {};
  return {JudgedStretch{{0, size()}}};
}

bool Series::is_plain() const {
  return is_course_plain_ && is_ordered() && points_->is_all_numbers && SampleSize() == size() &&
         (size() < 2 || step(0) < step(size() - 1));
}

SeriesTotals TotalsOf(const Series& series, bool purge) {
  SeriesTotals totals;
  double min = INFINITY;
  double max = -INFINITY;
  const bool are_all_counted = series.is_all_numbers() && !(purge && series.has_purges());
  std::array<double, 1024> numbers;
  for (uint32_t first = 0; first < series.size(); first += numbers.size()) {
    const uint32_t end = first + std::min<uint32_t>(numbers.size(), series.size() - first);
    uint32_t count = 0;
    if (are_all_counted) {
      count = end - first;
      series.numbers().Read(first, {numbers.data(), count});
      totals.count += count;
    } else {
      for (uint32_t point = first; point < end; ++point) {
        if (purge && series.IsPurged(point)) continue;
        ++totals.count;
        if (series.IsNumber(point)) numbers[count++] = series.number(point);
      }
    }
    for (const double number : std::span(numbers.data(), count)) {
      if (number >= min && number <= max) continue;
      if (std::isfinite(number)) {
        min = std::min(number, min);
        max = std::max(number, max);
      } else {
        ++totals.non_finite;
      }
    }
  }
  if (min <= max) std::tie(totals.min, totals.max) = std::pair(min, max);
  if (totals.min && totals.max && std::max(-*totals.min, *totals.max) >= 0x1p53) {
    totals.digits = DigitsOfEnds(series, purge, *totals.min, *totals.max);
  }
  return totals;
}

}  // namespace loupe
