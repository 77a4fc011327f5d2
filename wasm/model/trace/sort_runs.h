#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace loupe {

// A stable sort that merges the ascending runs which `items` already has, and of two runs only the
// part in which they overlap. A profiler writes nearly in order, so this takes about one pass where
// std::sort would take twenty.
template <typename T, typename Less>
void SortRuns(std::vector<T>& items, Less less) {
  std::vector<size_t> ends;
  for (size_t i = 1; i <= items.size(); ++i) {
    if (i == items.size() || less(items[i], items[i - 1])) ends.push_back(i);
  }
  std::vector<T> held;
  while (ends.size() > 1) {
    size_t merged = 0;
    for (size_t run = 0; run < ends.size(); run += 2) {
      if (run + 1 < ends.size()) {
        T* right = items.data() + ends[run];
        T* const end = items.data() + ends[run + 1];
        T* const begin = items.data() + (merged == 0 ? 0 : ends[merged - 1]);
        T* out = std::upper_bound(begin, right, *right, less);
        held.assign(out, right);
        for (const T& left : held) {
          while (right != end && less(*right, left)) *out++ = *right++;
          *out++ = left;
        }
      }
      ends[merged++] = ends[std::min(run + 1, ends.size() - 1)];
    }
    ends.resize(merged);
  }
}

// The numbers 0 to keys.size() - 1, in order of their keys. Equal keys keep their order.
std::vector<uint32_t> OrderOf(const std::vector<int64_t>& keys);

}  // namespace loupe
