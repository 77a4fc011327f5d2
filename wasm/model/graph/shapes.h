// The dtypes and shapes of a graph's tensors: those that the writer stored in `_output_shapes`,
// completed by a rule for each common op. Small integer tensors are computed too, so that shapes
// carry through Shape, Reshape and the arithmetic between them, and calls are followed.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "model/tensor/dtype.h"

namespace loupe {

namespace pb {
class Function;
class Graph;
}  // namespace pb

struct TensorType {
  DType dtype = DType::kInvalid;              // kInvalid if it is unknown.
  std::optional<std::vector<int64_t>> shape;  // Absent for an unknown rank. -1 is unknown.

  bool is_complete() const;

  // An unknown extent counts as 1, and an unknown rank, a string or a handle as nothing.
  // Saturates.
  int64_t elements() const;
  int64_t bytes() const;
};

// By node, in stored order, and then by output slot. A node lists at least the slots that others
// consume.
using GraphTypes = std::vector<std::vector<TensorType>>;

// Never fails: what cannot be inferred stays unknown.
GraphTypes InferShapes(const pb::Graph& graph);

// For the `node_def` of one function of `graph`'s library, from what it declares of its arguments.
GraphTypes InferShapes(const pb::Graph& graph, const pb::Function& function);

// The slot that a function's body means by "node:output_name:index", for a node of a built-in op.
int32_t OutputSlot(std::string_view op, std::string_view output_name, int32_t index);

// A traced function's graph, as it was before optimisation, does not say what shapes its variables
// have. The graph after optimisation does. This copies them over, argument by argument.
void CopyArgumentShapes(const pb::Graph& optimised, pb::Graph& graph);

}  // namespace loupe
