#include "features/checkpoints/series.h"

#include <gtest/gtest.h>

namespace loupe {
namespace {

bool AreOfOneSeries(std::string_view a, std::string_view b) {
  return SeriesNameOf(a).key == SeriesNameOf(b).key;
}

TEST(CheckpointSeries, NamesDifferOnlyInCountersAndMetrics) {
  EXPECT_TRUE(AreOfOneSeries("r1/ckpt-10", "r1/ckpt-9"));
  EXPECT_TRUE(AreOfOneSeries("e12/variables", "e3/variables"));
  EXPECT_TRUE(AreOfOneSeries("weights.01-0.91", "weights.02-nan"));
  EXPECT_FALSE(AreOfOneSeries("r1/ckpt-1", "r2/ckpt-1"));
  EXPECT_FALSE(AreOfOneSeries("r1/ckpt-1", "r1/best"));
  EXPECT_FALSE(AreOfOneSeries("seed1/final", "seed2/final"));
}

TEST(CheckpointSeries, TheStepOfTensorFlow1IsNoEnding) {
  EXPECT_EQ(SeriesNameOf("model.ckpt-9").family, SeriesNameOf("model.ckpt-10").family);
  EXPECT_NE(SeriesNameOf("model-9.pt").family, SeriesNameOf("model-10.npz").family);
}

TEST(CheckpointSeries, ShardsAreNoSteps) {
  EXPECT_FALSE(AreOfOneSeries("m-00001-of-00002.bin", "m-00002-of-00002.bin"));
  EXPECT_TRUE(AreOfOneSeries("step-5/m-00001-of-00002.bin", "step-10/m-00001-of-00002.bin"));
}

TEST(CheckpointSeries, UnlistedComeFirstAndTheLatestLast) {
  EXPECT_LT(RankInFolder({}), RankInFolder({.position = 0}));
  EXPECT_LT(RankInFolder({.position = 7}), RankInFolder({.is_latest = true}));
}

}  // namespace
}  // namespace loupe
