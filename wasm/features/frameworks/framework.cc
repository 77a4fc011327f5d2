#include "features/frameworks/framework.h"

#include <array>
#include <unordered_map>

#include "base/text.h"

namespace loupe {

namespace {

constexpr std::array kFrameworks = {&kPyTorch, &kTensorFlow};

constexpr auto kNeutralRemedies = std::to_array<RemedyText>({
    {Remedy::kDivision, "Guard the denominator: add a small epsilon to it, or skip the case."},
    {Remedy::kLog, "Keep the argument above zero, and check why it got there."},
    {Remedy::kLogOfSoftmax, "Work from the logits: use log_softmax, not the log of a softmax."},
    {Remedy::kLogOfSigmoid, "Work from the logits: use log_sigmoid, not the log of a sigmoid."},
    {Remedy::kRootOfNegative, "Clamp the argument above zero, and check why it went below."},
    {Remedy::kRootAtZero, "Add a small epsilon under the root."},
    {Remedy::kNormAtZero,
     "Take the root of the sum of squares yourself, with a small epsilon under it, or do without "
     "the root."},
    {Remedy::kPowerOfNegative, "Keep the base above zero, or raise its absolute value."},
    {Remedy::kPowerOfZero, "Keep the base away from zero, by a small epsilon."},
    {Remedy::kExp, "Clip the argument, or stay with logarithms."},
    {Remedy::kExpInSoftmax,
     "Subtract the maximum before taking exp, or use softmax or logsumexp, which do so."},
    {Remedy::kDomain, "Clip the argument, a little inside the domain."},
    {Remedy::kSlope, "Keep the argument away from that point, by a small epsilon."},
    {Remedy::kEmptyMean, "Skip the empty case, or divide the sum by a count of at least 1."},
    {Remedy::kEmptyInput, "Skip the empty case, or give it a result of your own."},
    {Remedy::kSpreadOfOne, "Skip or drop batches of a single element."},
    {Remedy::kCholesky,
     "Add jitter, a small multiple of the identity, to the matrix, or work in float64."},
    {Remedy::kLabels, "Check that each label is below the number of classes, and that some count."},
    {Remedy::kUninitialized, "Fill the tensor when it is made, or use only the part that is set."},
    {Remedy::kMaskedBranch,
     "A selection does not protect a gradient. Make the op's input safe first, with a second "
     "selection, so that neither branch is ever bad."},
    {Remedy::kNaNConstant,
     "Give a finite number here, or mask the NaN before anything computes with it."},
    {Remedy::kLateMask,
     "Replace them with a finite number before this op, and mask its result afterwards."},
    {Remedy::kMask,
     "If it is a mask, make sure that no row is masked entirely and that masked values are not "
     "multiplied, or use a large finite number that the dtype can hold."},
    {Remedy::kHalfConstant, "Use a number that float16 can hold, such as -1e4 for a mask."},
    {Remedy::kHalfOverflow,
     "Do this part in float32, or use bfloat16, or scale the values down first."},
    {Remedy::kHalfGradient,
     "Use dynamic loss scaling, which skips such steps and lowers the scale, or use bfloat16."},
    {Remedy::kHalfEpsilon,
     "Do this part in float32: in float16 anything under 3e-8, such as an epsilon of 1e-8, is 0."},
    {Remedy::kGrowthOverSteps,
     "Scale the inputs and targets to about 1, lower the learning rate or clip the gradients."},
    {Remedy::kGrowthInLoop,
     "Keep the loop's state bounded: use a bounded activation such as tanh, smaller weights or "
     "steps, and inputs of about 1."},
    {Remedy::kOverflowAtStart, "Check the scale of the inputs and of the initial weights."},
    {Remedy::kSuddenOverflow,
     "Look for extreme values in this step's inputs, and scale or clip them."},
    {Remedy::kData,
     "Check the data that is passed in here, and fill in or drop what is not finite."},
    {Remedy::kLoaded,
     "Load an earlier checkpoint. 'tensorloupe checkpoint verify' lists the bad tensors in a "
     "file."},
    {Remedy::kAssigned, "Check the value that this line puts in the variable."},
    {Remedy::kVariable,
     "Check its initial or restored value, or start recording before it is made."},
    {Remedy::kBuiltInOptimizer,
     "Give the optimizer a larger epsilon: above 0, and at least 1e-4 for float16 weights."},
    {Remedy::kBuiltInLayer,
     "Check the layer's settings, such as its epsilon or its variance, and the range of its "
     "input."},
    {Remedy::kBuiltInLoss,
     "Check that the targets and the model's outputs are in the range that it is defined for: it "
     "may need another activation on the last layer."},
    {Remedy::kOtherProcess, "Look at the dumps of the other processes."},
    {Remedy::kUntracedCall, "Record again with compilation off."},
});

// The types of one framework, ready to be looked up.
struct KindIndex {
  std::unordered_map<std::string_view, OpFamily> exact;
  std::vector<OpKinds> patterns;
};

const KindIndex& IndexOf(const Framework& framework) {
  static const auto kIndexes = [] {
    std::array<KindIndex, kFrameworks.size()> indexes;
    for (size_t i = 0; i < indexes.size(); ++i) {
      for (const auto& [family, types] : kFrameworks[i]->kinds) {
        for (const std::string_view type : Split(types, " ")) {
          if (type.starts_with('*') || type.ends_with('*')) {
            indexes[i].patterns.push_back({family, type});
          } else {
            indexes[i].exact[type] = family;
          }
        }
      }
    }
    return indexes;
  }();
  return kIndexes[std::find(kFrameworks.begin(), kFrameworks.end(), &framework) -
                  kFrameworks.begin()];
}

bool MatchesPattern(std::string_view type, std::string_view pattern) {
  if (!pattern.starts_with('*')) {
    return pattern.ends_with('*') ? type.starts_with(pattern.substr(0, pattern.size() - 1))
                                  : type == pattern;
  }
  pattern.remove_prefix(1);
  if (!pattern.ends_with('*')) return type.ends_with(pattern);
  return type.find(pattern.substr(0, pattern.size() - 1)) != std::string_view::npos;
}

}  // namespace

const Framework& FrameworkOf(const Dump& dump) {
  for (const Framework* framework : kFrameworks) {
    if (dump.metadata && dump.metadata->framework == framework->name) return *framework;
  }
  return kTensorFlow;
}

OpFamily FamilyOf(const Framework& framework, std::string_view op_type) {
  const KindIndex& index = IndexOf(framework);
  if (const auto found = index.exact.find(op_type); found != index.exact.end())
    return found->second;
  for (const auto& [family, pattern] : index.patterns) {
    if (MatchesPattern(op_type, pattern)) return family;
  }
  return op_type.ends_with('_') && !op_type.ends_with("__")
             ? FamilyOf(framework, op_type.substr(0, op_type.size() - 1))
             : OpFamily::kOther;
}

const OpReason* ReasonOf(const Framework& framework, std::string_view op_type, Faults fault,
                         bool of_gradient) {
  for (const OpReason& reason : framework.reasons) {
    if (reason.is_of_gradient != of_gradient) continue;
    for (const std::string_view pattern : Split(reason.types, " ")) {
      if ((reason.faults & fault) != 0 && MatchesPattern(op_type, pattern)) return &reason;
    }
  }
  return nullptr;
}

std::string_view TextOf(const Framework& framework, Remedy remedy) {
  for (const std::span<const RemedyText> table : {framework.remedies, {kNeutralRemedies}}) {
    for (const RemedyText& row : table) {
      if (row.remedy == remedy) return row.text;
    }
  }
  return "";
}

std::string RecipeFor(const Framework& framework, DebugMode mode) {
  constexpr std::string_view kMode = "{mode}";
  std::string recipe(framework.recipe);
  if (const size_t at = recipe.find(kMode); at != std::string::npos) {
    recipe.replace(at, kMode.size(), NameOf(mode));
  }
  return recipe;
}

}  // namespace loupe
