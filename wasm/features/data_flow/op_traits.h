// What kinds of op do to NaNs and infinities, by IEEE arithmetic. An op that is not listed here
// is assumed to be able to pass on, or to make, any of them.
#pragma once

#include <cstdint>
#include <string_view>

#include "model/dump/health.h"

namespace loupe {

enum class OpFamily : uint8_t {
  kOther,
  // Structure.
  kArgument,   // Its value comes from outside its graph.
  kConstant,   // Its value is written in the graph.
  kIdentity,   // Returns an input unchanged.
  kCall,       // Runs other graphs: a function, a branch or a loop.
  kHandle,     // Names a variable.
  kRead,       // Reads a variable.
  kWrite,      // Changes a variable.
  kFeed,       // Delivers data from outside the program's ops.
  kShapeOnly,  // Looks at no element.
  kPredicate,  // Looks at elements, and gives booleans or indices.
  kRearrange,  // Copies or picks elements.
  // Arithmetic.
  kCast,
  kSum,      // Keeps the sign of an infinity.
  kProduct,  // May flip it. Includes differences.
  kDivide,
  kReciprocal,
  kLog,
  kSqrt,
  kRsqrt,
  kRootGradient,
  kPow,
  kExp,
  kSoftmax,
  kBoundedDomain,  // Defined on an interval only.
};

// kOther for an op type that is not listed.
OpFamily FamilyOf(std::string_view op_type);

inline bool IsArithmetic(OpFamily family) { return family >= OpFamily::kCast; }

// Whether no element of an input, good or bad, is found in such an op's output.
inline bool CarriesNoElements(OpFamily family) {
  return family == OpFamily::kShapeOnly || family == OpFamily::kPredicate ||
         family == OpFamily::kHandle;
}

// Whether such an op only ever computes on floats.
inline bool IsFloatOnly(OpFamily family) {
  return family >= OpFamily::kDivide && family != OpFamily::kPow;
}

// Whether it can produce one of `faults` from finite inputs.
bool CanMake(OpFamily family, Faults faults);

// The faults in an input that can lead to `fault`, a single bit, in the output.
Faults FaultsLeadingTo(OpFamily family, Faults fault);

}  // namespace loupe
