#include "features/findings/small_medians.h"

#include <gtest/gtest.h>

#include "features/findings/levels.h"
#include "testing/random.h"

namespace loupe {
namespace {

TEST(SmallMedians, AreThoseOfASort) {
  Random random(1);
  for (int round = 0; round < 1000; ++round) {
    std::vector<double> values(8);
    for (double& value : values) value = random.Below(12);
    ASSERT_EQ(MedianOfEight(values.data()), MedianOf(values));
    ASSERT_EQ(MedianOfThree(values.data()), MedianOf({values[0], values[1], values[2]}));
    ASSERT_EQ(MedianOfFour(values.data(), 2),
              MedianOf({values[0], values[2], values[4], values[6]}));
  }
}

TEST(Levels, AreTheMediansOfTheirWindows) {
  Random random(2);
  for (const size_t count : {1, 5, 12, 40, 64, 200}) {
    std::vector<double> values(count);
    for (double& value : values) value = random.Below(9);
    const Levels levels(values);
    const size_t most = std::max<size_t>(count / 32, count >= 12 ? 1 : 0);
    for (size_t bin = 0; bin < count; ++bin) {
      const size_t reach = std::min(most, bin);
      const size_t end = std::min(bin + reach + 1, count);
      ASSERT_EQ(levels[bin], levels.MedianOf(std::min(bin - reach, end - reach - 1), end))
          << count << " " << bin;
    }
  }
}

}  // namespace
}  // namespace loupe
