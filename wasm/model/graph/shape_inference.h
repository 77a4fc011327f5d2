// Shape inference over a FlatGraph, with constant folding of small integer tensors. For the shapes
// of a plain GraphDef, use shapes.h.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "model/graph/flat_graph.h"
#include "model/graph/shapes.h"

namespace loupe {

constexpr int64_t kUnknownValue = INT64_MIN;

// All that inference knows about one tensor.
struct TensorFacts : TensorType {
  // All the elements of a small integer tensor, each of which may be kUnknownValue.
  std::optional<std::vector<int64_t>> values;

  // What a handle leads to: a variable's value, or the elements of a list, stacked.
  std::shared_ptr<const TensorType> content;
};

struct Inference {
  std::vector<std::vector<TensorFacts>> outputs;  // By node and slot.
  std::vector<uint32_t> batched_inputs;           // The nodes whose unknown batch size was set.
};

// Never fails: what no rule can tell stays unknown. If `batch` is given, it becomes the first
// extent of every input of the graph that leaves that unknown.
Inference Infer(const FlatGraph& graph, std::optional<int64_t> batch);

// Whether the op brings data into a graph from outside.
bool IsGraphInput(std::string_view op);

}  // namespace loupe
