// What the name of a scalar says of it. These are guesses from the words that trainers use.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>

#include "base/reflect.h"

namespace loupe {

// The words of a name. They end at anything but a letter, and where lower case turns to upper:
// "eval/top1Acc". A digit stays with a single letter before it, as in "f1", and is otherwise
// dropped.
class Words {
 public:
  explicit Words(std::string_view name);

  // Whether it has any of the phrases, which are in lower case. A space at either end of a phrase
  // stands for the end of a word.
  bool Has(std::initializer_list<std::string_view> phrases) const;

  // Whether each word is one of `allowed`, or only says when and on what a number was taken.
  bool HasOnly(std::initializer_list<std::string_view> allowed) const;

 private:
  std::string words_ = " ";
};

enum class Goal { kMin, kMax };
LOUPE_ENUM(Goal, "min, max")

// In the order in which people look at them. Counters, clocks and speeds are bookkeeping.
enum class Section { kLoss, kScore, kOther, kBookkeeping };
LOUPE_ENUM(Section, "loss, score, other, bookkeeping")

struct TagMeaning {
  std::optional<Goal> goal;  // Which way is better, if the name tells.
  bool is_loss = false;
  bool is_result = false;      // A measure of the model's quality, by which to compare runs.
  bool is_validation = false;  // It was taken on held-out data.
  Section section = Section::kOther;

  // How well it serves to rank runs: a task's score on held-out data most, then the loss there,
  // then those of training. 0 for what must never be chosen, such as an actor's loss or a maximum.
  uint32_t merit = 0;
};

TagMeaning MeaningOf(std::string_view name);

// Equal for the training and the validation version of one quantity: "train/loss" and "val_loss".
std::string PairOf(std::string_view tag);

}  // namespace loupe
