#include "model/graph/model.h"

#include <algorithm>
#include <utility>

#include "model/graph/tensor_name.h"
#include "proto/graph.pb.h"

namespace loupe::graph {

Model::Model(TypedGraph typed) : typed_(std::move(typed)) {
  nodes_.reserve(typed_.graph->node_size());
  uint32_t number = 0;  // Only rises, so that no run of taken names is passed twice.
  for (const pb::Node& node : typed_.graph->node()) {
    Bytes name = node.name();
    for (number = std::max(number, size());
         name.empty() || !by_name_.emplace(name, size()).second;) {
      name = new_names_.emplace_back(node.name() + "#" + std::to_string(number++));
    }
    nodes_.push_back({name, node.op()});
  }
  for (uint32_t node = 0; node < size(); ++node) {
    for (const std::string& input : definition(node).input()) {
      const Edge edge = Resolve(input, node);
      if (edge.from == kNone) continue;
      nodes_[edge.from].out.push_back(edges_.size());
      nodes_[node].in.push_back(edges_.size());
      edges_.push_back(edge);
    }
  }
  Sort();
}

const pb::Node& Model::definition(uint32_t node) const {
  return typed_.graph->node(static_cast<int>(node));
}

uint32_t Model::Find(Bytes name) const {
  const auto found = by_name_.find(name);
  return found == by_name_.end() ? kNone : found->second;
}

Edge Model::Resolve(Bytes input, uint32_t consumer) const {
  // The names of PyTorch's nodes may themselves end as a slot would.
  if (const uint32_t whole = Find(input); whole != kNone) return {whole, consumer};
  const TensorName name = ParseTensorName(input);
  return {Find(name.node), consumer, name.slot, name.is_control};
}

const TensorType* Model::TypeOf(uint32_t node, int32_t slot) const {
  const GraphTypes& types = typed_.types;
  const auto at = static_cast<size_t>(slot);
  return node < types.size() && at < types[node].size() ? &types[node][at] : nullptr;
}

// A depth-first walk up the inputs, which keeps a stored order that is already sound.
void Model::Sort() {
  std::vector<bool> is_seen(size());
  std::vector<std::pair<uint32_t, size_t>> path;
  for (uint32_t start = 0; start < size(); ++start) {
    if (is_seen[start]) continue;
    is_seen[start] = true;
    path.emplace_back(start, 0);
    while (!path.empty()) {
      auto& [node, next] = path.back();
      if (next == nodes_[node].in.size()) {
        nodes_[node].position = order_.size();
        order_.push_back(node);
        path.pop_back();
        continue;
      }
      const uint32_t input = edges_[nodes_[node].in[next++]].from;
      if (is_seen[input] || nodes_[input].type.ends_with("NextIteration")) continue;
      is_seen[input] = true;
      path.emplace_back(input, 0);
    }
  }
}

std::string ShapeText(const TensorType* type) {
  if (type == nullptr || !type->shape) return "";
  std::string text;
  for (const int64_t extent : *type->shape) {
    text += (text.empty() ? "" : "×") + (extent < 0 ? "?" : std::to_string(extent));
  }
  if (type->shape->size() == 1) return "[" + text + "]";
  return text.empty() ? "scalar" : text;
}

}  // namespace loupe::graph
