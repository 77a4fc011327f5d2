// What the name of a scalar says of it. These are guesses from the words that trainers use.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/reflect.h"

namespace loupe {

enum class Goal { kMin, kMax };
LOUPE_ENUM(Goal, "min, max")

struct TagMeaning {
  std::optional<Goal> goal;  // Which way is better, if the name tells.
  bool is_loss = false;
  bool is_result = false;  // A measure of the model's quality, by which to compare runs.
};

// Words end at anything but a letter, and where lower case turns to upper: "eval/top1Acc".
// In lower case, with a space before and after each word. A number stays with a single letter
// before it, as in "f1", and is otherwise dropped.
std::string WordsOf(std::string_view tag);

TagMeaning MeaningOf(std::string_view tag);

}  // namespace loupe
