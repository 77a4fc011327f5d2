#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <vector>

#include "base/column.h"

namespace loupe {

// Appends to `kept`, in order, the rows of [begin, end) that one pixel column of a line chart
// needs in order to look as if every row were drawn: the first, least, greatest and last finite
// number, and the first NaN, +Inf and -Inf.
template <typename NumberOf>
void KeepEnvelope(uint32_t begin, uint32_t end, NumberOf number_of, std::vector<uint32_t>& kept) {
  enum { kFirst, kLeast, kGreatest, kLast, kNaN, kPosInf, kNegInf, kPicks };
  std::array<uint32_t, kPicks> picks;
  picks.fill(kNone);
  double least = INFINITY;
  double greatest = -INFINITY;
  for (uint32_t row = begin; row < end; ++row) {
    const double number = number_of(row);
    if (!std::isfinite(number)) {
      const int infinity = number > 0 ? kPosInf : kNegInf;
      uint32_t& pick = picks[std::isnan(number) ? kNaN : infinity];
      pick = std::min(pick, row);
      continue;
    }
    picks[kFirst] = std::min(picks[kFirst], row);
    picks[kLast] = row;
    if (number < least) {
      least = number;
      picks[kLeast] = row;
    }
    if (number > greatest) {
      greatest = number;
      picks[kGreatest] = row;
    }
  }
  std::sort(picks.begin(), picks.end());
  std::unique_copy(picks.begin(), std::find(picks.begin(), picks.end(), kNone),
                   std::back_inserter(kept));
}

}  // namespace loupe
