// All that the search for a root cause knows about one framework. The method reads these tables,
// and names no op, function or setting itself.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "features/frameworks/op_traits.h"
#include "model/dump/dump.h"

namespace loupe {

// The situations for which a verdict has advice. framework.cc has neutral words for each.
enum class Remedy : uint8_t {
  kNone,
  // Those up to kEmptyMean ask for a change to the formula.
  kDivision,
  kLog,
  kLogOfSoftmax,
  kLogOfSigmoid,
  kRootOfNegative,
  kRootAtZero,
  kNormAtZero,
  kPowerOfNegative,
  kPowerOfZero,
  kExp,
  kExpInSoftmax,
  kDomain,
  kSlope,
  kEmptyMean,
  kEmptyInput,
  kSpreadOfOne,
  kCholesky,
  kRepeatedEigenvalues,
  kLabels,
  kAlignment,  // Of a CTC loss.
  kUninitialized,
  kMaskedBranch,  // A selection hid a bad value going forward, and its gradient met it.
  kLateMask,
  kNaNConstant,
  kMask,
  kHalfConstant,  // A number in the program is too large for float16.
  kHalfOverflow,
  kHalfGradient,
  kHalfEpsilon,  // A guard is too small for float16.
  kGrowthOverSteps,
  kGrowthInLoop,
  kOverflowAtStart,  // Before any update.
  kSuddenOverflow,
  kData,
  kLoaded,
  kAssigned,
  kVariable,
  // For a formula that is a library's.
  kBuiltInOptimizer,
  kBuiltInLayer,
  kBuiltInLoss,
  // For what is not on record.
  kUntracedCall,
  kUntracedGradient,
  kOtherProcess,
  kNeverRan,
};

struct RemedyText {
  Remedy remedy;
  std::string_view text;
};

struct OpKinds {
  OpFamily family;
  std::string_view types;  // Separated by spaces. A * at either end stands for any text.
};

// A library function that is recorded as several ops. Where one of them fails and would get the
// remedy `in_place_of`, the verdict speaks of the function.
struct Composite {
  std::string_view function;
  Remedy in_place_of;
  std::string_view what;
  Remedy remedy;
};

// Why some ops make a fault of finite inputs, where their family does not tell.
struct OpReason {
  std::string_view types;  // As in OpKinds.
  Faults faults;
  std::string_view what;
  Remedy remedy;
  bool is_of_gradient = false;
};

struct Framework {
  std::string_view name;  // As in DumpMetadata::framework.
  std::span<const OpKinds> kinds;
  std::span<const Composite> composites;

  // Works out the context of an op from its stack and its name in the graph, which is empty for an
  // eager op. Null if the recorder wrote it down with the stack.
  OpContext (*context_of)(const Code& code, uint32_t stack, std::string_view op_name) = nullptr;

  // Whether the dump shows which values the user took, by ops of the family kOutput, and says
  // whether it dropped records. Otherwise any eager value may have been printed, and loss and
  // filters have to be inferred.
  bool records_outputs = false;

  // Whether a deliberate infinity that turns into NaN is blamed on the op that turned it, rather
  // than on the line that spells it out.
  bool blames_conversion = false;

  // What a line of source holds if it makes a variable, separated by spaces. The name that the line
  // assigns to is then the variable's.
  std::string_view variable_makers;

  std::span<const OpReason> reasons;
  std::span<const RemedyText> remedies;  // Those that differ from the neutral ones.

  // Code that records a dump. "{mode}" stands for the name of a DebugMode.
  std::string_view recipe;
};

extern const Framework kPyTorch;
extern const Framework kTensorFlow;

// The TensorFlow one, unless the dump names another that is known.
const Framework& FrameworkOf(const Dump& dump);

// kOther for a type that is not listed. log_, which works in place, is of the family of log.
OpFamily FamilyOf(const Framework& framework, std::string_view op_type);

// Null if none is listed.
const OpReason* ReasonOf(const Framework& framework, std::string_view op_type, Faults fault,
                         bool of_gradient = false);

std::string_view TextOf(const Framework& framework, Remedy remedy);

std::string RecipeFor(const Framework& framework, DebugMode mode);

}  // namespace loupe
