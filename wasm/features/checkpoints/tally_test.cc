#include "features/checkpoints/tally.h"

#include <gtest/gtest.h>

#include <cmath>

#include "features/checkpoints/difference.h"
#include "model/tensor/floats.h"
#include "testing/random.h"

namespace loupe {
namespace {

const std::vector<DType> kReals = {DType::kFloat32, DType::kFloat16,    DType::kBfloat16,
                                   DType::kFloat64, DType::kFloat8E5m2, DType::kUint32,
                                   DType::kBool};

std::vector<double> Widened(DType dtype, Bytes bytes) {
  std::vector<double> numbers(bytes.size() / InfoOf(dtype).bytes);
  InfoOf(dtype).widen(bytes.data(), numbers);
  return numbers;
}

// Any bit patterns, or only finite ones, with a few zeros and a few that are not finite.
std::string Elements(Random& random, DType dtype, size_t count) {
  const size_t width = InfoOf(dtype).bytes;
  std::string bytes = random.Noise(count * width);
  const bool is_tame = !random.OneIn(4);
  for (size_t at = 0; is_tame && at < bytes.size(); at += width) {
    bytes[at + width - 1] &= static_cast<char>(0xBF);
    if (random.OneIn(20)) bytes.replace(at, width, width, '\0');
    if (random.OneIn(3000)) bytes.replace(at, width, width, '\xFF');
  }
  return bytes;
}

template <typename T>
std::string Raw(const std::vector<T>& values) {
  std::string bytes;
  for (const T value : values) AppendRaw(bytes, value);
  return bytes;
}

TEST(TallyKernel, EveryHalfBecomesTheSameFloatAsOneByOne) {
  std::string bytes;
  for (uint32_t bits = 0; bits < 65536; ++bits) AppendRaw(bytes, static_cast<uint16_t>(bits));
  for (const DType dtype : {DType::kFloat16, DType::kBfloat16}) {
    std::vector<float> floats(65536);
    ToFloats(dtype, bytes.data(), floats);
    const std::vector<double> expected = Widened(dtype, bytes);
    for (size_t i = 0; i < floats.size(); ++i) {
      ASSERT_TRUE(std::isnan(expected[i]) ? std::isnan(floats[i]) : floats[i] == expected[i]) << i;
    }
  }
}

TEST(TallyKernel, AgreesWithAPlainLoopWhereverBlocksAreCut) {
  for (uint64_t seed = 0; seed < 300; ++seed) {
    SCOPED_TRACE(seed);
    Random random(seed);
    const DType dtype = random.Pick(kReals);
    const size_t count = random.Below(random.OneIn(3) ? 20 : 4000);
    const std::string bytes = Elements(random, dtype, count);
    const std::string unaligned = "x" + bytes;
    const size_t cut = random.Below(count + 1) * InfoOf(dtype).bytes;
    ValueTally tally;
    tally.Add(dtype, Bytes(unaligned).substr(1, cut));
    tally.Add(dtype, Bytes(unaligned).substr(1 + cut));

    ValueTally plain;
    long double sum = 0;
    for (const double number : Widened(dtype, bytes)) {
      plain.nan += std::isnan(number);
      plain.pos_inf += number == INFINITY;
      plain.neg_inf += number == -INFINITY;
      if (!std::isfinite(number)) continue;
      ++plain.finite;
      plain.zeros += number == 0;
      plain.min = std::min(plain.min, number);
      plain.max = std::max(plain.max, number);
      sum += number;
    }
    plain.sum = tally.sum;
    plain.huge_sum = tally.huge_sum;
    ASSERT_EQ(tally.Fields(), plain.Fields());
    if (plain.finite == 0) continue;
    ASSERT_NEAR(tally.Mean(), sum / plain.finite, std::max(-plain.min, plain.max) * 1e-12);
  }
}

TEST(TallyKernel, TheMeanOfHugeDoublesDoesNotOverflow) {
  ValueTally tally;
  tally.Add(DType::kFloat64, Raw(std::vector<double>(64, 1e308)) + Raw(std::vector<double>(64)));
  EXPECT_NEAR(tally.Mean(), 5e307, 1e295);
}

TEST(TallyKernel, AComplexNumberCountsOnce) {
  ValueTally tally;
  tally.Add(DType::kComplex64, Raw<float>({0, 0, 0, 1, NAN, INFINITY, 1, NAN, 2, -INFINITY}));
  EXPECT_EQ(std::tuple(tally.nan, tally.neg_inf, tally.finite, tally.zeros),
            std::tuple(2, 1, 2, 1));
}

TEST(DifferenceKernel, AgreesWithAPlainLoop) {
  for (uint64_t seed = 0; seed < 200; ++seed) {
    SCOPED_TRACE(seed);
    Random random(seed);
    const DType old_type = random.Pick(kReals);
    const DType new_type = random.OneIn(2) ? old_type : random.Pick(kReals);
    const size_t count = 1 + random.Below(2500);
    const std::string before = Elements(random, old_type, count);
    std::string after = Elements(random, new_type, count);
    if (old_type == new_type) after.replace(0, after.size() / 2, before, 0, after.size() / 2);
    ValueDifference found;
    found.Add({old_type, before}, {new_type, after});

    ValueDifference plain;
    long double old_squares = 0;
    long double change_squares = 0;
    const std::vector<double> olds = Widened(old_type, before);
    const std::vector<double> news = Widened(new_type, after);
    for (size_t i = 0; i < count; ++i) {
      plain.changed += olds[i] != news[i] && !(std::isnan(olds[i]) && std::isnan(news[i]));
      plain.became_non_finite += std::isfinite(olds[i]) && !std::isfinite(news[i]);
      plain.became_finite += !std::isfinite(olds[i]) && std::isfinite(news[i]);
      if (!std::isfinite(olds[i]) || !std::isfinite(news[i])) continue;
      plain.largest = std::max(plain.largest, std::abs(news[i] - olds[i]));
      old_squares += std::pow(static_cast<long double>(olds[i]), 2);
      change_squares += std::pow(static_cast<long double>(news[i]) - olds[i], 2);
    }
    for (const auto& [norm, squares] : {std::pair(found.before_norm, old_squares),
                                        std::pair(found.change_norm, change_squares)}) {
      if (std::sqrt(squares) < 1e308) {
        ASSERT_NEAR(norm, std::sqrt(squares), norm * 1e-11);
      }
    }
    plain.before_norm = found.before_norm;
    plain.change_norm = found.change_norm;
    ASSERT_EQ(found.Fields(), plain.Fields());
  }
}

TEST(DifferenceKernel, SeesAChangeOfOneInALongInteger) {
  ValueDifference found;
  found.Add({DType::kInt64, Raw<int64_t>({INT64_MAX, -1})},
            {DType::kInt64, Raw<int64_t>({INT64_MAX - 1, -1})});
  EXPECT_EQ(std::tuple(found.changed, found.largest), std::tuple(1, 1.0));
}

TEST(DifferenceKernel, KeepsTinyDoublesAndComplexDistances) {
  ValueDifference tiny;
  tiny.Add({DType::kFloat64, Raw<double>({1e-200})}, {DType::kFloat64, Raw<double>({3e-200})});
  EXPECT_DOUBLE_EQ(tiny.Relative(), 2);
  ValueDifference complex;
  complex.Add({DType::kComplex64, Raw<float>({1, 1})}, {DType::kComplex128, Raw<double>({4, 5})});
  EXPECT_EQ(std::tuple(complex.changed, complex.largest), std::tuple(1, 5.0));
}

}  // namespace
}  // namespace loupe
