// Which checkpoints one training saved one after another, and in which order.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "model/weights/weights.h"

namespace loupe {

// Returns a key that is equal for the checkpoints of one series: those whose paths differ only in
// the numbers of the last part that has any. A shard's number, as in "model-00001-of-00003", must
// match exactly.
std::string SeriesKeyOf(std::string_view name);

// Returns a number by which the checkpoints of one folder sort oldest first. The caller breaks ties
// by name. Checkpoints that the state file no longer lists count as older than those that it does.
uint32_t RankInFolder(const SeriesPlace& place);

// Tells apart different models whose names alone would make a series, such as "llama-7b" and
// "llama-13b": the key and shape of the largest tensor. None if damage could have changed that, and
// for a checkpoint that a state file lists or that has objects, whose tables may grow in training.
std::optional<std::string> ModelSignatureOf(const Weights& weights);

}  // namespace loupe
