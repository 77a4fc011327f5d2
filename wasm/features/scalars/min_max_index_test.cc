#include "features/scalars/min_max_index.h"

#include <gtest/gtest.h>

#include <cmath>

#include "base/envelope.h"
#include "testing/random.h"

namespace loupe {
namespace {

std::vector<uint32_t> ByEveryRow(const Track& track, const std::vector<uint32_t>& edges,
                                 bool is_log) {
  std::vector<uint32_t> rows;
  for (size_t i = 1; i < edges.size(); ++i) {
    std::array<Envelope, 3> envelopes;
    for (uint32_t row = edges[i - 1]; row < edges[i]; ++row) {
      envelopes[0].Add(row, track.value(row));
      envelopes[1].Add(row, track.smoothed(row));
      if (is_log) envelopes[2].Add(row, track.value(row) > 0 ? track.value(row) : NAN);
    }
    for (const Envelope& envelope : envelopes) envelope.AppendRows(rows);
  }
  SortRows(rows);
  return rows;
}

void AppendStretches(Series& series, Random& random) {
  while (series.size() < 5000) {
    const auto slope = random.Pick<double>({0, 0, 0.25, -0.25});
    const auto level = random.Pick<double>({1, 1, 2, -3, NAN, INFINITY, -INFINITY});
    const auto noise = random.Pick<uint32_t>({1, 3, 1000});
    const DType dtype = random.OneIn(60) ? DType::kFloat64 : DType::kFloat32;
    for (auto i = random.Pick<uint32_t>({1, 32, 70, 300}); i > 0; --i) {
      series.AppendScalar(series.size(), 0, dtype, level + slope * i + random.Below(noise));
    }
  }
}

TEST(MinMaxIndex, KeepsTheRowsThatLookingAtEveryOneWould) {
  for (uint64_t seed = 0; seed < 60; ++seed) {
    Random random(seed);
    loupe::Run run;
    Series& series = run.series[run.series.Intern("loss")];
    AppendStretches(series, random);
    const TrackRequest request{.smoothing = random.Pick<double>({0, 0.9}),
                               .range = Interval{random.Below(99) * 1.0, 4000},
                               .pixels = random.Pick<uint32_t>({1, 7, 30, 300})};
    const Track track(run, request, ShownPoints(series, true, ShownPoints::Of::kNumbers));
    const std::vector<uint32_t> edges = track.PixelEdges(request);
    const bool is_log = random.OneIn(2);
    ASSERT_EQ(MinMaxIndex(track).RowsFor(edges, is_log), ByEveryRow(track, edges, is_log)) << seed;
  }
}

class Smoothing : public testing::TestWithParam<double> {};

TEST_P(Smoothing, IsThePlainAverageInAnyOrderOfAsking) {
  constexpr uint32_t kPoints = 5001;
  const double weight = GetParam();
  Random random(1);
  loupe::Run run;
  Series& series = run.series[run.series.Intern("loss")];
  std::vector<double> expected;
  double sum = 0;
  double total_weight = 0;
  for (int64_t step = 0; step < kPoints; ++step) {
    const bool is_lost = random.Below(200) == 0;
    const double number = is_lost ? NAN : static_cast<double>(random.Below(100));
    series.AppendScalar(step, static_cast<double>(-step), DType::kFloat64, number);
    if (!is_lost) {
      sum = sum * weight + number;
      total_weight = total_weight * weight + 1;
    }
    expected.push_back(is_lost ? number : sum / total_weight);
  }
  for (const XAxis axis : {XAxis::kStep, XAxis::kWall}) {
    const Track track(run, {.x_axis = axis, .smoothing = weight},
                      ShownPoints(series, true, ShownPoints::Of::kNumbers));
    for (int i = 0; i < 5000; ++i) {
      const uint32_t row = random.Below(kPoints);
      const double wanted = expected[track.point(row)];
      if (std::isnan(wanted)) {
        ASSERT_TRUE(std::isnan(track.smoothed(row))) << row;
      } else {
        ASSERT_NEAR(track.smoothed(row), wanted, 1e-9) << row;
      }
    }
  }
}

// The total weight of the first three stops growing within the series.
INSTANTIATE_TEST_SUITE_P(Weights, Smoothing, testing::Values(0.1, 0.6, 0.9, 0.99, 0.999));

}  // namespace
}  // namespace loupe
