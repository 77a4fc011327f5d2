// What the names of ops and layers say about them, in TensorFlow, Keras and PyTorch alike.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>
#include <vector>

#include "model/graph/model.h"

namespace loupe::graph {

enum class OpKind : uint8_t {
  kWeighted,
  kActivation,
  kNormalising,
  kArithmetic,
  kShaping,
  kState,
  kControl,
  kOther
};

constexpr std::array<std::string_view, 8> kOpKindNames = {
    "Matrix, convolution", "Activation, loss", "Normalisation, pooling", "Arithmetic",
    "Shape, indexing",     "Input, variable",  "Control, call",          "Other"};

// The kind of each node.
std::vector<OpKind> KindsOf(const Model& model);

// For each node, whether it is auxiliary: it serves training and not the model, as gradients,
// updates, savers and summaries do. `kinds` is from KindsOf().
std::vector<bool> FindAuxiliaryNodes(const Model& model, const std::vector<OpKind>& kinds);

inline bool IsTorchOp(Bytes type) { return type.find("::") != Bytes::npos; }

}  // namespace loupe::graph
