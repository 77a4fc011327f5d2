// Which checkpoints one training saved one after another, and in which order.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/weights/weights.h"

namespace loupe {

// What a checkpoint's path says of its series.
struct SeriesName {
  // Equal for paths that differ only in counters and metrics, as "e3-loss0.47" and "e4-lossnan" do.
  // A number that names a seed, a fold, a rank or a model is no counter.
  std::string key;

  // Equal for paths that also differ in the words after the counter, as "step_5" and "step_9_best"
  // do. They are one series unless two have the same counter, as "5_net_G" and "5_net_D" have.
  std::string family;

  std::vector<double> counters;  // The whole numbers that `key` leaves out, in order.
  std::optional<double> step;    // These two are counters that the path labels so.
  std::optional<double> epoch;
  bool is_alias = false;  // It has no counter, and is named like "last" or "best".
  LOUPE_FIELDS(SeriesName, key, family, counters, step, epoch, is_alias)
};

SeriesName SeriesNameOf(std::string_view name);

// How far training had come.
struct TrainingProgress {
  std::optional<double> step;
  std::optional<double> epoch;
  LOUPE_FIELDS(TrainingProgress, step, epoch)
};

// What the checkpoint stores of it, as plain values or as scalars. May be pending.
Result<TrainingProgress> StoredProgressOf(const Weights& weights);

// Returns a number by which the checkpoints of one folder sort oldest first. The caller breaks ties
// by name. Checkpoints that the state file no longer lists count as older than those that it does.
uint32_t RankInFolder(const SeriesPlace& place);

// Tells apart different models whose names alone would make a series, such as "llama-7b" and
// "llama-13b": the name and shape of the largest parameter. None if damage could have changed that,
// and for a checkpoint that a state file lists or that has objects, whose tables may grow in
// training.
std::optional<std::string> ModelSignatureOf(const Weights& weights);

}  // namespace loupe
