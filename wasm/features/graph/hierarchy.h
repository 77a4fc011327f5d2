// The tree of boxes that a graph folds into.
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

// A series is repeated siblings. A part is a stretch of more siblings than anyone could survey.
enum class GraphItemKind { kNode, kScope, kSeries, kPart };
LOUPE_ENUM(GraphItemKind, "node, scope, series, part")

struct Item {
  GraphItemKind kind = GraphItemKind::kScope;
  std::string key;    // A node's name. That of a group ends in '/'.
  std::string label;  // Within its scope.
  uint32_t parent = kNone;
  uint32_t node = kNone;
  std::vector<uint32_t> children;  // Producers first.

  uint32_t depth = 0;
  uint32_t rank = 0;          // Among its parent's children.
  uint32_t position = kNone;  // The earliest of its nodes'.
  uint32_t size = 0;          // Nodes, merged ones included.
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
  std::vector<uint32_t> item_of;   // By node. For a merged one, its target's.
  std::vector<NodeMerge> merges;
  std::vector<OpKind> kinds;
  std::unordered_map<std::string, uint32_t> groups_by_key;

  // The item of a node's name, a group's key or a scope's name, or kNone.
  uint32_t Find(const Model& model, const std::string& key) const;

  bool Holds(uint32_t group, uint32_t item) const;

  // The two siblings that hold two items, neither of which holds the other.
  std::pair<uint32_t, uint32_t> Siblings(uint32_t a, uint32_t b) const;

  bool IsDrawn(const Edge& edge) const {
    return merges[edge.from].has_edges && merges[edge.to].has_edges &&
           item_of[edge.from] != item_of[edge.to];
  }
};

// Unless `simplifies`, no node is merged away and no edge is cut for tidiness alone. Nodes in
// `must_show` are never merged away.
Hierarchy HierarchyOf(const Model& model, bool simplifies, const std::vector<bool>& must_show);

// The steps of HierarchyOf().

void GroupRepeats(const Model& model, Hierarchy& hierarchy);
void SplitLargeGroups(Hierarchy& hierarchy);
void PruneEdges(bool simplifies, Hierarchy& hierarchy);

}  // namespace loupe::graph
