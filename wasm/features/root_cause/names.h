// The words by which a verdict speaks of places, layers, variables and steps.
#pragma once

#include <string>

#include "features/data_flow/steps.h"
#include "features/data_flow/variables.h"

namespace loupe {

// " at train.py:21", or nothing for a stack without a known frame.
std::string AtLine(const Dump& dump, uint32_t stack);

// "layer encoder", "the loss dice" or "the optimizer". Empty for an op that is part of none.
std::string PartName(const OpContext& context);

// "training step 3", "validation after training step 12" or "prediction". Empty if unknown.
std::string StepName(const TrainingStep& step);

// "variable w", "variable moving_variance of layer bn" or, at worst, "a variable". A dump holds no
// names of variables, so this reads the line of source that made it, if that is at hand.
// `user` is the context of the op that reads or writes it.
std::string VariableName(const DataFlow& flow, const Variable& variable, const OpContext& user);

// "train_step" for "__inference_train_step_204".
std::string FunctionName(const std::string& op_type);

}  // namespace loupe
