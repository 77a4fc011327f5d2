// What the name of a scalar says of it. These are guesses from the words that trainers use.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "base/reflect.h"
#include "model/series/words.h"

namespace loupe {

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

// Whether a name is of something that goes with a loss or a score, and is neither: "loss_weight".
bool IsSetting(const Words& name);

// As MeaningOf(name).is_loss, for less work.
bool IsLoss(const Words& name);

// Equal for the training and the validation version of one quantity: "train/loss" and "val_loss".
std::string PairOf(std::string_view tag);

}  // namespace loupe
