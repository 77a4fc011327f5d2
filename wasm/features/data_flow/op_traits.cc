#include "features/data_flow/op_traits.h"

#include <unordered_map>

#include "base/text.h"

namespace loupe {
namespace {

using enum OpFamily;

std::unordered_map<std::string_view, OpFamily> MakeFamilies() {
  const std::initializer_list<std::pair<OpFamily, std::string_view>> members = {
      {kArgument, "Placeholder PlaceholderV2 PlaceholderWithDefault"},
      {kConstant, "Const HostConst _EagerConst"},
      {kIdentity,
       "Identity IdentityN StopGradient PreventGradient Snapshot EnsureShape CheckNumerics "
       "CheckNumericsV2 Enter Exit Merge Switch NextIteration RefEnter RefSwitch "
       "OptionalFromValue OptionalGetValue"},
      {kCall,
       "If StatelessIf While StatelessWhile Case StatelessCase PartitionedCall "
       "StatefulPartitionedCall"},
      {kHandle, "VarHandleOp"},
      {kRead, "ReadVariableOp ResourceGather ResourceGatherNd Variable VariableV2"},
      {kFeed,
       "IteratorGetNext IteratorGetNextSync IteratorGetNextAsOptional "
       "MultiDeviceIteratorGetNextFromShard RestoreV2 PyFunc PyFuncStateless EagerPyFunc"},
      {kShapeOnly, "Shape ShapeN Size Rank ZerosLike OnesLike BroadcastGradientArgs NoOp"},
      {kPredicate,
       "Equal NotEqual Less LessEqual Greater GreaterEqual IsNan IsInf IsFinite ArgMax ArgMin "
       "Where InTopK InTopKV2 Multinomial StatelessMultinomial Bucketize"},
      {kRearrange,
       "Select SelectV2 Fill Reshape ExpandDims Squeeze Transpose Tile BroadcastTo Concat ConcatV2 "
       "Pack Unpack Split SplitV Slice StridedSlice StridedSliceGrad Gather GatherV2 GatherNd Pad "
       "PadV2 ReverseV2 OneHot MatrixBandPart Max Min Maximum Minimum MaxPool Relu ClipByValue "
       "TensorListPushBack TensorListPopBack TensorListGetItem TensorListSetItem TensorListStack "
       "TensorListFromTensor"},
      {kCast, "Cast"},
      {kSum, "Add AddV2 AddN BiasAdd BiasAddGrad Sum Mean AvgPool UnsortedSegmentSum"},
      {kProduct,
       "Sub Neg Abs Mul MatMul BatchMatMul BatchMatMulV2 BatchMatMulV3 Einsum Conv2D Conv3D Prod "
       "Square SquaredDifference L2Loss"},
      {kDivide, "RealDiv Div Xdivy"},
      {kReciprocal, "Reciprocal Inv"},
      {kLog, "Log Log1p"},
      {kSqrt, "Sqrt"},
      {kRsqrt, "Rsqrt"},
      {kRootGradient, "SqrtGrad"},
      {kPow, "Pow"},
      {kExp, "Exp Expm1"},
      {kSoftmax, "Softmax LogSoftmax"},
      {kBoundedDomain, "Asin Acos Acosh Atanh Erfinv Ndtri"},
  };
  std::unordered_map<std::string_view, OpFamily> families;
  for (const auto& [family, types] : members) {
    for (const std::string_view type : Split(types, " ")) families[type] = family;
  }
  return families;
}

bool StartsWithAny(std::string_view text, std::initializer_list<std::string_view> prefixes) {
  return std::any_of(prefixes.begin(), prefixes.end(),
                     [text](std::string_view prefix) { return text.starts_with(prefix); });
}

}  // namespace

OpFamily FamilyOf(std::string_view op_type) {
  static const auto kFamilies = MakeFamilies();
  if (const auto found = kFamilies.find(op_type); found != kFamilies.end()) return found->second;
  if (StartsWithAny(op_type, {"__inference_", "__forward_", "__backward_"})) return kCall;
  const bool writes = StartsWithAny(
      op_type, {"Assign", "Apply", "SparseApply", "ResourceApply", "ResourceSparseApply",
                "ResourceScatter", "ResourceStridedSliceAssign"});
  return writes ? kWrite : kOther;
}

bool CanMake(OpFamily family, Faults faults) {
  switch (family) {
    case kOther:
    case kDivide:
    case kLog:
    case kRsqrt:
    case kRootGradient:
    case kPow:
    case kBoundedDomain:
      return true;
    case kSqrt:
      return (faults & (kNaN | kUnspecified)) != 0;
    case kSoftmax:
      return false;
    default:
      return IsArithmetic(family) && (faults & (kInf | kUnspecified)) != 0;
  }
}

Faults FaultsLeadingTo(OpFamily family, Faults fault) {
  if (CarriesNoElements(family)) return 0;
  if (fault == kUnspecified) return kAnyFault;
  const bool is_nan = fault == kNaN;
  Faults faults = is_nan ? kNaN | kInf : kInf;
  switch (family) {
    case kArgument:
    case kConstant:
    case kIdentity:
    case kRearrange:
    case kCast:
    case kExp:  // Of -Inf it is 0, so +Inf needs +Inf; and -Inf never comes out.
      faults = fault;
      break;
    case kSum:
      if (!is_nan) faults = fault;
      break;
    case kLog:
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
