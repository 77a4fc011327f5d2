// A sort whose code is in the module once. Each use of std::sort() adds kilobytes that the page
// waits for, so that is kept for plain numbers, which share one copy, and for lists as long as a
// series.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <utility>
#include <vector>

namespace loupe {

using IsBefore = bool (*)(const void* context, uint32_t a, uint32_t b);

// The positions from 0 to `count`, sorted. Those that tie keep their order.
std::vector<uint32_t> SortedPositions(size_t count, IsBefore is_before, const void* context);

// As std::ranges::stable_sort(), for a container with operator[].
template <typename Items, typename Less = std::less<>, typename Key = std::identity>
void Sort(Items& items, Less less = {}, Key key = {}) {
  if (items.size() < 2) return;
  const auto is_before = [&](uint32_t a, uint32_t b) -> bool {
    return less(std::invoke(key, items[a]), std::invoke(key, items[b]));
  };
  std::vector<uint32_t> sources = SortedPositions(
      items.size(),
      [](const void* context, uint32_t a, uint32_t b) {
        return (*static_cast<decltype(&is_before)>(context))(a, b);
      },
      &is_before);
  // Each cycle of the permutation is walked once, and its places are marked as their own sources.
  for (uint32_t start = 0; start < sources.size(); ++start) {
    uint32_t place = start;
    for (; sources[place] != start; place = std::exchange(sources[place], place))
      std::swap(items[place], items[sources[place]]);
    sources[place] = place;
  }
}

}  // namespace loupe
