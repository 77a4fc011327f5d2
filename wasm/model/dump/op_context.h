// What an op was for, in the terms of the program that ran it.
#pragma once

#include <cstdint>
#include <string>

#include "base/reflect.h"

namespace loupe {

// The part of a model that an op belongs to. kLoading restores saved variables.
enum class Role : uint8_t { kNone, kLayer, kLoss, kMetric, kOptimizer, kRegularizer, kLoading };
LOUPE_ENUM(Role, "none, layer, loss, metric, optimizer, regularizer, loading")

enum class Phase : uint8_t { kUnknown, kTraining, kValidation, kEvaluation, kPrediction };
LOUPE_ENUM(Phase, "unknown, training, validation, evaluation, prediction")

// A recorder may write this down. For TensorFlow it is read from the op's stack and name.
struct OpContext {
  Role role = Role::kNone;
  std::string name;  // Of the layer, loss, metric or optimizer. Empty if unknown.
  Phase phase = Phase::kUnknown;
  bool is_built_in = false;  // The formula is a library's, so the user cannot edit it.
  bool is_gradient = false;  // The op is part of a backward pass.
  std::string gradient_of;   // The type of the forward op, if known.
  std::string variable;      // The one that the op writes, in words: "parameter head.bias".
};

// What stands for the name of an eager op, which has none: "encoder.0 (Linear), backward of addmm".
inline std::string RecordedName(const OpContext& context) {
  std::string name = context.name;
  const auto add = [&name](const std::string& part) { name += (name.empty() ? "" : ", ") + part; };
  if (context.is_gradient)
    add(context.gradient_of.empty() ? "backward" : "backward of " + context.gradient_of);
  if (!context.variable.empty()) add(context.variable);
  return name;
}

}  // namespace loupe
