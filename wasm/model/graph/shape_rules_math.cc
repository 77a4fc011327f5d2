// Elementwise ops, reductions and products.
#include <algorithm>
#include <array>
#include <utility>

#include "base/text.h"
#include "model/graph/shape_rule.h"

namespace loupe {
namespace {

int64_t Compute(std::string_view op, int64_t a, int64_t b) {
  if (a == kUnknownValue || b == kUnknownValue) return kUnknownValue;
  if (op == "Add" || op == "AddV2" || op == "Sum") return a + b;
  if (op == "Sub") return a - b;
  if (op == "Mul" || op == "Prod") return ClampedProduct(a, b);
  if (op == "Maximum" || op == "Max") return std::max(a, b);
  if (op == "Minimum" || op == "Min") return std::min(a, b);
  if (b == 0) return kUnknownValue;
  const int64_t remainder = ((a % b) + b) % b;
  if (op == "FloorMod") return remainder;
  return op == "FloorDiv" ? (a - remainder) / b : kUnknownValue;
}

void Binary(OpSite& op) {
  op.out().shape = Broadcast(op.shape(0), op.shape(1));
  const auto& a = op.in(0).values;
  const auto& b = op.in(1).values;
  if (!a || !b || a->empty() || b->empty()) return;
  if (a->size() != 1 && b->size() != 1 && op.shape(0) != op.shape(1)) return;
  Extents& values = op.out().values.emplace();
  for (size_t i = 0; i < std::max(a->size(), b->size()); ++i) {
    values.push_back(Compute(op.node.op(), (*a)[i % a->size()], (*b)[i % b->size()]));
  }
}

void Reduce(OpSite& op, bool keeps_axes) {
  op.out();
  const Extents* axes = op.Values(1);
  if (!op.shape(0)) return;
  Extents shape = *op.shape(0);
  if (axes == nullptr) {
    if (keeps_axes) op.out().shape = Extents(shape.size(), -1);
    return;
  }
  constexpr int64_t kGone = -2;
  for (const int64_t axis : *axes) {
    if (const auto at = AxisIn(axis, shape.size())) shape[*at] = keeps_axes ? 1 : kGone;
  }
  std::erase(shape, kGone);
  op.out().shape = std::move(shape);
  if (!IsListed(op.node.op(), "Prod Sum Max Min") || !op.in(0).values) return;
  std::optional<int64_t> total;
  for (const int64_t value : *op.in(0).values) {
    total = total ? Compute(op.node.op(), *total, value) : value;
  }
  op.out().values = Extents{total.value_or(op.node.op() == "Prod" ? 1 : kUnknownValue)};
}

// The axes that the gradient of each side of a broadcast is summed over.
void BroadcastGradientAxes(OpSite& op) {
  op.out(1).shape = Extents{-1};
  op.out(0).shape = Extents{-1};
  const std::array<const Extents*, 2> sides = {op.Values(0), op.Values(1)};
  if (sides[0] == nullptr || sides[1] == nullptr) return;
  const size_t rank = std::max(sides[0]->size(), sides[1]->size());
  for (size_t side = 0; side < 2; ++side) {
    const size_t lacking = rank - sides[side]->size();
    Extents axes;
    for (size_t axis = 0; axis < rank && *sides[0] != *sides[1]; ++axis) {
      if (axis < lacking || (*sides[side])[axis - lacking] == 1) {
        axes.push_back(static_cast<int64_t>(axis));
      }
    }
    op.SetVector(std::move(axes), side);
  }
}

void MatrixProduct(OpSite& op) {
  const auto leading = [&op](size_t input) -> std::optional<Extents> {
    const auto& shape = op.shape(input);
    if (op.node.op().find("Batch") == std::string::npos) return Extents{};
    if (!shape || shape->size() < 2) return std::nullopt;
    return Extents(shape->begin(), shape->end() - 2);
  };
  auto& shape = op.out().shape = Broadcast(leading(0), leading(1));
  if (!shape) return;
  shape->push_back(op.Extent(0, op.Flag("transpose_a") || op.Flag("adj_x") ? -1 : -2));
  shape->push_back(op.Extent(1, op.Flag("transpose_b") || op.Flag("adj_y") ? -2 : -1));
}

void Einsum(OpSite& op) {
  op.out();
  const auto sides = Split(AttributeOf(op.node, "equation").s(), "->");
  if (sides.size() != 2) return;
  std::array<int64_t, 256> extents;
  extents.fill(-1);
  std::optional<Extents> ellipsis = Extents{};
  size_t input = 0;
  for (const std::string_view labels : Split(sides[0], ",")) {
    const size_t dots = labels.find("...");
    for (size_t i = 0; i < labels.size(); ++i) {
      const auto axis =
          static_cast<int64_t>(i) - static_cast<int64_t>(i < dots ? 0 : labels.size());
      int64_t& extent = extents[static_cast<uint8_t>(labels[i])];
      extent = std::max(extent, op.Extent(input, axis));
    }
    const auto& shape = op.shape(input++);
    if (dots == std::string_view::npos) continue;
    if (!shape || shape->size() + 3 < labels.size()) return;
    const auto spanned = std::span(*shape).subspan(dots, shape->size() + 3 - labels.size());
    ellipsis = Broadcast(ellipsis, Extents(spanned.begin(), spanned.end()));
  }
  Extents& shape = op.out().shape.emplace();
  const size_t dots = sides[1].find("...");
  for (size_t i = 0; i < sides[1].size(); ++i) {
    if (i == dots && ellipsis) shape.insert(shape.end(), ellipsis->begin(), ellipsis->end());
    if (sides[1][i] != '.') shape.push_back(extents[static_cast<uint8_t>(sides[1][i])]);
  }
}

constexpr ShapeRule kMathRules[] = {
    {"Abs Acos Acosh Asin Asinh Atan Atanh BiasAdd BiasAddV1 Ceil ClipByValue Conj Cos Cosh "
     "Cumprod "
     "Cumsum CumulativeLogsumexp Digamma Elu Erf Erfc Erfinv Exp Expm1 Floor Inv Invert "
     "LRN LeakyRelu Lgamma Log Log1p LogSoftmax LogicalNot MatrixBandPart "
     "MatrixInverse Cholesky Neg OnesLike Reciprocal Relu Relu6 ReverseSequence ReverseV2 Rint "
     "Roll Round Rsqrt Selu Sigmoid Sign Sin Sinh Softmax Softplus Softsign Sqrt Square Tan Tanh "
     "ZerosLike TensorScatterAdd TensorScatterUpdate FakeQuantWithMinMaxVars RandomShuffle "
     "CollectiveReduceV2 NcclAllReduce",
     LikeInput<0>},
    {"AddN AccumulateNV2 EluGrad LeakyReluGrad LRNGrad ReciprocalGrad Relu6Grad ReluGrad RsqrtGrad "
     "SeluGrad SigmoidGrad SoftplusGrad SoftsignGrad SqrtGrad TanhGrad",
     [](OpSite& op) {
       for (size_t i = 0; i < op.inputs.size(); ++i) Complete(op.out(), op.in(i));
     }},
    {"Add AddV2 Atan2 BitwiseAnd BitwiseOr BitwiseXor Div DivNoNan FloorDiv FloorMod LeftShift "
     "Maximum Minimum Mod Mul MulNoNan Pow RealDiv RightShift SquaredDifference Sub TruncateDiv "
     "TruncateMod Xdivy Xlog1py Xlogy",
     Binary},
    {"Equal NotEqual Greater GreaterEqual Less LessEqual LogicalAnd LogicalOr ApproximateEqual",
     [](OpSite& op) {
       op.out() = {{DType::kBool, Broadcast(op.shape(0), op.shape(1))}};
     }},
    {"IsFinite IsInf IsNan",
     [](OpSite& op) {
       op.out() = {{DType::kBool, op.shape(0)}};
     }},
    {"InTopKV2",
     [](OpSite& op) {
       op.out() = {{DType::kBool, op.shape(1)}};
     }},
    {"Real Imag ComplexAbs Angle",
     [](OpSite& op) {
       op.out() = {{op.Type("Tout", DType::kFloat32), op.shape(0)}};
     }},
    {"Cast",
     [](OpSite& op) {
       op.out() = {{op.Type("DstT", DType::kInvalid), op.shape(0)}, op.in(0).values};
     }},
    {"Select", LikeInput<1>},
    {"SelectV2",
     [](OpSite& op) {
       op.out().shape = Broadcast(op.shape(0), Broadcast(op.shape(1), op.shape(2)));
     }},
    {"Sum Mean Prod Max Min All Any EuclideanNorm",
     [](OpSite& op) { Reduce(op, op.Flag("keep_dims")); }},
    {"ArgMax ArgMin",
     [](OpSite& op) {
       op.dtype = op.Type("output_type", DType::kInt64);
       Reduce(op, false);
     }},
    {"L2Loss", [](OpSite& op) { op.out().shape.emplace(); }},
    {"BroadcastGradientArgs", BroadcastGradientAxes},
    {"BroadcastArgs",
     [](OpSite& op) {
       op.out().shape = Extents{-1};
       if (op.Values(0) == nullptr || op.Values(1) == nullptr) return;
       op.SetVector(Broadcast(op.in(0).values, op.in(1).values).value_or(Extents{}));
     }},
    {"MatMul _FusedMatMul BatchMatMul BatchMatMulV2 BatchMatMulV3", MatrixProduct},
    {"Einsum", Einsum},
};

}  // namespace

std::span<const ShapeRule> MathRules() { return kMathRules; }

}  // namespace loupe
