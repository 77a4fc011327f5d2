// What kinds of op do to NaNs and infinities, by IEEE arithmetic. Each framework's table sorts its
// ops into these families.
#pragma once

#include <cstdint>

#include "model/dump/health.h"

namespace loupe {

enum class OpFamily : uint8_t {
  kOther,  // Assumed to be able to pass on, or to make, any fault.
  // Structure.
  kArgument,       // Its value comes from outside its graph.
  kConstant,       // Its value is written in the program.
  kUninitialized,  // Its value is whatever the memory held.
  kIdentity,       // Returns an input unchanged.
  kAssertion,      // Likewise, but stops the program if that is not finite.
  kCall,           // Runs other graphs: a function, a branch or a loop.
  kHandle,         // Names a variable.
  kRead,           // Reads a variable.
  kAssign,         // Replaces the whole of a variable.
  kUpdate,         // Changes a variable in place, with a result that is not recorded.
  kFeed,           // Delivers data from outside the program's ops.
  kRestore,        // Delivers a saved variable.
  kUnrecorded,     // Delivers a tensor whose making the recorder did not see.
  kReceive,        // Delivers what other processes computed.
  kSkippedStep,    // Marks a step whose update a loss scaler left out.
  kStall,          // Takes a bad gradient once the scaler leaves out every update.
  kFailure,        // Takes the bad value over which the program stopped.
  kDataset,        // Makes a stage of an input pipeline.
  kOutput,         // Hands a value to the user: a loss, or something printed.
  kShapeOnly,      // Looks at no element.
  kPredicate,      // Looks at elements, and gives booleans or indices.
  kFiniteTest,     // A predicate that asks whether they are NaN or infinite.
  kRearrange,      // Copies or picks elements.
  kSelect,         // Picks them by a condition.
  // Arithmetic.
  kCast,
  kSum,  // Keeps the sign of an infinity.
  kMean,
  kProduct,  // May flip it. Includes differences.
  kPow,
  // Arithmetic on floats only.
  kBounded,  // Finite for any finite input.
  kSigmoid,
  kDivide,
  kReciprocal,
  kLog,
  kLog1p,
  kSqrt,
  kRsqrt,
  kRootGradient,
  kNorm,
  kSpread,     // A variance or a standard deviation.
  kNormalize,  // Divides by one.
  kExp,
  kSoftmax,
  kCrossEntropy,
  kCholesky,
  kBoundedDomain,  // Defined on a part of the line only.
};

inline bool IsArithmetic(OpFamily family) { return family >= OpFamily::kCast; }

inline bool IsFloatOnly(OpFamily family) { return family >= OpFamily::kBounded; }

inline bool IsWrite(OpFamily family) {
  return family == OpFamily::kAssign || family == OpFamily::kUpdate;
}

inline bool IsPredicate(OpFamily family) {
  return family == OpFamily::kPredicate || family == OpFamily::kFiniteTest;
}

inline bool IsPassThrough(OpFamily family) {
  return family == OpFamily::kIdentity || family == OpFamily::kAssertion;
}

inline bool PicksElements(OpFamily family) {
  return family == OpFamily::kRearrange || family == OpFamily::kSelect;
}

// Whether no element of an input, good or bad, is found in such an op's output.
inline bool CarriesNoElements(OpFamily family) {
  return family == OpFamily::kShapeOnly || IsPredicate(family) || family == OpFamily::kHandle;
}

// Whether it fails on some inputs of ordinary size, as a quotient or a logarithm does.
bool HasSingularity(OpFamily family);

// Whether it makes an infinity of finite inputs only when the result is too large to hold.
bool CanOnlyOverflow(OpFamily family);

// Whether it can produce one of `faults` from finite inputs.
bool CanMake(OpFamily family, Faults faults);

// The faults in an input that can lead to `fault`, a single bit, in the output.
Faults FaultsLeadingTo(OpFamily family, Faults fault);

}  // namespace loupe
