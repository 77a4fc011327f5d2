#include "features/frameworks/op_traits.h"

namespace loupe {

bool HasSingularity(OpFamily family) {
  using enum OpFamily;
  return family == kPow || (family >= kDivide && family <= kNormalize) || family == kCholesky ||
         family == kBoundedDomain;
}

bool CanOnlyOverflow(OpFamily family) {
  using enum OpFamily;
  return (family >= kCast && family <= kProduct) || family == kExp;
}

bool CanMake(OpFamily family, Faults faults) {
  using enum OpFamily;
  if (family == kSqrt) return (faults & (kNaN | kUnspecified)) != 0;
  if (family == kExp) return (faults & (kPosInf | kUnspecified)) != 0;
  if (CanOnlyOverflow(family)) return (faults & (kInf | kUnspecified)) != 0;
  return family == kOther || family == kCrossEntropy || HasSingularity(family);
}

Faults FaultsLeadingTo(OpFamily family, Faults fault) {
  using enum OpFamily;
  if (CarriesNoElements(family)) return 0;
  if (fault == kUnspecified) return kAnyFault;
  const bool is_nan = fault == kNaN;
  Faults faults = is_nan ? kNaN | kInf : kInf;
  switch (family) {
    case kArgument:
    case kConstant:
    case kIdentity:
    case kAssertion:
    case kFeed:
    case kRearrange:
    case kSelect:
    case kSigmoid:
    case kCast:
    case kExp:  // Of -Inf it is 0, so +Inf needs +Inf; and -Inf never comes out.
      faults = fault;
      break;
    case kSum:
    case kMean:
      if (!is_nan) faults = fault;
      break;
    case kLog:
    case kLog1p:
    case kSqrt:
      faults = is_nan ? kNaN | kNegInf : fault & kPosInf;
      break;
    case kRsqrt:
      faults = is_nan ? kNaN | kNegInf : 0;
      break;
    case kReciprocal:
      faults = fault & kNaN;
      break;
    default:
      break;
  }
  return faults | kUnspecified;
}

}  // namespace loupe
