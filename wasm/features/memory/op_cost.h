// A rough model of how long ops and transfers take, for the simulation. Memory depends only on the
// order in which they end, so it need not be accurate.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "model/graph/shapes.h"

namespace loupe {

// In microseconds: 0 for an op that only names, measures or forwards a tensor, and else at least 1.
int64_t OpCostUs(std::string_view op, std::span<const TensorType* const> inputs,
                 std::span<const TensorType* const> outputs, bool is_on_cpu);

int64_t TransferCostUs(int64_t bytes);

}  // namespace loupe
