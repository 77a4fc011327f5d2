// Inputs, constants, variables, lists, and the ops that only hand a tensor on.
#include <algorithm>
#include <utility>

#include "io/wire.h"
#include "model/graph/shape_rule.h"
#include "model/tensor/tensor_proto.h"

namespace loupe {
namespace {

// Reads the dtype and shape in place, since the elements may be a model's weights.
TensorType TypeOfConstant(Bytes proto) {
  int32_t dtype = 0;
  pb::Shape shape;
  for (WireReader reader(proto); reader.more();) {
    const uint32_t key = reader.Key();
    if (key == VarintField(1)) {
      dtype = static_cast<int32_t>(reader.Varint());
    } else if (key == BytesField(2)) {
      if (!Parse(reader.Delimited(), shape)) shape.set_unknown_rank(true);
    } else if (key < 0x80 && (key & 7) == 2) {
      reader.Delimited();
    } else if (key < 0x80 && (key & 7) == 0) {
      reader.Varint();
    } else {
      break;
    }
  }
  return TypeFrom(dtype, shape);
}

void Constant(OpSite& op) {
  const auto& value = AttributeOf(op.node, "value");
  TensorFacts& out = op.out();
  if (!value.has_tensor()) return;
  Complete(out, TypeOfConstant(value.tensor()));
  if (out.dtype != kInt32Type && out.dtype != DType::kInt64) return;
  constexpr size_t kMostBytes = 4096;  // Far more than kMaxValues integers take.
  if (value.tensor().size() > kMostBytes) return;
  pb::Tensor proto;
  if (std::cmp_greater(out.elements(), kMaxValues) || !Parse(value.tensor(), proto)) return;
  const Result<Tensor> tensor = DecodeTensor(proto);
  if (!tensor || tensor->dtype() != out.dtype || tensor->size() > kMaxValues) return;
  out.values.emplace();
  for (uint64_t i = 0; i < tensor->size(); ++i) {
    const double limit = kMaxExtent;
    out.values->push_back(static_cast<int64_t>(std::clamp(tensor->Number(i), -limit, limit)));
  }
}

TensorType DeclaredType(const OpSite& op) {
  const auto& shape = AttributeOf(op.node, "shape");
  if (!shape.has_shape()) return {op.dtype};
  return TypeFrom(static_cast<int32_t>(op.dtype), shape.shape());
}

void SetHandle(OpSite& op, DType dtype, TensorType content) {
  op.out() = {{dtype, Extents{}}, std::nullopt, std::make_shared<TensorType>(std::move(content))};
}

void Input(OpSite& op) {
  Complete(op.out(), DeclaredType(op));
  if (op.dtype != DType::kResource) return;
  op.out().shape.emplace();
  const TensorType content = TypeFromLists(AttributeOf(op.node, "_handle_dtypes"),
                                           AttributeOf(op.node, "_handle_shapes"), 0);
  if (content.shape) SetHandle(op, DType::kResource, content);
}

void Components(OpSite& op) {
  const bool is_queue = op.node.op().starts_with("Queue");
  const auto& dtypes = AttributeOf(op.node, is_queue ? "component_types" : "output_types");
  for (int slot = 0; slot < std::min(dtypes.list().type_size(), kMaxOutputs); ++slot) {
    TensorFacts& out = op.out(static_cast<size_t>(slot));
    out = {TypeFromLists(dtypes, AttributeOf(op.node, "output_shapes"), slot)};
    // A gradient takes what a branch kept for it out of an optional.
    if (dtypes.list().type_size() == 1 && op.in(0).content) Complete(out, *op.in(0).content);
  }
}

void ContentOfHandle(OpSite& op) {
  op.out();
  if (op.in(0).content) Complete(op.out(), *op.in(0).content);
}

void HandOn(OpSite& op) {
  op.out() = op.in(0);
  Complete(op.out(), {op.dtype});
}

void RandomOp(OpSite& op) {
  op.dtype = op.Type("dtype", op.Type("Tout", DType::kFloat32));
  AsSpelled<0>(op);
}

// A list of `length` elements of some shape.
void SetList(OpSite& op, int64_t length, std::optional<Extents> element) {
  if (element) element->insert(element->begin(), std::max<int64_t>(length, -1));
  SetHandle(op, kVariantType, {op.dtype, element ? element : Extents{length}});
}

int64_t ListLength(const OpSite& op) {
  const auto& list = op.in(0).content;
  return list && list->shape && !list->shape->empty() ? list->shape->front() : -1;
}

std::optional<Extents> ListElement(const OpSite& op) {
  const auto& list = op.in(0).content;
  if (!list || !list->shape || list->shape->empty()) return std::nullopt;
  return Extents(list->shape->begin() + 1, list->shape->end());
}

void Opaque(OpSite& op, DType dtype) { op.out() = {{dtype, Extents{}}}; }

constexpr ShapeRule kSourceRules[] = {
    {"NoOp Assert _Retval _Send SaveV2 ControlTrigger MakeIterator", [](OpSite&) {}},
    {"Const HostConst", Constant},
    {"Placeholder PlaceholderV2 PlaceholderWithDefault _Arg Variable VariableV2", Input},
    {"IteratorGetNext IteratorGetNextSync OptionalGetValue QueueDequeueV2 QueueDequeueManyV2 "
     "QueueDequeueUpToV2",
     Components},
    {"VarHandleOp", [](OpSite& op) { SetHandle(op, DType::kResource, DeclaredType(op)); }},
    {"ReadVariableOp TensorListStack", ContentOfHandle},
    {"Identity RefIdentity StopGradient PreventGradient Snapshot CheckNumerics CheckNumericsV2 "
     "EnsureShape Enter RefEnter Exit RefExit NextIteration RefNextIteration LoopCond "
     "DebugIdentityV2 DeepCopy",
     HandOn},
    {"IdentityN",
     [](OpSite& op) {
       for (size_t i = 0; i < op.inputs.size(); ++i) op.out(i) = op.in(i);
     }},
    {"Switch RefSwitch",
     [](OpSite& op) {
       op.out(1) = op.in(0);
       op.out(0) = op.in(0);
     }},
    {"Merge RefMerge",
     [](OpSite& op) {
       op.out(1) = {{kInt32Type, Extents{}}};
       for (size_t i = 0; i < op.inputs.size(); ++i) Complete(op.out(), op.in(i));
       op.out().content = op.in(0).content;
     }},
    {"RandomUniform RandomStandardNormal TruncatedNormal RandomUniformInt StatelessRandomUniform "
     "StatelessRandomNormal StatelessTruncatedNormal StatelessRandomUniformV2 "
     "StatelessRandomNormalV2 StatelessTruncatedNormalV2 StatelessRandomUniformIntV2",
     RandomOp},
    {"StatelessRandomGetKeyCounter",
     [](OpSite& op) {
       op.out(1) = {{DType::kUint64, Extents{2}}};
       op.out(0) = {{DType::kUint64, Extents{1}}};
     }},
    {"TensorListFromTensor OptionalFromValue",
     [](OpSite& op) { SetHandle(op, kVariantType, op.in(0)); }},
    {"TensorListReserve EmptyTensorList",
     [](OpSite& op) { SetList(op, op.Scalar(1).value_or(-1), op.SpelledShape(0)); }},
    {"TensorListSetItem", [](OpSite& op) { SetList(op, ListLength(op), op.shape(2)); }},
    {"TensorListPushBack", [](OpSite& op) { SetList(op, ListLength(op), op.shape(1)); }},
    {"TensorListGetItem", [](OpSite& op) { op.out().shape = ListElement(op); }},
    {"TensorListPopBack",
     [](OpSite& op) {
       op.out(1).shape = ListElement(op);
       op.out(0) = op.in(0);
     }},
    {"IteratorV2 AnonymousIteratorV3 OneShotIterator SummaryWriter",
     [](OpSite& op) { Opaque(op, DType::kResource); }},
    {"IteratorGetNextAsOptional OptionalNone", [](OpSite& op) { Opaque(op, kVariantType); }},
    {"OptionalHasValue VarIsInitializedOp IsVariableInitialized",
     [](OpSite& op) { Opaque(op, DType::kBool); }},
    {"ScalarSummary HistogramSummary ImageSummary MergeSummary TensorSummaryV2",
     [](OpSite& op) { Opaque(op, DType::kString); }},
};

}  // namespace

std::span<const ShapeRule> SourceRules() { return kSourceRules; }

}  // namespace loupe
