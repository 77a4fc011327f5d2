#include "formats/keras/weight_names.h"

#include <algorithm>

#include "base/text.h"

namespace loupe::keras {
namespace {

// The variables of a built-in layer in the order of their numbers, and their ranks, where "+" is
// two or more. They are named only if all of this fits.
struct KnownLayer {
  Bytes classes;
  Bytes ranks;
  Bytes variables;
};

constexpr Bytes kWithKernel =
    "dense conv1d conv2d conv3d conv1d_transpose conv2d_transpose conv3d_transpose "
    "depthwise_conv1d depthwise_conv2d";
constexpr Bytes kWithEinsum = "einsum_dense query_dense key_dense value_dense output_dense";
constexpr Bytes kSeparable = "separable_conv1d separable_conv2d";
constexpr Bytes kCells = "lstm_cell gru_cell simple_rnn_cell";

constexpr KnownLayer kKnownLayers[] = {
    {kWithKernel, "+1", "kernel bias"},
    {kWithKernel, "+", "kernel"},
    {kWithEinsum, "+1", "kernel bias"},
    {kWithEinsum, "++", "kernel bias"},
    {kWithEinsum, "+", "kernel"},
    {kSeparable, "++1", "depthwise_kernel pointwise_kernel bias"},
    {kSeparable, "++", "depthwise_kernel pointwise_kernel"},
    {kCells, "++1", "kernel recurrent_kernel bias"},
    {kCells, "+++", "kernel recurrent_kernel bias"},
    {kCells, "++", "kernel recurrent_kernel"},
    {"embedding", "+", "embeddings"},
    {"batch_normalization", "1111", "gamma beta moving_mean moving_variance"},
    {"layer_normalization group_normalization", "11", "gamma beta"},
};

Bytes ParentPath(Bytes path) { return path.substr(0, std::max<ptrdiff_t>(path.rfind('/'), 0)); }
Bytes LastName(Bytes path) { return path.substr(path.rfind('/') + 1); }

std::string JoinedPath(Bytes parent, Bytes name) {
  return parent.empty() ? std::string(name) : std::string(parent).append("/").append(name);
}

// "dense" for "dense_12".
Bytes ClassOfName(Bytes name) {
  const size_t end = name.find_last_not_of("0123456789");
  return end != Bytes::npos && end + 1 < name.size() && name[end] == '_' ? name.substr(0, end)
                                                                         : name;
}

// The layout of Keras 3: "layers/dense_1/vars/0".
class NumberedLayout {
 public:
  explicit NumberedLayout(const hdf5::GroupNames& group_names) : group_names_(group_names) {
    for (const auto& [vars, name] : group_names) {
      const Bytes layer = ParentPath(vars);
      if (ClassOfName(name) != ClassOfName(LastName(layer))) named_lists_.insert(ParentPath(layer));
    }
  }

  // `variables` are the members of the group `layer`/vars.
  void Name(Bytes layer, const std::map<Bytes, StoredTensor*>& variables) const {
    const std::string path = ReadablePath(layer);
    const std::vector<Bytes> names = VariableNames(layer, variables);
    size_t position = 0;
    for (const auto& [number, tensor] : variables) {
      tensor->readable_name = JoinedPath(path, names.empty() ? number : names[position++]);
      if (tensor->role == TensorRole::kOptimizerState && number == "0" && tensor->shape.empty() &&
          InfoOf(tensor->dtype).kind == DTypeKind::kSigned) {
        tensor->readable_name = JoinedPath(path, "iteration");
      }
    }
  }

 private:
  Bytes OwnName(Bytes layer) const {
    const auto found = group_names_.find(JoinedPath(layer, "vars"));
    return found == group_names_.end() ? LastName(layer) : found->second;
  }

  // Names that Keras made up count all layers of the process, and so differ between runs of a
  // notebook. They are used only beside names that the user gave.
  std::string ReadablePath(Bytes layer) const {
    std::string path;
    if (layer.empty()) return path;
    for (const Bytes part : Split(layer, "/")) {
      const Bytes group = layer.substr(0, part.data() + part.size() - layer.data());
      if (part == "layers" && group.size() < layer.size()) continue;
      const Bytes list = ParentPath(group);
      const bool is_named = LastName(list) == "layers" && named_lists_.contains(list);
      path = JoinedPath(path, is_named || part == "cell" ? OwnName(group) : part);
    }
    return path;
  }

  std::vector<Bytes> VariableNames(Bytes layer,
                                   const std::map<Bytes, StoredTensor*>& variables) const {
    std::string ranks;
    for (const auto& [number, tensor] : variables) {
      const bool is_float = InfoOf(tensor->dtype).kind == DTypeKind::kFloat;
      if (!is_float || number != std::to_string(ranks.size())) return {};
      ranks += "01+"[std::min<size_t>(tensor->shape.size(), 2)];
    }
    // Only in a list is a group called after its class. Else it is called after the attribute,
    // and the class shows only if the layer has the name that Keras made up.
    const bool is_listed = LastName(ParentPath(layer)) == "layers";
    const bool is_of_attention = LastName(layer).ends_with("_dense") && ranks.starts_with('+');
    const Bytes by_group = ClassOfName(LastName(layer));
    const Bytes by_name = is_listed ? by_group : ClassOfName(OwnName(layer));
    for (const KnownLayer& known : kKnownLayers) {
      const std::vector<Bytes> classes = Split(known.classes, " ");
      const bool is_it = std::ranges::count(classes, by_name) > 0 ||
                         (is_of_attention && std::ranges::count(classes, by_group) > 0);
      if (is_it && known.ranks == ranks) return Split(known.variables, " ");
    }
    return {};
  }

