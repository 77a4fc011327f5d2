#include "base/sort.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <string>

namespace loupe {
namespace {

TEST(Sort, IsAStableSort) {
  using Item = std::pair<uint32_t, std::string>;
  for (uint32_t count = 0; count < 200; ++count) {
    std::vector<Item> items;
    items.reserve(count);
    for (uint32_t i = 0; i < count; ++i) items.emplace_back(i * i * count % 23, std::to_string(i));
    std::vector<Item> expected = items;
    std::ranges::stable_sort(expected, std::greater(), &Item::first);
    Sort(items, std::greater(), &Item::first);
    ASSERT_EQ(items, expected);
  }
}

}  // namespace
}  // namespace loupe
