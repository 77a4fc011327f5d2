// PyTorch's ops and advice. The types are ATen's, and those that python/tensorloupe/recorder adds.
#include <array>

#include "features/frameworks/framework.h"

namespace loupe {
namespace {

constexpr auto kPyTorchKinds = std::to_array<OpKinds>({
    {OpFamily::kConstant,
     "python_number tensor_literal scalar_tensor full full_like new_full fill"},
    {OpFamily::kUninitialized, "empty"},
    {OpFamily::kAssign, "parameter buffer state"},
    {OpFamily::kFeed, "tensor from_numpy from_file set_"},
    {OpFamily::kRestore, "load"},
    {OpFamily::kUnrecorded, "unrecorded"},
    {OpFamily::kReceive,
     "allreduce* allgather* _allgather* all_reduce* all_gather* alltoall* all_to_all* broadcast_ "
     "reduce_* _reduce_scatter* recv_* gather_"},
    {OpFamily::kSkippedStep, "skipped_step"},
    {OpFamily::kStall, "skipped_steps"},
    {OpFamily::kFailure, "failure"},
    {OpFamily::kOutput, "backward loss item numpy tolist print choice last_test"},
    {OpFamily::kPredicate,
     "eq ne lt le gt ge logical_* argmax argmin argsort nonzero count_nonzero any all bucketize "
     "searchsorted multinomial signbit"},
    {OpFamily::kFiniteTest, "isnan isinf isposinf isneginf isfinite ignoring_nan"},
    {OpFamily::kRearrange,
     "view clone _pin_memory cat stack index index_select index_put _index_put_impl index_copy "
     "index_fill "
     "gather scatter take masked_select embedding repeat flip roll triu tril diag_embed "
     "constant_pad_nd reflection_pad* replication_pad* max min amax amin maximum minimum clamp* "
     "hardtanh* relu threshold* max_pool* adaptive_max_pool* topk sort median floor ceil round "
     "trunc slice_backward select_backward diagonal_backward upsample_nearest* im2col"},
    {OpFamily::kSelect, "where masked_fill masked_scatter"},
    {OpFamily::kCast, "_to_copy copy to"},
    {OpFamily::kSum, "sum cumsum scatter_add index_add avg_pool* _adaptive_avg_pool* trace"},
    {OpFamily::kMean, "mean"},
    // PyTorch's add can subtract, by its alpha.
    {OpFamily::kProduct,
     "add sub rsub neg abs mul lerp addcmul mm bmm mv dot addmm addmv addbmm baddbmm matmul linear "
     "einsum conv* prod cumprod native_dropout* mse_loss* l1_loss smooth_l1_loss* huber_loss* "
     "binary_cross_entropy_with_logits gelu* silu* elu* mish* leaky_relu* hardswish* _prelu* "
     "softplus* log_sigmoid* tanh_backward sigmoid_backward nll_loss_backward nll_loss2d_backward "
     "embedding_dense_backward _softmax_backward_data _log_softmax_backward_data "
     "upsample_bi* _amp_foreach_*"},
    {OpFamily::kPow, "pow"},
    {OpFamily::kBounded, "tanh sin cos atan erf erfc"},
    {OpFamily::kSigmoid, "sigmoid"},
    {OpFamily::kDivide, "div addcdiv floor_divide"},
    {OpFamily::kReciprocal, "reciprocal"},
    {OpFamily::kLog, "log log2 log10 xlogy"},
    {OpFamily::kLog1p, "log1p special_xlog1py"},
    {OpFamily::kSqrt, "sqrt"},
    {OpFamily::kRsqrt, "rsqrt"},
    {OpFamily::kNorm, "linalg_vector_norm norm hypot"},
    {OpFamily::kSpread, "std var std_mean var_mean"},
    {OpFamily::kNormalize,
     "native_batch_norm _native_batch_norm_legit* cudnn_batch_norm batch_norm native_layer_norm "
     "layer_norm native_group_norm group_norm _fused_rms_norm _weight_norm_interface"},
    {OpFamily::kExp, "exp exp2 expm1 cosh"},
    {OpFamily::kSoftmax, "_softmax _safe_softmax _log_softmax softmax log_softmax"},
    {OpFamily::kCrossEntropy, "nll_loss_forward nll_loss2d_forward cross_entropy_loss"},
    {OpFamily::kCholesky, "linalg_cholesky_ex"},
    {OpFamily::kBoundedDomain, "asin acos acosh atanh erfinv logit lgamma digamma special_ndtri"},
});

constexpr auto kPyTorchReasons = std::to_array<OpReason>({
    {"nll_loss_forward nll_loss2d_forward cross_entropy_loss", kNaN,
     "the mean of no labels, which is 0/0: each is ignored, or has a weight of 0", Remedy::kLabels},
    {"_ctc_loss _cudnn_ctc_loss", kPosInf, "a target is too long to be aligned with its input",
     Remedy::kAlignment},
    {"_native_multi_head_attention _transformer_encoder_layer_fwd _masked_softmax "
     "_scaled_dot_product_* scaled_dot_product_attention",
     kNaN, "in this fused attention a row is masked entirely, or a score is too large to hold",
     Remedy::kMask},
    {"linalg_inv_ex _linalg_solve_ex linalg_solve_triangular _linalg_slogdet", kAnyFault,
     "the matrix is singular, or close to it", Remedy::kCholesky},
    {"_linalg_eigh linalg_eig _linalg_svd", kAnyFault,
     "the gradient of the vectors divides by the gaps between the matrix's eigenvalues or singular "
     "values, and two of those are equal",
     Remedy::kRepeatedEigenvalues, true},
    {"scalar_tensor", kNaN,
     "a selection put NaN there, as torch.logdet does if a determinant is negative", Remedy::kNone},
    {"python_number", kNaN, "a Python number that was passed to an op was NaN", Remedy::kAssigned},
    {"_fused_adam*", kAnyFault,
     "the update divided by zero or overflowed, as it does if its epsilon rounds to 0",
     Remedy::kBuiltInOptimizer},
});

constexpr auto kPyTorchRemedies = std::to_array<RemedyText>({
    {Remedy::kDivision,
     "Guard the denominator, as with x.clamp(min=eps) or by adding a small eps, or skip the case."},
    {Remedy::kLog,
     "Keep the argument above zero with x.clamp(min=eps), and check why it got there."},
    {Remedy::kLogOfSoftmax,
     "Work from the logits: use F.log_softmax, or give them to F.cross_entropy."},
    {Remedy::kLogOfSigmoid,
     "Work from the logits: use F.logsigmoid, or F.binary_cross_entropy_with_logits."},
    {Remedy::kRootOfNegative,
     "Clamp the argument with x.clamp(min=eps), and check why it went below zero."},
    {Remedy::kRootAtZero,
     "Add a small eps under the root. For a length or a distance, torch.linalg.vector_norm is safe "
     "at zero."},
    {Remedy::kExp, "Bound the argument with x.clamp(max=...), or stay with logarithms."},
    {Remedy::kExpInSoftmax,
     "Subtract the maximum before taking exp, or use torch.softmax or torch.logsumexp, which do "
     "so."},
    {Remedy::kDomain,
     "Clamp the argument a little inside the domain, as by x.clamp(-1 + eps, 1 - eps)."},
    {Remedy::kEmptyMean, "Skip the empty case, or take x.sum() / max(x.numel(), 1)."},
    {Remedy::kSpreadOfOne,
     "Skip batches of a single element, as by drop_last=True, or pass correction=0."},
    {Remedy::kCholesky,
     "Add jitter to the diagonal, such as 1e-6 * torch.eye(n), or work in float64."},
    {Remedy::kRepeatedEigenvalues,
     "Add small, unequal numbers to the diagonal, or use eigvalsh or svdvals if the values "
     "suffice."},
    {Remedy::kAssigned,
     "Check where the value comes from, such as the schedule of a learning rate."},
    {Remedy::kPowerOfZero,
     "Keep the base away from zero, with x.clamp(min=eps) or by adding a small eps."},
    {Remedy::kLabels,
     "Skip such batches and check why they have no label, or use reduction=\"sum\" and divide by a "
     "count of at least 1."},
    {Remedy::kAlignment, "Drop such samples or downsample less, or pass zero_infinity=True."},
    {Remedy::kUninitialized,
     "Use torch.zeros or a function of nn.init in place of torch.empty, or read only the part that "
     "is set."},
    {Remedy::kMaskedBranch,
     "torch.where and masks do not protect a gradient. Make the op's input safe first, with a "
     "second torch.where, so that neither branch is ever bad."},
    {Remedy::kMask,
     "If it is a mask, leave each row one position, and do not multiply masked values. Or mask "
     "with "
     "torch.finfo(x.dtype).min / 2."},
    {Remedy::kHalfOverflow,
     "Do this part in float32, with x.float() under torch.autocast(..., enabled=False), or use "
     "bfloat16, or scale the values down first."},
    {Remedy::kHalfGradient,
     "Use torch.amp.GradScaler, which skips such steps and lowers its scale, or use bfloat16."},
    {Remedy::kGrowthOverSteps,
     "Lower the learning rate, scale the inputs and targets to about 1, or clip the gradients with "
     "nn.utils.clip_grad_norm_."},
    {Remedy::kData,
     "Check the data that comes in here, as with torch.isfinite(x).all(), and fill in or drop what "
     "is not finite."},
    {Remedy::kBuiltInOptimizer,
     "Keep the weights in float32 and use torch.autocast, or give the optimizer a larger eps: "
     "above "
     "0, and at least 1e-4 for float16 weights."},
    {Remedy::kOtherProcess, "Look at the dumps of the other ranks."},
    {Remedy::kUntracedCall,
     "Record the whole script. If that shows no more, look at what writes to the tensor past "
     "PyTorch, such as NumPy or a custom kernel."},
});

}  // namespace

const Framework kPyTorch = {.name = "pytorch",
                            .kinds = kPyTorchKinds,
                            .records_outputs = true,
                            .blames_conversion = true,
                            .reasons = kPyTorchReasons,
                            .remedies = kPyTorchRemedies,
                            .recipe = "python -m tensorloupe record --out debug train.py"};

}  // namespace loupe
