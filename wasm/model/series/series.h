// The points that a run logged under one tag. To choose which of them count, use kept_points.h.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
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

// The points of one tag in reading order. A scalar that a double holds exactly takes 8 to 24
// bytes; any other tensor stays in its file.
class Series {
 public:
  explicit Series(std::string tag, std::shared_ptr<const SampleSizes> sample_sizes = nullptr)
      : tag_(std::move(tag)), sample_sizes_(std::move(sample_sizes)) {}

  [[gnu::always_inline]] void AppendScalar(int64_t step, double wall_time, DType dtype,
                                           double number) {
    if (dtype != last_dtype_) BeginForm(dtype);
    if (step < last_step_) is_ordered_ = false;
    last_step_ = step;
    steps_.Append(step);
    wall_times_.Append(wall_time);
    numbers_.Append(number, dtype == DType::kFloat32);
  }

  // Appends a point whose tensor stays in its file. `number` is its value if `value.is_number`.
  void AppendStored(int64_t step, double wall_time, const StoredValue& value, double number);

  // Marks as purged the points so far whose step is at least `step`, as TensorBoard discards them
  // after a restart. Nothing is deleted.
  void Purge(int64_t step);
  bool IsPurged(uint32_t point) const;

  const std::string& tag() const { return tag_; }
  uint32_t size() const { return wall_times_.size(); }
  int64_t step(uint32_t point) const { return steps_[point]; }
  double wall_time(uint32_t point) const { return wall_times_[point]; }
  double number(uint32_t point) const { return numbers_[point]; }
  const NumberColumn& numbers() const { return numbers_; }

  // Whether the point is a single real number. Only then is number() meaningful.
  bool IsNumber(uint32_t point) const;

  // The value of a point that is an integer of 2^53 or beyond, which number() may have rounded.
  std::optional<WideInteger> ExactInteger(uint32_t point) const;

  // Null for a point that is kept as a number, whose type ScalarDType() gives.
  const StoredValue* Stored(uint32_t point) const;
  DType ScalarDType(uint32_t point) const { return FormOf(point).dtype; }

  // How many points to show at most: size(), unless the user has asked for a sample.
  uint32_t SampleSize() const;

  // Whether every point is a number, none is purged or sampled out and the steps never go back.
  bool is_plain() const {
    return is_ordered_ && is_all_numbers_ && purges_.empty() && SampleSize() == size();
  }

  // The first metadata that the run logged for this tag.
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

  void BeginForm(DType dtype);
  const Form& FormOf(uint32_t point) const;

  std::string tag_;
  StepColumn steps_;
  TimeColumn wall_times_;
  NumberColumn numbers_;
  Column<StoredValue> stored_;
  std::vector<Form> forms_;
  std::vector<PurgeMark> purges_;  // Rising in both members: a mark replaces those that it covers.
  int64_t last_step_ = INT64_MIN;
  std::optional<DType> last_dtype_;
  bool is_ordered_ = true;
  bool is_all_numbers_ = true;
  std::shared_ptr<const SampleSizes> sample_sizes_;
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
