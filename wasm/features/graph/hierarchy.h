// The tree of groups into which the Graph view collapses a graph's nodes. It follows their name
// scopes, as TensorBoard's hierarchy does.
#pragma once

#include <cstdint>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

#include "base/reflect.h"
#include "features/graph/helper_nodes.h"
#include "features/graph/op_kinds.h"
#include "model/graph/model.h"

namespace loupe::graph {

// A series groups repeated siblings, such as dense_1 to dense_9. A part is a slice of a group that
// has too many children to show at once.
enum class GraphItemKind { kNode, kScope, kSeries, kPart };
LOUPE_ENUM(GraphItemKind, "node, scope, series, part")

// A node or a group. Items refer to each other by their index in Hierarchy::items.
struct Item {
  GraphItemKind kind = GraphItemKind::kScope;
  std::string key;    // A node's name. That of a group ends in '/'.
  std::string label;  // Within its scope.
  uint32_t parent = kNone;
  uint32_t node = kNone;
  std::vector<uint32_t> children;  // Producers first.

  uint32_t depth = 0;
  uint32_t rank = 0;          // Among its parent's children.
  uint32_t position = kNone;  // The least Node::position of its nodes.
  uint32_t size = 0;          // How many nodes it holds, merged ones included.
  bool is_auxiliary = false;
  bool is_aside = false;  // It stands beside the model, without edges to it.
  bool opens_at_first = false;

  // The siblings that it feeds, and those of them to which no edge is drawn. Both are sorted.
  std::vector<uint32_t> feeds;
  std::vector<uint32_t> cut;

  bool is_group() const { return kind != GraphItemKind::kNode; }
};

constexpr uint32_t kRoot = 0;

struct Hierarchy {
  std::vector<Item> items;
  std::vector<uint32_t> top_down;  // The items of the tree, each before its children.
  std::vector<uint32_t> item_of;   // By node. A merged node has the item of its target.
  std::vector<NodeMerge> merges;   // By node.
  std::vector<OpKind> kinds;       // By node.
  std::unordered_map<std::string, uint32_t> groups_by_key;

  // The item of a node's name, a group's key or a scope's name, or kNone.
  uint32_t Find(const Model& model, const std::string& key) const;

  // Whether `item` is `group`, or lies in it at any depth.
  bool Holds(uint32_t group, uint32_t item) const;

  // The ancestors of `a` and `b` that have the same parent. Neither item may hold the other.
  std::pair<uint32_t, uint32_t> Siblings(uint32_t a, uint32_t b) const;

  bool IsDrawn(const Edge& edge) const {
    return merges[edge.from].has_edges && merges[edge.to].has_edges &&
           item_of[edge.from] != item_of[edge.to];
  }
};

// The result keeps no reference to `model`, but is of use only with it. If `simplifies`, helper
// nodes are merged into their consumers, except those for which `must_show` is set, and auxiliary
// items are set aside. Otherwise edges are cut only where there are too many to draw.
Hierarchy HierarchyOf(const Model& model, bool simplifies, const std::vector<bool>& must_show);

// Passes of HierarchyOf(), in this order. They are defined in grouping.cc and edge_pruning.cc.
void GroupRepeats(const Model& model, Hierarchy& hierarchy);
void SplitLargeGroups(Hierarchy& hierarchy);
void PruneEdges(bool simplifies, Hierarchy& hierarchy);

}  // namespace loupe::graph
