#include "formats/weight_files/signs.h"

#include <algorithm>
#include <initializer_list>
#include <set>

#include "base/text.h"

namespace loupe {
namespace {

bool HasAnyOf(Bytes text, std::initializer_list<Bytes> words) {
  return std::ranges::any_of(words,
                             [text](Bytes word) { return ContainsIgnoringCase(text, word); });
}

// As in a network that is written by hand: "W1", "b_out", "fc.w".
bool IsLetterOfWeights(Bytes key) {
  const Bytes name = key.substr(key.find_last_of("./") + 1);
  return name.find_first_of("wWb") == 0 &&
         (name.size() == 1 || name.find_first_of("_0123456789") == 1);
}

}  // namespace

bool MentionsWeights(Bytes text) {
  return HasAnyOf(text, {"weight", "bias", "kernel", "vars", "param", "state_dict", "optimizer",
                         "exp_avg", "momentum", "keras", "layer", "torch.nn", "__torch__"});
}

bool IsNamedAsCheckpoint(Bytes path) {
  return HasAnyOf(path.substr(path.rfind('/') + 1),
                  {"ckpt", "checkpoint", "weights", "epoch", ".keras", "pytorch_model", "optimizer",
                   "scheduler", "scaler", "rng_state", "training_args"});
}

bool MayBeNamedAsCheckpoint(Bytes path) {
  return IsNamedAsCheckpoint(path) ||
         HasAnyOf(path.substr(path.rfind('/') + 1), {"model", "best", "last", "latest", "final",
                                                     "net", "policy", "params", "snapshot"});
}

bool LooksLikeData(const Weights& weights) {
  bool may_have_floats = false;
  bool mentions_samples = false;
  std::set<int64_t> lengths;
  for (const WeightEntry& entry : weights.entries) {
    if (entry.role == TensorRole::kOptimizerState || MentionsWeights(entry.key) ||
        IsLetterOfWeights(entry.key)) {
      return false;
    }
    const DTypeKind kind = InfoOf(entry.dtype).kind;
    may_have_floats |= kind == DTypeKind::kFloat || kind == DTypeKind::kComplex ||
                       (entry.has_unknown_dtype() && !entry.cannot_hold_nan);
    mentions_samples |=
        HasAnyOf(entry.key, {"label", "x_train", "train_x", "reward", "observation"});
    if (!entry.shape.empty()) lengths.insert(entry.shape[0]);
  }
  if (weights.why_incomplete || weights.entries.empty()) return false;
  if (!may_have_floats) return true;
  return !MayBeNamedAsCheckpoint(weights.path) && (mentions_samples || lengths.size() == 1);
}

}  // namespace loupe
