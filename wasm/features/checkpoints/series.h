// Which checkpoints one training saved one after another, and in which order.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "model/weights/weights.h"

namespace loupe {

// Equal for the checkpoints of one series: those whose names differ only in the numbers of their
// last numbered part. A shard's number, as in "model-00001-of-00003", does not count as one.
std::string SeriesKeyOf(std::string_view name);

// Rises with the time of saving among the checkpoints of one folder. Where it is equal, their names
// decide. Those that a state file no longer lists are taken to be older than those that it does.
uint32_t RankInFolder(const SeriesPlace& place);

}  // namespace loupe
