#include "features/checkpoints/keras_layout.h"

#include <algorithm>
#include <set>

namespace loupe {
namespace {

constexpr size_t kLongestName = 1000;

// The child of that name, if this is its first route.
uint32_t OwnChild(const Weights& weights, uint32_t parent, Bytes name) {
  for (const ObjectNode::Child& child : weights.nodes[parent].children) {
    const ObjectRoute route = weights.routes.of[child.node];
    if (child.name == name && route.parent == parent && !route.is_slot) return child.node;
  }
  return kNoNode;
}

bool IsPlainVariable(const Weights& weights, uint32_t id) {
  const ObjectNode& node = weights.nodes[id];
  return id != 0 && node.children.empty() && node.attributes.size() == 1 &&
         node.attributes[0].full_name.size() <= kLongestName;
}

// The state of "dense/kernel" is named like "adam/dense_kernel_momentum".
void MatchSlots(const Weights& weights, uint32_t trainable, uint32_t state, KerasLayout& layout) {
  const ObjectNodes& nodes = weights.nodes;
  std::map<std::string, uint32_t, std::less<>> by_name;
  for (const ObjectNode::Child& weight : nodes[trainable].children) {
    if (!IsPlainVariable(weights, weight.node)) continue;
    std::string name = nodes[weight.node].attributes[0].full_name;
    std::replace(name.begin(), name.end(), '/', '_');
    if (!by_name.try_emplace(name, weight.node).second) by_name[name] = kNoNode;
  }
  for (const ObjectNode::Child& child : nodes[state].children) {
    if (!IsPlainVariable(weights, child.node) || weights.routes.of[child.node].is_slot) continue;
    Bytes name = nodes[child.node].attributes[0].full_name;
    name.remove_prefix(name.rfind('/') + 1);
    for (size_t end = name.rfind('_'); end != Bytes::npos && end > 0;
         end = name.rfind('_', end - 1)) {
      const auto found = by_name.find(name.substr(0, end));
      if (found == by_name.end()) continue;
      if (found->second != kNoNode)
        layout.slots[child.node] = {found->second, std::string(name.substr(end + 1))};
      break;
    }
  }
}

}  // namespace

KerasLayout FindKerasLayout(const Weights& weights) {
  const ObjectNodes& nodes = weights.nodes;
  const Routes& routes = weights.routes;
  KerasLayout layout;
  std::set<uint32_t> weight_lists;
  for (const uint32_t node : routes.order) {
    const uint32_t trainable = OwnChild(weights, node, "_trainable_variables");
    const uint32_t state = OwnChild(weights, node, "_variables");
    if (trainable == kNoNode || state == kNoNode) continue;
    weight_lists.insert(trainable);
    MatchSlots(weights, trainable, state, layout);
  }
  for (const uint32_t node : routes.order) {
    if (weight_lists.contains(node) || routes.of[node].is_slot) continue;
    for (uint32_t i = 0; i < nodes[node].children.size(); ++i) {
      const uint32_t child = nodes[node].children[i].node;
      if (weight_lists.contains(routes.of[child].parent) && IsPlainVariable(weights, child)) {
        layout.weights.try_emplace(child, ObjectRoute{node, i});
      }
    }
  }
  // Whatever has slots stays where it is.
  std::set<uint32_t> variables;
  for (const auto& [node, slot] : layout.slots) variables.insert(slot.variable);
  for (const uint32_t node : routes.order) {
    for (const ObjectNode::Slot& slot : nodes[node].slots) variables.insert(slot.variable);
  }
  for (const uint32_t variable : variables) layout.slots.erase(variable);
  return layout;
}

}  // namespace loupe
