#pragma once

#include <cstdint>

#include "api/scope.h"

namespace loupe {

// A tensor in an attribute of a graph's node.
struct ConstantAddress {
  uint32_t node = 0;
  LOUPE_FIELDS(ConstantAddress, node)
};

inline Result<Tensor> GraphConstant(const Scope& /*scope*/, const ConstantAddress& /*address*/) {
  return BadRequest("There is no such constant.");
}

}  // namespace loupe
