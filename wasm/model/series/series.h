// The points that a run logged under one tag. To choose which of them count, use kept_points.h.
#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "base/column.h"
#include "base/reflect.h"
#include "io/record.h"
#include "model/series/compact_columns.h"
#include "model/tensor/dtype.h"
#include "model/tensor/integer_range.h"

namespace loupe {

// What a writer says of a tag. `plugin` names the kind of its values, such as "images".
struct TagMetadata {
  std::string plugin;
  std::string plugin_content;
  std::string display_name;
  std::string description;
  int32_t data_class = 0;

  bool is_scalar() const { return data_class == 1 || (data_class == 0 && plugin == "scalars"); }
};

// Where the tensor of a point lies, for Run::ReadTensor().
struct StoredValue {
  static constexpr int16_t kNoInteger = INT16_MIN;

  RecordPlace place;
  uint32_t position;  // Among the values of its summary.
  uint8_t encoding;   // For the format that wrote it.
  bool is_number;     // It has one real element, which Series::number() then gives.

  // If that is a 64-bit integer, how far it lies above Series::number(): at most 1,024 either way.
  int16_t rounding_error = kNoInteger;
};

// How many points of a tag are shown and exported, by plugin. 0, or no entry, stands for all.
using SampleSizes = std::map<std::string, uint32_t>;

// Consecutive points of a series that one session wrote, and that are of one kind.
struct Stretch {
  uint32_t begin = 0;
  uint32_t end = 0;
  uint32_t session = 0;  // A position in Run::sessions.
  uint32_t kind = 0;     // For Series::MetadataOf().
};

// A stretch, with its place in a training's history: see model/training/history.h.
struct JudgedStretch : Stretch {
  uint32_t attempt = 0;
  uint32_t writer = 0;                     // Stretches of one file share it.
  bool is_restarted = false;               // Its attempt began by going back.
  std::optional<int64_t> superseded_from;  // Points at this step or above count for nothing.

  bool Supersedes(int64_t step) const { return superseded_from && step >= *superseded_from; }
};

// The points of one tag in reading order. A scalar that a double holds exactly takes 8 to 24
// bytes; any other tensor stays in its file.
//
// A reader fills a series. A training shows a view of it, which shares its points and their
// numbering, and adds a course: the stretches that it shows.
class Series {
 public:
  explicit Series(std::string tag, std::shared_ptr<const SampleSizes> sample_sizes = nullptr)
      : points_(std::make_shared<Points>()) {
    points_->tag = std::move(tag);
    points_->sample_sizes = std::move(sample_sizes);
  }
  Series(Series&&) = default;
  Series& operator=(Series&&) = default;

  // The points that follow were written by `session`. At first that is session 0.
  void SetSession(uint32_t session) {
    if (points_->marks.back().session != session) Mark(session, points_->marks.back().kind);
  }

  // The points that follow are what `kind` says, as when one tag has histograms and images. They
  // join the earlier ones of that plugin, unless `is_new`.
  void SetKind(const TagMetadata& kind, bool is_new = false);

  [[gnu::always_inline]] void AppendScalar(int64_t step, double wall_time, DType dtype,
                                           double number) {
    Points& points = *points_;
    if (dtype != points.last_dtype) BeginForm(dtype);
    if (step < points.last_step) points.first_unordered = std::min(points.first_unordered, size());
    points.last_step = step;
    points.steps.Append(step);
    points.wall_times.Append(wall_time);
    points.numbers.Append(number, dtype == DType::kFloat32);
  }

  // AppendScalar() for many points. The spans are equally long, and not empty.
  void AppendScalars(std::span<const int64_t> steps, std::span<const double> wall_times,
                     DType dtype, std::span<const double> numbers);

  // Appends a point whose tensor stays in its file. `number` is its value if `value.is_number`.
  void AppendStored(int64_t step, double wall_time, const StoredValue& value, double number);

  // Appends the points of `other` from `first` on, with their sessions and kinds.
  void AppendFrom(const Series& other, uint32_t first);

  // Takes back the last point, which must have come from AppendScalar(). This is for a line that
  // seemed whole, and then went on.
  void RemoveLast();

  // Marks as purged the points so far whose step is at least `step`, as TensorBoard discards them
  // after a restart. Only exports go by these marks. Nothing is deleted.
  void Purge(int64_t step);
  bool IsPurged(uint32_t point) const;
  bool has_purges() const { return !points_->purges.empty(); }

