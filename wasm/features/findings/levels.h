// The slow course of a curve, apart from its noise and its spikes. Rows are positions in the values
// that a function is given, which must all be finite.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

namespace loupe {

// A curve as at most 200 medians of consecutive points, each smoothed with its neighbours.
class Levels {
 public:
  // Borrows `values`, which must not be empty.
  explicit Levels(std::span<const double> values);

  std::span<const double> values() const { return values_; }
  size_t size() const { return levels_.size(); }
  double operator[](size_t bin) const { return levels_[bin]; }
  uint32_t FirstRowOf(size_t bin) const;
  double AtRow(uint32_t row) const;

  // The median of the bins from `begin` to `end`, before smoothing.
  double MedianOf(size_t begin, size_t end) const;

  // The standard deviation of those bins about their course, and so that of a level among them.
  double NoiseOf(size_t begin, size_t end) const;
  double ErrorOf(size_t begin, size_t end) const;

 private:
  std::span<const double> values_;
  std::vector<double> bins_;
  std::vector<double> levels_;
  size_t reach_ = 0;  // In bins, to each side.
};

// How a curve ends above its lowest level.
struct Rise {
  double first = 0;  // The level at which the curve began.
  double low = 0;
  double peak = 0;  // The highest level after the low.
  double end = 0;
  double error = 0;  // The standard error of a level near the low, or near the end if that is less.
  double end_error = 0;

  uint32_t low_row = 0;
  uint32_t began_row = 0;    // The first that is clearly above the low, for good.
  uint32_t arrived_row = 0;  // The first after that which is most of the way up.

  double habit = 0;      // The greatest earlier rise from which it came down again.
  bool is_flat = false;  // It has rested at its end for a good part of the time since it arrived.

  double size() const { return end - low; }
};

// Nullopt if the curve is too short, or ends within a tenth of its low. `is_wanted` may spare most
// of the work, going by `first`, `low` and `end` alone.
std::optional<Rise> RiseOf(const Levels& levels, bool (*is_wanted)(const Rise&) = nullptr);

// As RiseOf(), for a curve that shoots up in its last few points, which smoothing hides. It must be
// beyond all that it was before.
std::optional<Rise> LateRiseOf(const Levels& levels);

// The row from which all values are equal, or the last is 0, if they stopped moving all at once and
// not by converging.
std::optional<uint32_t> FlatlineOf(std::span<const double> values);

double MedianOf(std::vector<double> values);

}  // namespace loupe
