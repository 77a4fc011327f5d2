// Colouring and finding points by a column of their labels.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/reflect.h"
#include "features/projector/labels.h"

namespace loupe {

struct LabelClass {
  std::string name;
  uint32_t count = 0;
  LOUPE_FIELDS(LabelClass, name, count)
};

// The colour of each point of an embedding, and the legend.
struct PointColours {
  static constexpr size_t kMostClasses = 20;
  static constexpr uint8_t kShades = 64;
  static constexpr uint8_t kOther = 255;

  // A column of many different numbers is a scale of kShades from `min` to `max`. Any other has
  // classes: its commonest values, in order of value.
  std::vector<LabelClass> classes;
  std::optional<double> min;
  std::optional<double> max;
  uint32_t others = 0;
  Uint8Array codes;  // For each point its class or shade, or kOther.
  LOUPE_FIELDS(PointColours, classes, min, max, others, codes)
};

// `points` is the size of the embedding, which need not be that of `labels`.
PointColours ColourByColumn(const Labels& labels, size_t column, size_t points);

// The first column whose values are few and repeat, as classes do.
std::optional<uint32_t> ColumnToColourBy(const Labels& labels);

// The first column that is not all numbers, or else the first.
uint32_t ColumnToNameBy(const Labels& labels);

// The points whose label holds `text`, as SearchKey() has them: first those that equal
// it, then those that start with it, then the rest.
std::vector<uint32_t> SearchLabels(const Labels& labels, size_t column, size_t points,
                                   std::string_view text);

}  // namespace loupe
