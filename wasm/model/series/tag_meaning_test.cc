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
  for (const char* tag : {"grad_accum", "grad_acc_steps", "time/forward_pass", "eval/top_p",
                          "cache_hit_rate", "unknown", "epoch", ""}) {
    EXPECT_FALSE(MeaningOf(tag).goal) << tag;
  }
}

TEST(TagMeaning, KnowsTheUsualMetrics) {
  for (const char* tag : {"val/F1Score", "eval/sacrebleu", "eval/em", "val/jaccard", "val/DSC",
                          "val/hits@10", "val/pass@1", "val/R@1", "eval/rougeL",
                          "val_BinaryAccuracy", "val/MulticlassAUROC", "val/log_likelihood",
                          "val/specificity", "eval/matthews_correlation", "metrics/mAP50-95(B)"}) {
    EXPECT_EQ(MeaningOf(tag).goal, Goal::kMax) << tag;
  }
  for (const char* tag : {"val/brier_score", "val/top1_err", "fid_score", "val_neg_elbo",
                          "negative_log_likelihood"}) {
    EXPECT_EQ(MeaningOf(tag).goal, Goal::kMin) << tag;
  }
}

TEST(TagMeaning, RanksWhatAPersonWouldCompareBy) {
  const std::vector<std::vector<const char*>> best_first = {
      {"metrics/mAP50-95(B)", "metrics/mAP50(B)", "val/box_loss", "train/box_loss"},
      {"eval/mean_reward", "rollout/ep_rew_mean", "train/loss", "train/actor_loss"},
      {"ray/tune/episode_reward_mean", "ray/tune/episode_reward_max"},
      {"val_accuracy", "val_loss", "accuracy", "loss"},
      {"validation/epoch_loss", "train/loss", "train/train_loss"}};
  for (const std::vector<const char*>& tags : best_first) {
    for (size_t i = 1; i < tags.size(); ++i)
      EXPECT_GT(MeaningOf(tags[i - 1]).merit, MeaningOf(tags[i]).merit) << tags[i];
  }
  EXPECT_EQ(MeaningOf("train/actor_loss").merit, 0U);
}

TEST(TagMeaning, PairsTrainingWithValidation) {
  for (const char* tag : {"train/loss", "eval/loss", "val_loss", "train_loss_step", "Loss/val"})
    EXPECT_EQ(PairOf(tag), "loss") << tag;
  EXPECT_NE(PairOf("val/acc1"), PairOf("train/acc5"));
  EXPECT_NE(PairOf("train/train_loss"), "loss");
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
