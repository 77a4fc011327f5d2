// What the name of a scalar says of it. These are guesses from the words that trainers use.
#pragma once

#include <optional>
#include <string_view>

#include "base/reflect.h"

namespace loupe {

enum class Goal { kMin, kMax };
LOUPE_ENUM(Goal, "min, max")

struct TagMeaning {
  std::optional<Goal> goal;  // Which way is better, if the name tells.
  bool is_loss = false;
  bool is_result = false;        // A measure of the model's quality, by which to compare runs.
  bool should_not_leap = false;  // A sudden rise is a sign of trouble.
};

// Words end at anything but a letter, and where lower case turns to upper: "eval/top1Acc".
TagMeaning MeaningOf(std::string_view tag);

}  // namespace loupe
