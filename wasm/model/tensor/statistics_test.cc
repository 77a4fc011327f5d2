#include "model/tensor/statistics.h"

#include <gtest/gtest.h>

#include <cmath>
#include <numeric>
#include <utility>

#include "testing/proto_writer.h"
#include "testing/random.h"

namespace loupe {
namespace {

TensorStatistics StatisticsOf(const std::vector<double>& numbers, size_t buckets = 2) {
  const Shape shape = {static_cast<int64_t>(numbers.size())};
  return ComputeStatistics(TensorFrom(DoubleProto(shape, numbers)), buckets);
}

TEST(Statistics, AgreeWithAPlainLoop) {
  for (uint64_t seed = 0; seed < 60; ++seed) {
    Random random(seed);
    std::vector<double> numbers = {-32, 32};  // So that each of 64 buckets is 1 wide.
    ValueCounts counts{.negative = 1, .positive = 1, .min = -32, .max = 32};
    Float64Array histogram(64);
    histogram[0] = histogram[63] = 1;
    double sum = 0;
    for (uint32_t more = random.Below(2500); more > 0; --more) {
      double number = random.Below(256) / 4.0 - 32;
      if (random.OneIn(20)) number = random.Pick<double>({NAN, INFINITY, -INFINITY});
      numbers.push_back(number);
      if (std::isfinite(number)) {
        ++(number == 0 ? counts.zero : number < 0 ? counts.negative : counts.positive);
        ++histogram[static_cast<size_t>(number + 32)];
        sum += number;
      } else {
        ++(std::isnan(number) ? counts.nan : number < 0 ? counts.neg_inf : counts.pos_inf);
      }
    }
    const TensorStatistics found = StatisticsOf(numbers, 64);
    ASSERT_EQ(found.counts.Fields(), counts.Fields()) << seed;
    ASSERT_EQ(found.histogram, histogram) << seed;
    ASSERT_DOUBLE_EQ(found.mean, sum / static_cast<double>(counts.finite())) << seed;
  }
}

TEST(Statistics, NonFiniteElementsAreCountedAndOtherwiseIgnored) {
  const auto [counts, mean, deviation, histogram, digits] =
      StatisticsOf({NAN, -INFINITY, -2, -0.0, 0, 6, INFINITY, INFINITY}, 4);
  EXPECT_EQ(counts.Fields(), (ValueCounts{1, 2, 1, 1, 2, 1, -2, 6}.Fields()));
  EXPECT_EQ(mean, 1);
  EXPECT_EQ(deviation, 3);
  EXPECT_EQ(histogram, (Float64Array{1.0, 2.0, 0.0, 1.0}));
}

TEST(Statistics, NoFiniteElementGivesNoFigures) {
  for (const TensorStatistics& statistics : {StatisticsOf({}), StatisticsOf({NAN, INFINITY})}) {
    EXPECT_TRUE(std::isnan(statistics.mean));
    EXPECT_TRUE(std::isnan(statistics.deviation));
    EXPECT_TRUE(statistics.histogram.empty());
  }
}

TEST(Statistics, EqualElementsFillOneBucket) {
  const TensorStatistics statistics = StatisticsOf({0.1, 0.1, 0.1});
  EXPECT_EQ(statistics.mean, 0.1);
  EXPECT_EQ(statistics.deviation, 0);
  EXPECT_EQ(statistics.histogram, Float64Array{3.0});
}

TEST(Statistics, HugeAndTinyNumbersNeitherOverflowNorVanish) {
  for (const double size : {std::numeric_limits<double>::max(), 1e-200, 0x1p-1074}) {
    const TensorStatistics statistics = StatisticsOf({size, size, -size, -size});
    EXPECT_EQ(statistics.mean, 0);
    EXPECT_EQ(statistics.deviation, size);
    EXPECT_EQ(statistics.histogram, (Float64Array{2.0, 2.0}));
  }
}

TEST(Statistics, LargeOffsetDoesNotSwampTheDeviation) {
  std::vector<double> numbers(5001);
  std::iota(numbers.begin(), numbers.end(), 1e12);
  const TensorStatistics statistics = StatisticsOf(numbers);
  EXPECT_EQ(statistics.mean, 1e12 + 2500);
  EXPECT_DOUBLE_EQ(statistics.deviation, std::sqrt((5001.0 * 5001 - 1) / 12));
}

TEST(Statistics, ImpliedElementsCountLikeStoredOnes) {
  const Tensor tensor = TensorFrom(FloatProto({10'000, 10'000}, {NAN, 0, 4}));
  const TensorStatistics statistics = ComputeStatistics(tensor, 2);
  EXPECT_EQ(statistics.counts.Fields(), (ValueCounts{1, 0, 0, 0, 1, 99'999'998, 0, 4}.Fields()));
  EXPECT_DOUBLE_EQ(statistics.mean, 4 * 99'999'998.0 / 99'999'999);
  EXPECT_EQ(statistics.histogram, (Float64Array{1.0, 99'999'998.0}));
}

}  // namespace
}  // namespace loupe
