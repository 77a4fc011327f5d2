#pragma once

#include <cstdint>
#include <string>

#include "model/tensor/tensor.h"
#include "workspace/scope.h"

namespace loupe {

// A tensor in an attribute of a graph's node.
struct ConstantAddress {
  std::string graph;
  std::string function;
  std::string node;
  std::string attribute;
  bool operator==(const ConstantAddress&) const = default;
  LOUPE_FIELDS(ConstantAddress, graph, function, node, attribute)
};

Result<Tensor> GraphConstant(const Scope& scope, const ConstantAddress& address);

}  // namespace loupe
