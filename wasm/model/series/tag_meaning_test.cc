#include "model/series/tag_meaning.h"

#include <gtest/gtest.h>

namespace loupe {
namespace {

TEST(TagMeaning, KnowsWhichWayIsBetter) {
  for (const char* tag : {"val_acc", "Accuracy/test", "eval/f1", "rollout/ep_rew_mean",
                          "metrics/mAP50", "acc1", "meanReward", "samples_per_second"}) {
    EXPECT_EQ(MeaningOf(tag).goal, Goal::kMax) << tag;
  }
  for (const char* tag : {"val_loss", "top1_error", "eval/wer", "accuracy_loss", "trainloss"}) {
    EXPECT_EQ(MeaningOf(tag).goal, Goal::kMin) << tag;
  }
  for (const char* tag : {"grad_accum", "unknown", "epoch", ""}) {
    EXPECT_FALSE(MeaningOf(tag).goal) << tag;
  }
}

TEST(TagMeaning, SpeedsAndSecondCopiesAreNoResults) {
  EXPECT_TRUE(MeaningOf("epoch_loss").is_result);
  EXPECT_FALSE(MeaningOf("evaluation_loss_vs_iterations").is_result);
  EXPECT_FALSE(MeaningOf("time/fps").is_result);
}

TEST(TagMeaning, LossIsAWholeWord) {
  EXPECT_TRUE(MeaningOf("train/CrossEntropy").is_loss);
  EXPECT_FALSE(MeaningOf("glossary_size").is_loss);
}

}  // namespace
}  // namespace loupe
