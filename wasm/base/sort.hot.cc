#include "base/sort.h"

#include <algorithm>
#include <numeric>

namespace loupe {

std::vector<uint32_t> SortedPositions(size_t count, IsBefore is_before, const void* context) {
  std::vector<uint32_t> positions(count);
  std::iota(positions.begin(), positions.end(), 0);
  std::stable_sort(positions.begin(), positions.end(),
                   [&](uint32_t a, uint32_t b) { return is_before(context, a, b); });
  return positions;
}

}  // namespace loupe
