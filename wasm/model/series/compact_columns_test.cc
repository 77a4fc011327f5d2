#include "model/series/compact_columns.h"

#include <gtest/gtest.h>

#include <cmath>
#include <vector>

#include "testing/random.h"

namespace loupe {
namespace {

TEST(StepColumn, GivesBackWhatItWasGiven) {
  for (uint64_t seed = 0; seed < 300; ++seed) {
    Random random(seed);
    const std::vector<uint64_t> odd = {0, 1, 10, UINT64_MAX, uint64_t{1} << 63, INT64_MAX};
    const uint64_t stride = random.Pick(odd);
    std::vector<int64_t> steps;
    StepColumn column;
    for (uint64_t step = random.Pick(odd); steps.size() < 20; step += stride) {
      if (random.OneIn(12)) step = random.Pick(odd);
      column.Append(steps.emplace_back(static_cast<int64_t>(step)));
    }
    for (uint32_t row = 0; row < steps.size(); ++row) ASSERT_EQ(column[row], steps[row]) << seed;
  }
}

TEST(TimeColumn, GivesBackEveryBit) {
  for (uint64_t seed = 0; seed < 300; ++seed) {
    Random random(seed);
    std::vector<uint64_t> bits;
    TimeColumn column;
    for (double time = 1.7e9; bits.size() < 100; time += random.Below(1000) * 0.013) {
      if (random.OneIn(90)) time = random.Pick<double>({time - 1, time + 1024, 0, -0.0, -5, NAN});
      bits.push_back(std::bit_cast<uint64_t>(time));
      column.Append(time);
    }
    ASSERT_EQ(column.size(), bits.size());
    for (uint32_t row = 0; row < bits.size(); ++row) {
      ASSERT_EQ(std::bit_cast<uint64_t>(column[row]), bits[row]) << seed;
    }
  }
}

TEST(CompactColumns, TakeManyRowsAtOnceAcrossTheirPages) {
  for (uint64_t seed = 0; seed < 12; ++seed) {
    Random random(seed);
    std::vector<int64_t> steps;
    std::vector<double> times;
    std::vector<double> numbers;
    for (int64_t row = 0; row < 9000; ++row) {
      steps.push_back(row * 3 - (random.OneIn(6000) ? 7 : 0));
      times.push_back(random.OneIn(6000) ? 5 : 1.7e9 + static_cast<double>(row) * 0.37);
      numbers.push_back(random.Below(1000) * 0.25);
    }
    StepColumn step_column;
    TimeColumn time_column;
    NumberColumn number_column;
    for (size_t at = 0, count = 0; at < steps.size(); at += count) {
      count = std::min<size_t>(1 + random.Below(seed == 0 ? 9000 : 100), steps.size() - at);
      step_column.Append(std::span(steps).subspan(at, count));
      time_column.Append(std::span(times).subspan(at, count));
      number_column.Append(std::span(numbers).subspan(at, count), !random.OneIn(150));
    }
    ASSERT_EQ(time_column.size(), times.size());
    for (uint32_t row = 0; row < steps.size(); ++row) {
      ASSERT_EQ(std::tuple(step_column[row], time_column[row], number_column[row]),
                std::tuple(steps[row], times[row], numbers[row]))
          << seed;
    }
  }
}

TEST(NumberColumn, KeepsTheDigitsOfADoubleAmongFloats) {
  NumberColumn column;
  column.Append(0.1F, true);
  column.Append(0.1, false);
  column.Append(0.2F, true);
  EXPECT_EQ(column[0], 0.1F);
  EXPECT_EQ(column[1], 0.1);
  EXPECT_EQ(column[2], 0.2F);
}

}  // namespace
}  // namespace loupe
