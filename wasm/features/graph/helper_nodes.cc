#include "features/graph/helper_nodes.h"
#include "model/graph/node_attributes.h"

#include <algorithm>
#include <string>

#include "features/graph/op_kinds.h"

namespace loupe::graph {
namespace {

constexpr std::string_view kExtentArithmetic =
    " StridedSlice Pack ConcatV2 GatherV2 Prod Mul FloorDiv AddV2 Sub prim::NumToTensor "
    "prim::ListConstruct aten::Int aten::mul aten::div aten::floor_divide aten::add aten::sub ";

// Handles that come from outside. A variable with an initialiser is a scope worth seeing.
bool IsBareHandle(const Model& model, uint32_t node) {
  const Node& at = model[node];
  if (at.type == "VarHandleOp") return model.Find(std::string(at.name) + "/Assign") == kNone;
  if (at.type != "_Arg" && at.type != "Placeholder") return false;
  const TensorType* type = model.TypeOf(node, 0);
  return at.name.ends_with("/resource") || (type != nullptr && type->dtype == DType::kResource);
}

// Nodes whose value owes nothing to the elements of the data: constants, and sums with shapes.
std::vector<bool> FindFixed(const Model& model) {
  std::vector<bool> is_fixed(model.size());
  std::vector<bool> is_extent(model.size());
  for (const uint32_t node : model.order()) {
    const Node& at = model[node];
    bool has_data = false;
    bool has_extent = false;
    for (const uint32_t id : at.in) {
      const Edge& edge = model.edges()[id];
      has_data |= !edge.is_control && !is_fixed[edge.from];
      has_extent |= !edge.is_control && is_extent[edge.from];
    }
    is_extent[node] = IsListed(at.type, "Shape ShapeN aten::size") ||
                      (has_extent && !has_data && IsListed(at.type, kExtentArithmetic));
    const bool is_constant =
        IsListed(at.type, "Const HostConst prim::Constant prim::GetAttr ReadVariableOp") ||
        (!at.in.empty() && (at.type == "prim::ListConstruct" ||
                            (at.type == "Identity" && at.name.ends_with("/read")))) ||
        IsBareHandle(model, node);
    is_fixed[node] = is_extent[node] || (is_constant && !has_data);
  }
  return is_fixed;
}

bool IsRelay(const Node& node) {
  return IsListed(node.type, "ReadVariableOp prim::ListConstruct prim::NumToTensor aten::Int");
}

}  // namespace

std::vector<NodeMerge> MergeHelperNodes(const Model& model, const std::vector<bool>& must_show) {
  const std::vector<bool> is_fixed = FindFixed(model);
  const std::vector<Edge>& edges = model.edges();
  const auto is_idle_read = [&](uint32_t node) {
    const Node& at = model[node];
    return at.type == "ReadVariableOp" && at.out.empty() && !at.in.empty() && !must_show[node] &&
           model[edges[at.in[0]].from].position < at.position;
  };
  std::vector<NodeMerge> merges(model.size());
  for (uint32_t i = model.size(); i-- > 0;) {
    const uint32_t node = model.order()[i];
    merges[node].target = node;
    if (must_show[node] || !(is_fixed[node] || IsRelay(model[node]))) continue;
    uint32_t target = kNone;
    bool serves_several = false;
    for (const uint32_t id : model[node].out) {
      const uint32_t consumer = edges[id].to;
      if (edges[id].is_control || model[consumer].position <= i || is_idle_read(consumer)) continue;
      if (target == kNone) target = merges[consumer].target;
      serves_several |= target != merges[consumer].target;
    }
    if (target == kNone || (serves_several && !is_fixed[node])) continue;
    merges[node] = {target, !is_fixed[node]};
  }
  // A read that several share goes with its variable.
  for (uint32_t node = 0; node < model.size(); ++node) {
    const Node& at = model[node];
    if (at.type != "ReadVariableOp" || at.in.size() != 1 || must_show[node]) continue;
    const uint32_t variable = edges[at.in[0]].from;
    if (merges[node].target == node && merges[variable].target == variable &&
        model[variable].type != at.type) {
      merges[node].target = variable;
    }
  }
  for (uint32_t node = 0; node < model.size(); ++node) {
    if (is_idle_read(node)) merges[node] = {merges[edges[model[node].in[0]].from].target, false};
  }
  return merges;
}

}  // namespace loupe::graph
