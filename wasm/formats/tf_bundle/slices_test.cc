#include "formats/tf_bundle/slices.h"

#include <gtest/gtest.h>

#include "testing/random.h"

namespace loupe {
namespace {

using namespace std::string_literals;

TEST(SliceKey, EscapesTheNameAndSpellsNumbersInTheFewestBytes) {
  EXPECT_EQ(SliceKey("a\0\xFF"s, {{63, 64}, {0, 5, true}}),
            "\0a\0\xFF\xFF\0\0\x01\x01\x02\xBF\xC0\x40\x80\x7F"s);
  EXPECT_EQ(SliceKey("", {{8192, INT64_MAX}}),
            "\0\0\x01\x01\x01\xE0\x20\0\xFF\xC0\x7F\xFF\xFF\xFF\xFF\xFF\xFF\xFF"s);
}

TEST(TilesShape, RefusesGapsOverlapsAndBoxesOutside) {
  EXPECT_TRUE(TilesShape({{{0, 2}, {0, 1}}, {{0, 1}, {1, 2}}, {{1, 1}, {1, 2}}}, {2, 3}));
  EXPECT_FALSE(TilesShape({{{0, 2}}, {{3, 1}}}, {4}));
  EXPECT_FALSE(TilesShape({{{0, 2}}, {{1, 2}}}, {4}));
  EXPECT_FALSE(TilesShape({{{0, 2}}, {{3, 2}}}, {4}));
  EXPECT_FALSE(TilesShape({{{INT64_MAX, 4}}}, {4}));
  EXPECT_FALSE(TilesShape({{{0, 4}}}, {4, 1}));
}

TEST(TilesShape, AgreesWithCountingWhatCoversEachElement) {
  int tilings = 0;
  for (uint64_t seed = 0; seed < 20'000; ++seed) {
    Random random(seed);
    std::vector<Box> boxes(1 + random.Below(4));
    std::array<int, 6> covers{};
    for (Box& box : boxes) {
      for (const int64_t extent : {2, 3}) {
        const int64_t start = random.Below(extent);
        box.push_back({start, random.Below(extent - start + 1)});
      }
      for (int64_t i = 0; i < box[0].length * box[1].length; ++i) {
        ++covers[(box[0].start + i / box[1].length) * 3 + box[1].start + i % box[1].length];
      }
    }
    const bool tiles = std::ranges::count(covers, 1) == 6;
    tilings += static_cast<int>(tiles);
    ASSERT_EQ(TilesShape(boxes, {2, 3}), tiles) << seed;
  }
  EXPECT_GT(tilings, 100);
}

TEST(TilesShape, TellsOneRepeatAmongTheCornersOfACube) {
  constexpr int kRank = 14;
  std::vector<Box> corners(1 << kRank);
  for (size_t i = 0; i < corners.size(); ++i) {
    for (int axis = 0; axis < kRank; ++axis) {
      corners[i].push_back({static_cast<int64_t>(i >> axis & 1), 1});
    }
  }
  EXPECT_TRUE(TilesShape(corners, Shape(kRank, 2)));
  corners[5] = corners[9000];
  EXPECT_FALSE(TilesShape(corners, Shape(kRank, 2)));
}

TEST(Box, CountsAndRunsAgreeWithGoingThroughEveryElement) {
  for (uint64_t seed = 0; seed < 300; ++seed) {
    Random random(seed);
    Shape shape;
    Box box;
    for (int axis = 0; axis < 3; ++axis) {
      const int64_t extent = shape.emplace_back(1 + random.Below(4));
      const int64_t start = random.Below(extent);
      box.push_back({start, 1 + random.Below(extent - start)});
    }
    const auto has = [&](size_t axis, int64_t at) {
      return at >= box[axis].start && at < box[axis].start + box[axis].length;
    };
    std::vector<uint64_t> inside;
    for (int64_t i = 0; i <= shape[0] * shape[1] * shape[2]; ++i) {
      ASSERT_EQ(CountBefore(box, shape, i), inside.size());
      if (has(0, i / shape[2] / shape[1]) && has(1, i / shape[2] % shape[1]) &&
          has(2, i % shape[2])) {
        inside.push_back(i);
      }
    }
    for (size_t position = 0; position < inside.size(); ++position) {
      const ElementRun run = RunAt(box, shape, position);
      ASSERT_EQ(run.index, inside[position]);
      ASSERT_EQ(run.index + run.count - 1, inside.at(position + run.count - 1));
    }
  }
}

}  // namespace
}  // namespace loupe
