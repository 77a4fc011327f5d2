// What each scalar of a training is to the findings. These are guesses from the names of all of
// them.
#pragma once

#include <vector>

#include "model/training/training.h"

namespace loupe {

enum class MetricRole { kOther, kLoss, kGradient, kScore, kLearningRate };

struct CastMetric {
  Metric metric;
  MetricRole role = MetricRole::kOther;
  bool is_validation = false;

  // It is the whole loss or the whole gradient, and not one term or layer among others.
  bool is_whole = false;

  // It is an agent's or a GAN's, whose curves wander in a healthy run.
  bool wanders = false;

  bool is_side_term = false;      // Such as a KL term, which rises as the rest of the loss falls.
  bool is_bounded_score = false;  // Such as an accuracy, which may be high from its first point on.
};

std::vector<CastMetric> CastOf(const Training& training);

}  // namespace loupe
