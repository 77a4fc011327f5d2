// Which checkpoints one training saved one after another, and in which order.
#pragma once

#include <cstdint>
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

}  // namespace loupe
