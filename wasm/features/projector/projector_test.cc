#include <gmock/gmock.h>

#include <cmath>
#include <cstdio>
#include <numbers>

#include "base/decimal.h"
#include "features/projector/label_uses.h"
#include "features/projector/nearest.h"
#include "features/projector/pca.h"
#include "io/plain_text.h"
#include "testing/random.h"

namespace loupe {
namespace {

using testing::ElementsAre;

Pca Solved(const Vectors& vectors, bool normalises = false) {
  Pca pca(vectors, normalises);
  while (!pca.is_done()) pca.Advance();
  return pca;
}

// Points far from the origin whose spread along the kth of some tilted axes is `spreads[k]`.
// Cosines of different frequencies are orthogonal, both over the points and over the dimensions.
Vectors WithSpreads(size_t points, size_t dimensions, const std::vector<double>& spreads,
                    double scale) {
  const auto wave = [](size_t k, size_t i, size_t size) {
    return std::cos(std::numbers::pi * (k + 1) * (i + 0.5) / size);
  };
  Vectors vectors(dimensions);
  std::vector<float> row(dimensions);
  for (size_t i = 0; i < points; ++i) {
    for (size_t j = 0; j < dimensions; ++j) {
      double sum = 50;
      for (size_t k = 0; k < spreads.size(); ++k) {
        sum += spreads[k] * wave(k, i, points) * wave(k, j, dimensions);
      }
      row[j] = static_cast<float>(sum * scale);
    }
    vectors.Append(row);
  }
  return vectors;
}

TEST(Pca, FindsKnownVariancesByEitherMethodAtAnyScale) {
  const std::vector<double> spreads = {5, 5, 5, 3, 2.9, 1, 0.5, 0.4, 0.39, 0.3, 0.2};
  double total = 0;
  for (const double spread : spreads) total += spread * spread;
  for (const auto& [dimensions, scale] : {std::pair(13, 1e30), {70, 1e-30}, {801, 1.0}}) {
    const Vectors vectors = WithSpreads(67, dimensions, spreads, scale);
    const Pca pca = Solved(vectors);
    ASSERT_EQ(pca.shares().size(), 8);
    EXPECT_TRUE(pca.has_converged());
    for (size_t k = 0; k < 8; ++k) {
      EXPECT_NEAR(pca.shares()[k], spreads[k] * spreads[k] / total, 1e-5) << dimensions << " " << k;
    }
  }
}

TEST(Pca, LeavesOutPointsThatAreNotFinite) {
  Vectors vectors(1);
  for (const float number : {1.0F, NAN, 3.0F, INFINITY, 2.0F}) vectors.Append({&number, 1});
  const Pca pca = Solved(vectors);
  const std::vector<float> places = pca.Project(std::vector<uint32_t>{0, 1});
  EXPECT_THAT(pca.shares(), ElementsAre(testing::DoubleNear(1, 1e-6)));
  EXPECT_NEAR(places[0], -1, 1e-6);
  EXPECT_TRUE(std::isnan(places[3]));
  EXPECT_EQ(FindNearest(vectors, 0, PointMetric::kEuclidean, 9).size(), 2);
}

TEST(Pca, PointsOfOneDirectionCoincideAtUnitLength) {
  Vectors vectors(2);
  for (const float length : {1.0F, 3.0F, 7.0F}) vectors.Append(std::vector{length, 2 * length});
  EXPECT_THAT(Solved(vectors, true).shares(), ElementsAre(0, 0));
}

TEST(Decimals, EveryFloatComesBackFromItsText) {
  Random random(1);
  for (int i = 0; i < 20000; ++i) {
    const auto number = Load<float>(random.Noise(4).data());
    if (std::isnan(number)) continue;
    std::array<char, 200> text{};
    std::snprintf(text.data(), text.size(), "%.9g\t%.18e %.60f", number, number, number);
    std::vector<float> parsed;
    ASSERT_EQ(ParseNumbers(text.data(), parsed), std::nullopt) << text.data();
    ASSERT_THAT(parsed, ElementsAre(number, number, number)) << text.data();
  }
  for (const char* text : {"", ".", "-", "1e", "1e+", "1.2.3", "0x1", "info", "1 "}) {
    EXPECT_EQ(ParseDecimal(text), std::nullopt) << text;
  }
}

TEST(TextDecoder, GivesTheSameTextWhereverBytesAreCut) {
  using namespace std::string_literals;
  const std::string bytes = "\xFE\xFF\0a\0\r\0\n\xD8\x3D\xDE\0\0\r\0\xE9"s;
  for (size_t cut = 3; cut <= bytes.size(); ++cut) {
    TextDecoder decoder;
    std::string text;
    decoder.Append(bytes.substr(0, cut), text);
    decoder.Append(bytes.substr(cut), text);
    EXPECT_EQ(text, "a\n😀\né") << cut;
  }
}

std::vector<std::string> FirstColumn(std::string_view text, size_t points) {
  const Labels labels = Labels::Parse(text, points);
  std::vector<std::string> cells(labels.size());
  for (size_t row = 0; row < cells.size(); ++row) cells[row] = labels.At(row, 0);
  return cells;
}

TEST(Labels, TheNumberOfPointsDecidesWhatIsAmbiguous) {
  EXPECT_THAT(FirstColumn("a\n\nb\n\n", 2), ElementsAre("a", "b"));
  EXPECT_THAT(FirstColumn("a\n \nb\n\n", 3), ElementsAre("a", " ", "b"));
  EXPECT_THAT(FirstColumn("\"a\nb\"\nc\n", 3), ElementsAre("\"a", "b\"", "c"));
  EXPECT_THAT(FirstColumn("\"a\nb\"\nc\n", 2), ElementsAre("a\nb", "c"));
  EXPECT_THAT(FirstColumn("word\na\nb\n", 2), ElementsAre("a", "b"));
  EXPECT_THAT(FirstColumn("\"\n\"say \"\"hi\"\"\"\n5\" nail", 3),
              ElementsAre("\"", "say \"hi\"", "5\" nail"));
}

TEST(Labels, FewValuesAreClassesAndManyNumbersAScale) {
  std::string text = "loss\tname\tdigit\n";
  for (int i = 0; i < 64; ++i) {
    text += std::to_string(i) + "\tAn" + std::to_string(63 - i) + (i % 4 == 0 ? "\t10\n" : "\t9\n");
  }
  const Labels labels = Labels::Parse(text, 64);
  EXPECT_EQ(ColumnToNameBy(labels), 1);
  EXPECT_EQ(ColumnToColourBy(labels), 2);
  const PointColours digits = ColourByColumn(labels, 2, 64);
  EXPECT_EQ(digits.classes.at(0).Fields(), std::tuple("9", 48));
  EXPECT_EQ(digits.codes.bytes[0], 1);
  const PointColours losses = ColourByColumn(labels, 0, 65);
  EXPECT_EQ(std::tuple(losses.max, losses.codes.bytes[40], losses.others), std::tuple(63, 40, 1));
  EXPECT_THAT(SearchLabels(labels, 1, 64, "aN6"), ElementsAre(57, 0, 1, 2, 3));
}

}  // namespace
}  // namespace loupe
