// How long things take on imagined devices. Only their order bears on memory, so this is rough.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "model/graph/shapes.h"

namespace loupe {

// 0 for an op that only names, measures or hands on a tensor, and else at least 1.
int64_t OpCostUs(std::string_view op, std::span<const TensorType* const> inputs,
                 std::span<const TensorType* const> outputs, bool is_on_cpu);

int64_t TransferCostUs(int64_t bytes);

}  // namespace loupe
