#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <vector>

#include "base/column.h"

namespace loupe {

// Min-max downsampling (M4) for one pixel column of a line chart. It picks the rows that make the
// column look as if every row were drawn: those of the first, least, greatest and last finite
// number, and of the first NaN, +Inf and -Inf.
class Envelope {
 public:
  Envelope() { picks_.fill(kNone); }

  // Call with rows in increasing order.
  [[gnu::always_inline]] void Add(uint32_t row, double number) {
    if (!std::isfinite(number)) {
      const int infinity = number > 0 ? kPosInf : kNegInf;
      uint32_t& pick = picks_[std::isnan(number) ? kNaN : infinity];
      pick = std::min(pick, row);
      return;
    }
    picks_[kFirst] = std::min(picks_[kFirst], row);
    picks_[kLast] = row;
    if (number < least_) {
      least_ = number;
      picks_[kLeast] = row;
    }
    if (number > greatest_) {
      greatest_ = number;
      picks_[kGreatest] = row;
    }
  }

  double least() const { return least_; }
  double greatest() const { return greatest_; }

  // Appends the picked rows, unsorted and perhaps with repeats: see SortRows().
  void AppendRows(std::vector<uint32_t>& rows) const {
    for (const uint32_t row : picks_) {
      if (row != kNone) rows.push_back(row);
    }
  }

 private:
  enum Pick { kFirst, kLeast, kGreatest, kLast, kNaN, kPosInf, kNegInf, kPicks };

  std::array<uint32_t, kPicks> picks_;
  double least_ = INFINITY;
  double greatest_ = -INFINITY;
};

// Sorts `rows` from position `first` on, and removes repeats there.
inline void SortRows(std::vector<uint32_t>& rows, size_t first = 0) {
  const auto begin = rows.begin() + static_cast<std::ptrdiff_t>(first);
  std::sort(begin, rows.end());
  rows.erase(std::unique(begin, rows.end()), rows.end());
}

}  // namespace loupe
