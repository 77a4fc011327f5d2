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
    ASSERT_EQ(MedianOfFour(values.data(), 2),
              MedianOf({values[0], values[2], values[4], values[6]}));
  }
}

}  // namespace
}  // namespace loupe