  const hdf5::GroupNames& group_names_;
  std::set<Bytes> named_lists_;  // Those in which the user has named a layer.
};

Bytes WithoutOutputNumber(Bytes name) {
  return name.ends_with(":0") ? name.substr(0, name.size() - 2) : name;
}

// The older layout has a group for each layer, and in it the variable's own path, which has the
// layer's name again: "head/sequential/head/kernel" or "head/head/kernel:0".
std::string OlderName(Bytes key) {
  constexpr Bytes kModel = "model_weights/";
  const bool is_keras =
      key.starts_with(kModel) || key.starts_with("optimizer_weights/") || key.ends_with(":0");
  if (!is_keras) return "";
  Bytes name = WithoutOutputNumber(key.substr(key.starts_with(kModel) ? kModel.size() : 0));
  const size_t slash = name.find('/');
  if (slash == Bytes::npos) return std::string(name);
  const size_t again = name.find("/" + std::string(name.substr(0, slash + 1)), slash);
  return std::string(again == Bytes::npos ? name : name.substr(again + 1));
}

std::string Flattened(Bytes path) {
  std::string flat(WithoutOutputNumber(path));
  std::ranges::replace(flat, '/', '_');
  return flat;
}

// After the optimizer's name comes "dense/kernel/m:0" up to Keras 2.10, "m/dense/kernel:0" after
// it, and "sequential_dense_kernel_momentum" in Keras 3.
void TieOlderSlots(std::vector<StoredTensor>& tensors) {
  constexpr size_t kLongestTiedKey = 500;
  std::map<std::string, const StoredTensor*, std::less<>> variables;  // Null if several fit.
  for (const StoredTensor& tensor : tensors) {
    const Bytes key = tensor.key;
    if (!key.starts_with("model_weights/") || key.size() > kLongestTiedKey) continue;
    // The variable's own path follows the layer's name, which may have slashes too.
    for (size_t at = key.find('/', key.find('/') + 1); at < key.rfind('/');
         at = key.find('/', at + 1)) {
      const auto [place, is_new] = variables.try_emplace(Flattened(key.substr(at + 1)), &tensor);
      if (!is_new) place->second = nullptr;
    }
  }
  for (StoredTensor& slot : tensors) {
    if (!slot.key.starts_with("optimizer_weights/") || slot.key.size() > kLongestTiedKey) continue;
    const Bytes path = Bytes(slot.key).substr(slot.key.find('/', slot.key.find('/') + 1) + 1);
    const std::string flat = Flattened(path);
    const auto tie = [&](Bytes variable, Bytes name) {
      const auto found = variables.find(variable);
      if (found == variables.end()) return false;
      if (found->second != nullptr && found->second->shape == slot.shape) {
        slot.parameter_key = found->second->key;
        slot.slot_name = name;
      }
      return true;
    };
    const size_t first = path.find('/');
    if (first != Bytes::npos && tie(Bytes(flat).substr(first + 1), path.substr(0, first))) continue;
    for (size_t end = flat.rfind('_'); end != Bytes::npos && end > 0;
         end = flat.rfind('_', end - 1)) {
      if (tie(Bytes(flat).substr(0, end), Bytes(flat).substr(end + 1))) break;
    }
  }
}

TensorRole RoleOfKey(Bytes key) {
  const Bytes top = key.substr(0, key.find('/'));
  if (top == "optimizer_weights" || top.ends_with("optimizer")) return TensorRole::kOptimizerState;
  const bool is_metric = top == "metrics" || top.ends_with("_metrics") || top.ends_with("_tracker");
  return is_metric && key.find("/vars/") != Bytes::npos ? TensorRole::kBookkeeping
                                                        : TensorRole::kParameter;
}

}  // namespace

void NameWeights(const hdf5::GroupNames& group_names, std::vector<StoredTensor>& tensors) {
  std::map<Bytes, std::map<Bytes, StoredTensor*>> layers;
  for (StoredTensor& tensor : tensors) {
    tensor.role = RoleOfKey(tensor.key);
    const Bytes group = ParentPath(tensor.key);
    if (LastName(group) == "vars") {
      layers[ParentPath(group)][LastName(tensor.key)] = &tensor;
    } else {
      tensor.readable_name = OlderName(tensor.key);
    }
  }
  const NumberedLayout layout(group_names);
  for (const auto& [layer, variables] : layers) layout.Name(layer, variables);
  TieOlderSlots(tensors);
}

}  // namespace loupe::keras