  const std::string& tag() const { return points_->tag; }
  uint32_t size() const { return points_->wall_times.size(); }
  int64_t step(uint32_t point) const { return points_->steps[point]; }
  double wall_time(uint32_t point) const { return points_->wall_times[point]; }  // May be NaN.
  double number(uint32_t point) const { return points_->numbers[point]; }
  const NumberColumn& numbers() const { return points_->numbers; }

  bool is_scalar() const { return metadata && metadata->is_scalar(); }

  // Whether the point is a single real number. Only then is number() meaningful.
  bool IsNumber(uint32_t point) const;
  bool is_all_numbers() const { return points_->is_all_numbers; }

  // The value of a point that is an integer of 2^53 or beyond, which number() may have rounded.
  std::optional<WideInteger> ExactInteger(uint32_t point) const;

  // Null for a point that is kept as a number, whose type ScalarDType() gives.
  const StoredValue* Stored(uint32_t point) const;
  DType ScalarDType(uint32_t point) const { return FormOf(point).dtype; }

  // How many points to show at most: size(), unless the user has asked for a sample.
  uint32_t SampleSize() const;

  // All points in reading order. None of the stretches is empty.
  std::vector<Stretch> Stretches() const;

  // Kind 0 is that of `metadata`.
  std::optional<TagMetadata> MetadataOf(uint32_t kind) const;
  const std::optional<TagMetadata>& latest_metadata() const;
  bool has_one_kind() const { return points_->later_kinds.empty(); }

  // `course` is in order of writing, and does not see the points that are added later.
  Series View(std::optional<TagMetadata> kind, std::vector<JudgedStretch> course) const;

  // For a series that is no view, one stretch of all its points.
  std::vector<JudgedStretch> Course() const;

  // If true, no step is lower than the one before it.
  bool is_ordered() const { return points_->first_unordered == kNone; }

  // Whether the course is all the points as they lie, by one writer at a time: every one is a
  // number, none is superseded or sampled out, and the steps rise and never go back.
  bool is_plain() const;

  // The first metadata that the run logged for this tag. A view has that of its own kind.
  std::optional<TagMetadata> metadata;

 private:
  // Consecutive points of one dtype. DType::kInvalid stands for stored values.
  struct Form {
    uint32_t first_point;
    uint32_t first_stored;
    DType dtype;
  };
  struct PurgeMark {
    uint32_t points;  // How many there were at the time.
    int64_t step;
  };
  struct StretchMark {
    uint32_t first_point;
    uint32_t session;
    uint32_t kind;
  };
  struct Points {
    StepColumn steps;
    TimeColumn wall_times;
    NumberColumn numbers;
    int64_t last_step = INT64_MIN;
    std::optional<DType> last_dtype;
    uint32_t first_unordered = kNone;  // The first point whose step is below the one before.
    bool is_all_numbers = true;
    Column<StoredValue> stored;
    std::vector<Form> forms;
    std::vector<PurgeMark> purges;  // Rising in both members: a mark replaces those that it covers.
    std::vector<StretchMark> marks{{0, 0, 0}};
    std::vector<std::optional<TagMetadata>> later_kinds;  // From kind 1.
    std::string tag;
    std::shared_ptr<const SampleSizes> sample_sizes;
  };

  explicit Series(std::shared_ptr<Points> points) : points_(std::move(points)) {}

  void Mark(uint32_t session, uint32_t kind);
  void BeginForm(DType dtype);
  const Form& FormOf(uint32_t point) const;

  std::shared_ptr<Points> points_;
  std::optional<std::vector<JudgedStretch>> course_;
  bool is_course_plain_ = true;
};

// Statistics over all points or, with `purge`, over those that are not purged. Sampling is ignored.
struct SeriesTotals {
  uint64_t count = 0;
  uint64_t non_finite = 0;
  std::optional<double> min;  // Of the finite numbers.
  std::optional<double> max;
  std::optional<IntegerDigits> digits;  // Exact, for an end that is an integer of 2^53 or beyond.
  LOUPE_FIELDS(SeriesTotals, count, non_finite, min, max, digits)
};

SeriesTotals TotalsOf(const Series& series, bool purge);

}  // namespace loupe
