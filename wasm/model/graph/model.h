// A graph with its edges resolved and its nodes sorted. Every source of graphs is shown through
// this.
#pragma once

#include <cstdint>
#include <deque>
#include <memory>
#include <string>
#include <unordered_map>
#include <vector>

#include "base/bytes.h"
#include "base/column.h"
#include "model/graph/shapes.h"

namespace loupe::pb {
class Node;
}

namespace loupe::graph {

// A GraphDef with the dtypes and shapes of its tensors.
struct TypedGraph {
  std::shared_ptr<const pb::Graph> graph;
  GraphTypes types;  // May lack nodes and slots.
};

struct Edge {
  uint32_t from = 0;
  uint32_t to = 0;
  int32_t slot = 0;
  bool is_control = false;
};

struct Node {
  Bytes name;  // Distinct: a repeat gets a number.
  Bytes type;
  std::vector<uint32_t> in;  // Edges. An input that names no node has none.
  std::vector<uint32_t> out;
  uint32_t position = 0;  // In order().
};

// Nodes are numbered as the graph stores them. The model shares ownership of the graph, and the
// views and pointers that it returns are valid for as long as the model.
class Model {
 public:
  explicit Model(TypedGraph typed);
  Model(const Model&) = delete;
  Model& operator=(const Model&) = delete;

  uint32_t size() const { return static_cast<uint32_t>(nodes_.size()); }
  const Node& operator[](uint32_t node) const { return nodes_[node]; }
  const std::vector<Edge>& edges() const { return edges_; }
  const pb::Node& definition(uint32_t node) const;

  // Inputs come before their consumers, but for the edges that close cycles.
  const std::vector<uint32_t>& order() const { return order_; }

  // kNone if there is no such node.
  uint32_t Find(Bytes name) const;

  // The edge for `input`, an input of the node `consumer` as the graph spells it. Its `from` is
  // kNone if that names no node.
  Edge Resolve(Bytes input, uint32_t consumer) const;

  // Null if nothing is known.
  const TensorType* TypeOf(uint32_t node, int32_t slot) const;

 private:
  void Sort();

  TypedGraph typed_;
  std::vector<Node> nodes_;
  std::vector<Edge> edges_;
  std::vector<uint32_t> order_;
  std::deque<std::string> new_names_;
  std::unordered_map<Bytes, uint32_t> by_name_;
};

// "?×32", or "scalar". Empty for an unknown rank.
std::string ShapeText(const TensorType* type);

}  // namespace loupe::graph
