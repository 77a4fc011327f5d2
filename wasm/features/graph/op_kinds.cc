#include "features/graph/op_kinds.h"
#include "model/graph/node_attributes.h"

#include <algorithm>
#include <string>
#include <unordered_map>

#include "base/text.h"

namespace loupe::graph {
namespace {

// Both lists are in lower case, without underscores. The first rule that fits decides.
struct Rule {
  OpKind kind;
  std::string_view whole_names;
  std::string_view parts;
};

constexpr Rule kRules[] = {
    {OpKind::kState, " arg retval ionode getattr fill zeros ones empty inputlayer ",
     "variable varhandle varisinit placeholder const assign apply iterator restore save random"},
    {OpKind::kControl, " if switch merge enter exit noop identity identityn assert loop ",
     "while statelessif case call nextiteration loopcond functional sequential stopgradient"},
    {OpKind::kWeighted, " mm bmm addmm baddbmm ",
     "conv1 conv2 conv3 convolution convlstm convtrans matmul dense linear einsum attention "
     "embedding lstm gru rnn bidirectional"},
    {OpKind::kActivation, " ",
     "elu sigmoid tanh softmax softplus softsign silu swish activation entropy loss"},
    {OpKind::kNormalising, " lrn ", "norm pool dropout"},
    {OpKind::kShaping, " size rank t cat to view range select chunk int pack unpack ",
     "shape transpose permute squeeze expand flatten concat split slice gather scatter stack tile "
     "pad cast broadcast contiguous construct unpack unbind repeat crop upsampl onehot "
     "numtotensor"},
    {OpKind::kArithmetic, " exp abs neg sin cos erf all any dot min max mod ",
     "add sub mul div sum mean prod pow sqrt square log maximum minimum argm greater less equal "
     "floor ceil round clip clamp sign reciprocal average where select"},
};

OpKind KindOf(Bytes type) {
  if (type.starts_with("__")) return OpKind::kControl;
  std::string name;
  for (const char c : type.substr(type.rfind(':') + 1)) {
    if (c != '_' && c != ' ') name += c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
  }
  for (const Rule& rule : kRules) {
    if (IsListed(name, rule.whole_names)) return rule.kind;
    for (const std::string_view part : Split(rule.parts, " ")) {
      if (name.find(part) != std::string::npos) return rule.kind;
    }
  }
  return OpKind::kOther;
}

bool IsGradient(Bytes name) {
  const std::vector<Bytes> parts = Split(name, "/");
  return std::any_of(parts.begin(), parts.end() - 1, [](Bytes scope) {
    return scope == "gradients" || scope.starts_with("gradients_") || scope == "gradient_tape";
  });
}

bool IsAuxiliaryType(Bytes type) {
  return type.starts_with("Apply") || type.starts_with("ResourceApply") ||
         type.starts_with("SparseApply") || type.starts_with("ResourceSparseApply") ||
         type.ends_with("Summary") ||
         IsListed(type,
                  "NoOp Save SaveV2 SaveSlices Restore RestoreV2 RestoreSlice ShardedFilename "
                  "MergeV2Checkpoints VarIsInitializedOp IsVariableInitialized");
}

}  // namespace

std::vector<OpKind> KindsOf(const Model& model) {
  std::unordered_map<Bytes, uint32_t> first_of_type;
  std::vector<OpKind> kinds;
  for (uint32_t node = 0; node < model.size(); ++node) {
    const uint32_t first = first_of_type.emplace(model[node].type, node).first->second;
    kinds.push_back(first == node ? KindOf(model[node].type) : kinds[first]);
  }
  return kinds;
}

std::vector<bool> FindAuxiliaryNodes(const Model& model, const std::vector<OpKind>& kinds) {
  std::vector<bool> is_auxiliary(model.size());
  for (const uint32_t node : model.order()) {
    const auto follows_auxiliary = [&](uint32_t id) {
      const Edge& edge = model.edges()[id];
      return is_auxiliary[edge.from] && (!edge.is_control || model[edge.from].type != "NoOp");
    };
    const Node& at = model[node];
    is_auxiliary[node] = IsAuxiliaryType(at.type) || IsGradient(at.name) ||
                         (kinds[node] != OpKind::kWeighted &&
                          std::any_of(at.in.begin(), at.in.end(), follows_auxiliary));
  }
  return is_auxiliary;
}

}  // namespace loupe::graph
