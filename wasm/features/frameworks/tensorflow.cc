// TensorFlow's and Keras's ops and advice, and how their stacks and names show what an op was for.
#include <algorithm>
#include <array>

#include "base/text.h"
#include "features/frameworks/framework.h"

namespace loupe {
namespace {

constexpr auto kTensorFlowKinds = std::to_array<OpKinds>({
    {OpFamily::kArgument, "Placeholder PlaceholderV2 PlaceholderWithDefault"},
    {OpFamily::kConstant, "Const HostConst _EagerConst"},
    {OpFamily::kIdentity,
     "Identity IdentityN StopGradient PreventGradient Snapshot EnsureShape Enter Exit Merge Switch "
     "NextIteration RefEnter RefSwitch OptionalFromValue OptionalGetValue"},
    {OpFamily::kAssertion, "CheckNumerics CheckNumericsV2"},
    {OpFamily::kCall,
     "If StatelessIf While StatelessWhile Case StatelessCase PartitionedCall "
     "StatefulPartitionedCall __inference_* __forward_* __backward_*"},
    {OpFamily::kHandle, "VarHandleOp"},
    {OpFamily::kRead, "ReadVariableOp ResourceGather ResourceGatherNd Variable VariableV2"},
    {OpFamily::kAssign, "AssignVariableOp Assign"},
    {OpFamily::kUpdate,
     "Assign* Apply* SparseApply* ResourceApply* ResourceSparseApply* ResourceScatter* "
     "ResourceStridedSliceAssign"},
    {OpFamily::kFeed,
     "IteratorGetNext IteratorGetNextSync IteratorGetNextAsOptional DatasetToSingleElement "
     "MultiDeviceIteratorGetNextFromShard PyFunc PyFuncStateless EagerPyFunc DecodeCSV DecodeRaw "
     "ParseExample* ParseSingle* ParseTensor StringToNumber"},
    {OpFamily::kRestore, "RestoreV2"},
    {OpFamily::kDataset, "MakeIterator MultiDeviceIteratorInit *Dataset *DatasetV*"},
    {OpFamily::kOutput, "StringFormat WriteScalarSummary WriteSummary"},
    {OpFamily::kShapeOnly,
     "Shape ShapeN Size Rank ZerosLike OnesLike BroadcastGradientArgs NoOp OptionalHasValue "
     "VariableShape VarIsInitializedOp"},
    {OpFamily::kPredicate,
     "Equal NotEqual Less LessEqual Greater GreaterEqual ArgMax ArgMin Where InTopK InTopKV2 "
     "Multinomial StatelessMultinomial Bucketize"},
    {OpFamily::kFiniteTest, "IsNan IsInf IsFinite"},
    {OpFamily::kRearrange,
     "Fill Reshape ExpandDims Squeeze Transpose Tile BroadcastTo Concat ConcatV2 Pack Unpack Split "
     "SplitV Slice StridedSlice StridedSliceGrad Gather GatherV2 GatherNd Pad PadV2 MirrorPad "
     "ReverseV2 Roll OneHot MatrixBandPart MatrixDiag* MatrixSetDiag* Max Min Maximum Minimum "
     "MaxPool MaxPoolGrad SegmentMax UnsortedSegmentMax UnsortedSegmentMin TopKV2 Relu Relu6 "
     "ReluGrad ClipByValue TensorList* TensorScatterUpdate DynamicStitch DynamicPartition "
     "RaggedTensorToTensor RaggedGather SparseToDense RandomShuffle Floor Ceil Round"},
    {OpFamily::kSelect, "Select SelectV2"},
    {OpFamily::kCast, "Cast"},
    {OpFamily::kSum,
     "Add AddV2 AddN BiasAdd BiasAddGrad Sum Cumsum AvgPool UnsortedSegmentSum SegmentSum "
     "TensorScatterAdd ScatterNd"},
    {OpFamily::kMean, "Mean"},
    {OpFamily::kProduct,
     "Sub Neg Abs Mul MulNoNan DivNoNan MatMul BatchMatMul* Einsum Conv2D* Conv3D* DepthwiseConv* "
     "Prod Cumprod Square SquaredDifference L2Loss TanhGrad SigmoidGrad SoftplusGrad LeakyRelu* "
     "Elu* Selu* ResizeBilinear"},
    {OpFamily::kPow, "Pow"},
    {OpFamily::kBounded, "Tanh Sin Cos Atan Atan2 Erf Erfc Softplus Softsign"},
    {OpFamily::kSigmoid, "Sigmoid"},
    {OpFamily::kDivide, "RealDiv Div Xdivy"},
    {OpFamily::kReciprocal, "Reciprocal Inv"},
    {OpFamily::kLog, "Log Xlogy"},
    {OpFamily::kLog1p, "Log1p Xlog1py"},
    {OpFamily::kSqrt, "Sqrt"},
    {OpFamily::kRsqrt, "Rsqrt"},
    {OpFamily::kRootGradient, "SqrtGrad"},
    {OpFamily::kNorm, "EuclideanNorm"},
    {OpFamily::kNormalize, "FusedBatchNorm FusedBatchNormV2 FusedBatchNormV3"},
    {OpFamily::kExp, "Exp Expm1 Cosh"},
    {OpFamily::kSoftmax, "Softmax LogSoftmax"},
    {OpFamily::kCrossEntropy, "SparseSoftmaxCrossEntropyWithLogits"},
    {OpFamily::kCholesky, "Cholesky"},
    {OpFamily::kBoundedDomain, "Asin Acos Acosh Atanh Erfinv Ndtri Lgamma Digamma"},
});

constexpr auto kTensorFlowComposites = std::to_array<Composite>({
    {"norm", Remedy::kRootAtZero,
     "the gradient of a square root at zero, which is infinite: tf.norm was given a vector of "
     "zeros",
     Remedy::kNormAtZero},
    {"reduce_std", Remedy::kRootAtZero,
     "the gradient of a square root at zero, which is infinite: reduce_std was given equal values",
     Remedy::kNormAtZero},
    {"normalize", Remedy::kDivision, "0/0: a vector of zeros was divided by its norm",
     Remedy::kNormAtZero},
    {"psnr", Remedy::kLog, "log of zero: two images are identical, so their PSNR is infinite",
     Remedy::kNone},
    {"reduce_mean", Remedy::kDivision, "the mean of a row with no elements, which is 0/0",
     Remedy::kEmptyMean},
});

constexpr auto kTensorFlowRemedies = std::to_array<RemedyText>({
    {Remedy::kDivision,
     "Guard the denominator: use tf.math.divide_no_nan, or add a small epsilon to it."},
    {Remedy::kLog,
     "Keep the argument above zero with tf.maximum(x, epsilon), and check why it got there."},
    {Remedy::kLogOfSoftmax,
     "Work from the logits: use tf.nn.log_softmax, or a loss with from_logits=True."},
    {Remedy::kLogOfSigmoid,
     "Work from the logits: use tf.math.log_sigmoid, or a loss with from_logits=True."},
    {Remedy::kRootOfNegative,
     "Clamp the argument with tf.maximum(x, epsilon), and check why it went below zero."},
    {Remedy::kNormAtZero,
     "Write it out with a small epsilon under the root, as tf.math.l2_normalize does, or do "
     "without the root."},
    {Remedy::kExpInSoftmax,
     "Subtract the maximum before taking exp, or use tf.nn.softmax or tf.math.reduce_logsumexp, "
     "which do so."},
    {Remedy::kDomain, "Clip the argument with tf.clip_by_value, a little inside the domain."},
    {Remedy::kEmptyMean,
     "Skip the empty case, or divide the sum by the count with tf.math.divide_no_nan."},
    {Remedy::kCholesky,
     "Add jitter to the diagonal, such as 1e-6 * tf.eye(n), or work in float64."},
    {Remedy::kMaskedBranch,
     "tf.where does not protect a gradient. Make the op's input safe first, with a second "
     "tf.where, so that neither branch is ever bad."},
    {Remedy::kHalfGradient,
     "Use keras.optimizers.LossScaleOptimizer, which skips such steps and lowers the scale, or use "
     "bfloat16."},
    {Remedy::kData,
     "Check the data that is passed in here, for example with np.isfinite(batch).all(), and fill "
     "in or drop what is not finite."},
    {Remedy::kUntracedCall,
     "Turn jit_compile off, and turn dumping on before the function is first called."},
    {Remedy::kUntracedGradient,
     "Put the whole step, gradient tape included, in one tf.function, or call "
     "tf.config.run_functions_eagerly(True), and dump again."},
    {Remedy::kNeverRan,
     "Turn jit_compile off: XLA cannot compile the debugger's ops, and Keras 3 turns it on by "
     "itself on a GPU."},
});

// A frame in one of these places, and in this function if one is given, is of that part of a model.
struct FrameRule {
  std::string_view place;
  std::string_view function;
  Role role;
};

constexpr auto kFrameRules = std::to_array<FrameRule>({
    {"/layers/layer.py", "__call__", Role::kLayer},
    {"/engine/base_layer.py", "__call__", Role::kLayer},
    {"/losses/loss.py", "__call__", Role::kLoss},
    {"/losses.py", "__call__", Role::kLoss},
    {"/trainer.py", "compute_loss", Role::kLoss},
    {"/trainer.py", "compute_metrics", Role::kMetric},
    {"/metrics/", "", Role::kMetric},
    {"/optimizers/", "", Role::kOptimizer},
    {"/regularizers.py", "__call__", Role::kRegularizer},
    {"/saving/", "", Role::kLoading},
    {"/checkpoint/", "", Role::kLoading},
    {"/saved_model/load.py", "", Role::kLoading},
    {"/layers/layer.py", "_get_regularization_losses", Role::kRegularizer},
});

// These wrap the layers, losses and optimizers that have a name worth giving.
constexpr std::string_view kKerasPlumbing =
    "layer base_layer sequential functional model optimizer base_optimizer loss_scale_optimizer "
    "__init__ __call__ call update_state result reduce_values reduce_weighted_values "
    "reduce_to_samplewise_values <lambda> <listcomp>";

bool IsPlumbing(std::string_view name) {
  static const std::vector<std::string_view> kNames = Split(kKerasPlumbing, " ");
  return std::count(kNames.begin(), kNames.end(), name) > 0;
}

bool Holds(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

// "adam" for ".../optimizers/adam.py".
std::string_view ModuleOf(std::string_view path) {
  path.remove_prefix(path.rfind('/') + 1);
  return path.substr(0, path.rfind('.'));
}

// "encoder/lstm_cell" for "sequential_1/encoder_1/while/lstm_cell_1/MatMul", under three layers of
// which the first is the model. Keras 3 enters a layer's scope twice, so a number is always added.
std::string LayerPath(std::string_view op_name, size_t layers, bool is_numbered) {
  std::vector<std::string_view> scopes = Split(op_name, "/");
  scopes.pop_back();
  std::string path;
  size_t depth = 0;
  for (std::string_view scope : scopes) {
    const size_t bar = scope.find_last_not_of("0123456789");
    const bool has_number =
        bar != std::string_view::npos && bar + 1 < scope.size() && scope[bar] == '_';
    if (is_numbered && has_number) scope = scope.substr(0, bar);
    if (scope == "while" || scope == "cond" || (is_numbered && !has_number)) continue;
    if (++depth > layers) break;
    if (depth <= 2) path.clear();
    path += (path.empty() ? "" : "/") + std::string(scope);
  }
  // A layer casts its inputs before it enters its own scope.
  return depth == 1 && layers > 1 ? "" : path;
}

// Reads a stack from its outermost call inwards.
class StackReader {
 public:
  void Read(const Frame& frame, const SourceFile& file) {
    std::string path = file.path;
    std::replace(path.begin(), path.end(), '\\', '/');
    if (!file.is_library) return ReadOwn(frame.function);
    ReadGradient(path, frame.function);
    if (!Holds(path, "keras/") && !Holds(path, "/tensorflow/python/")) return;
    if (Holds(path, "/trainer.py") || Holds(path, "/training.py")) ReadPhase(frame.function);
    for (const FrameRule& rule : kFrameRules) {
      if (Holds(path, rule.place) && (rule.function.empty() || rule.function == frame.function)) {
        Enter(rule.role, path);
      }
    }
    const std::string_view module = ModuleOf(path);
    if (context_.role == Role::kLayer && Holds(path, "/layers/")) {
      if (frame.function == "call" && !IsPlumbing(module)) context_.name = module;
    } else if (context_.role == Role::kOptimizer && Holds(path, "/optimizers/")) {
      if (!IsPlumbing(module)) context_.name = module;
    } else if (Holds(path, "/losses") || Holds(path, "/metrics/")) {
      if (context_.name.empty() && !IsPlumbing(frame.function)) context_.name = frame.function;
    }
  }

  OpContext Finish(std::string_view op_name) && {
    if (context_.role == Role::kLayer && !context_.is_gradient) {
      std::string path = LayerPath(op_name, layers_, is_keras_3_);
      // Eager ops have no names, so only the kind of layer is known.
      if (path.empty() && !context_.name.empty()) path = "of type " + context_.name;
      context_.name = path;
    }
    // AdamW inherits its update from Adam.
    if (context_.role == Role::kOptimizer && op_name.starts_with("adamw")) context_.name = "adamw";
    return std::move(context_);
  }

 private:
  void ReadOwn(const std::string& function) {
    context_.is_built_in = false;
    const bool is_named = context_.role == Role::kLoss || context_.role == Role::kMetric;
    if (is_named && context_.name.empty() && !IsPlumbing(function)) context_.name = function;
    if (context_.role == Role::kLayer) context_.name.clear();
    if (function == "compute_loss" && context_.phase != Phase::kUnknown)
      context_.role = Role::kLoss;
  }

  // The gradient of Sqrt is computed by a function _SqrtGrad, and that of SelectV2 by
  // _SelectGradV2.
  void ReadGradient(std::string_view path, std::string_view function) {
    if (Holds(path, "/imperative_grad.py") || Holds(path, "/gradients_util.py")) {
      context_.is_gradient = true;
      context_.is_built_in = true;
      context_.gradient_of.clear();
    }
    const size_t grad = function.rfind("Grad");
    if (context_.is_gradient && context_.gradient_of.empty() && Holds(path, "_grad.py") &&
        function.starts_with('_') && grad != std::string_view::npos) {
      context_.gradient_of = function.substr(1, grad - 1);
    }
  }

  void ReadPhase(std::string_view function) {
    if (function == "fit" || function == "train_on_batch") context_.phase = Phase::kTraining;
    if (function == "evaluate" || function == "test_on_batch") {
      context_.phase = context_.phase == Phase::kTraining ? Phase::kValidation : Phase::kEvaluation;
    }
    if (function == "predict" || function == "predict_on_batch")
      context_.phase = Phase::kPrediction;
  }

  void Enter(Role role, std::string_view path) {
    // A metric may be computed by a loss, and loading a model builds its layers.
    const bool is_settled = context_.role == Role::kMetric || context_.role == Role::kLoading;
    if (role == Role::kLayer) {
      ++layers_;
      is_keras_3_ = Holds(path, "/layers/layer.py");
    }
    context_.is_built_in = true;
    if (is_settled || role == context_.role) return;
    context_.role = role;
    context_.name.clear();
  }

  OpContext context_;
  size_t layers_ = 0;
  bool is_keras_3_ = false;
};

OpContext TensorFlowContext(const Code& code, uint32_t stack, std::string_view op_name) {
  StackReader reader;
  if (stack != kNone) {
    for (const uint32_t id : code.stacks()[stack].frames) {
      const Frame& frame = code.frames()[id];
      if (const SourceFile* file = code.FileOf(frame)) reader.Read(frame, *file);
    }
  }
  return std::move(reader).Finish(op_name);
}

}  // namespace

const Framework kTensorFlow = {
    .kinds = kTensorFlowKinds,
    .composites = kTensorFlowComposites,
    .context_of = TensorFlowContext,
    .variable_makers = "Variable( add_weight( add_variable(",
    .remedies = kTensorFlowRemedies,
    .recipe =
        "# Turn jit_compile off too: model.compile(..., jit_compile=False)\n"
        "tf.debugging.experimental.enable_dump_debug_info(\n"
        "    \"debug\", tensor_debug_mode=\"{mode}\", circular_buffer_size=-1,\n"
        "    op_regex=None, tensor_dtypes=None)"};

}  // namespace loupe
