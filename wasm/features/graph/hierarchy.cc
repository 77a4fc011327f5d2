#include "features/graph/hierarchy.h"

#include <algorithm>
#include <set>

#include "base/sort.h"

namespace loupe::graph {
namespace {

// Slashes beyond this many are part of a label.
constexpr size_t kMostScopeDepth = 32;

class ScopeTree {
 public:
  explicit ScopeTree(std::vector<Item>& items) : items_(items) { items_.emplace_back(); }

  // Returns the innermost scope, and leaves in `name` what follows it.
  uint32_t Descend(Bytes& name) {
    uint32_t scope = kRoot;
    size_t begin = 0;
    for (size_t depth = 0; depth < kMostScopeDepth; ++depth) {
      const size_t slash = name.find('/', begin + 1);
      if (slash == Bytes::npos || slash + 1 == name.size()) break;
      const auto [entry, is_new] = scopes_.emplace(name.substr(0, slash), items_.size());
      if (is_new) {
        items_.push_back({GraphItemKind::kScope, std::string(name.substr(0, slash + 1)),
                          std::string(name.substr(begin, slash - begin)), scope});
      }
      scope = entry->second;
      begin = slash + 1;
    }
    name.remove_prefix(begin);
    return scope;
  }

  // A node that is named like a scope, as variables are, goes inside it.
  void AddNode(Bytes name, uint32_t node) {
    Bytes rest = name;
    Item item{GraphItemKind::kNode, std::string(name), "", Descend(rest), node};
    item.label = rest;
    if (const auto namesake = scopes_.find(name); namesake != scopes_.end()) {
      item.parent = namesake->second;
    }
    items_.push_back(std::move(item));
  }

 private:
  std::vector<Item>& items_;
  std::unordered_map<Bytes, uint32_t> scopes_;
};

// A scope around a single item gives way to it.
void LinkChildren(Hierarchy& hierarchy) {
  std::vector<Item>& items = hierarchy.items;
  std::vector<uint32_t> counts(items.size());
  std::vector<uint32_t> heirs(items.size(), kNone);
  for (uint32_t id = 1; id < items.size(); ++id) ++counts[items[id].parent];
  for (uint32_t id = 1; id < items.size(); ++id) {
    Item& item = items[id];
    if (item.parent != kRoot && counts[item.parent] == 1) {
      heirs[item.parent] = id;
      item.label = items[item.parent].label + "/" + item.label;
      item.parent = items[item.parent].parent;
    }
    if (counts[id] != 1) items[item.parent].children.push_back(id);
  }
  for (uint32_t id = 1; id < items.size(); ++id) {
    uint32_t heir = id;
    while (heirs[heir] != kNone) heir = heirs[heir];
    if (items[id].is_group()) hierarchy.groups_by_key.emplace(items[id].key, heir);
  }
}

// A picture of one box that holds nearly everything says nothing, and a small graph needs no folds.
void OpenTheObvious(std::vector<Item>& items) {
  constexpr size_t kFewBoxes = 5;
  constexpr size_t kMostChildren = 120;
  constexpr uint32_t kFewNodes = 20;
  for (Item& item : items) item.opens_at_first = item.is_group() && items[kRoot].size <= kFewNodes;
  size_t boxes = 0;
  for (uint32_t group = kRoot; group != kNone;) {
    items[group].opens_at_first = true;
    uint32_t largest = kNone;
    uint64_t total = 0;
    for (const uint32_t child : items[group].children) {
      if (items[child].is_aside) continue;
      ++boxes;
      total += items[child].size;
      if (largest == kNone || items[child].size > items[largest].size) largest = child;
    }
    if (largest == kNone || !items[largest].is_group()) return;
    const Item& most = items[largest];
    const bool repeats_scopes = most.kind == GraphItemKind::kSeries &&
                                items[most.children[0]].kind == GraphItemKind::kScope;
    const bool opens = boxes == 1 || (boxes <= kFewBoxes && uint64_t{most.size} * 10 >= total * 6 &&
                                      most.children.size() <= kMostChildren && !repeats_scopes);
    group = opens ? largest : kNone;
    --boxes;
  }
}

void ListTopDown(Hierarchy& hierarchy) {
  hierarchy.top_down = {kRoot};
  for (size_t i = 0; i < hierarchy.top_down.size(); ++i) {
    Item& item = hierarchy.items[hierarchy.top_down[i]];
    item.size = 0;
    item.position = kNone;
    item.feeds.clear();
    for (const uint32_t child : item.children) {
      hierarchy.items[child].depth = item.depth + 1;
      hierarchy.top_down.push_back(child);
    }
  }
}

void SumUp(const Model& model, const std::vector<bool>& is_auxiliary, Hierarchy& hierarchy) {
  struct Tally {
    int64_t auxiliary_lead = 0;
    bool has_layers = false;
  };
  std::vector<Tally> tallies(hierarchy.items.size());
  for (const uint32_t id : hierarchy.item_of) ++hierarchy.items[id].size;
  for (size_t i = hierarchy.top_down.size(); i-- > 1;) {
    const uint32_t id = hierarchy.top_down[i];
    Item& item = hierarchy.items[id];
    if (!item.is_group()) {
      item.position = model[item.node].position;
      tallies[id] = {is_auxiliary[item.node] ? 2 : -1,
                     !is_auxiliary[item.node] && hierarchy.kinds[item.node] == OpKind::kWeighted};
    }
    item.is_auxiliary = tallies[id].auxiliary_lead > 0 && !tallies[id].has_layers;
    Item& parent = hierarchy.items[item.parent];
    parent.size += item.size;
    parent.position = std::min(parent.position, item.position);
    tallies[item.parent].auxiliary_lead += tallies[id].auxiliary_lead;
    tallies[item.parent].has_layers |= tallies[id].has_layers;
  }
}

// Topologically, and else by position. A cycle is entered at its earliest item.
void SortChildren(uint32_t group, std::vector<Item>& items, std::vector<uint32_t>& waits) {
  using Queue = std::set<std::pair<uint32_t, uint32_t>>;
  Queue ready;
  Queue blocked;
  std::vector<uint32_t>& children = items[group].children;
  for (const uint32_t child : children) {
    (waits[child] == 0 ? ready : blocked).emplace(items[child].position, child);
  }
  for (uint32_t rank = 0; rank < children.size(); ++rank) {
    Queue& queue = ready.empty() ? blocked : ready;
    const uint32_t child = queue.begin()->second;
    queue.erase(queue.begin());
    children[rank] = child;
    items[child].rank = rank;
    for (const uint32_t fed : items[child].feeds) {
      if (--waits[fed] == 0 && blocked.erase({items[fed].position, fed}) != 0) {
        ready.emplace(items[fed].position, fed);
      }
    }
  }
}

// Fills `top_down` and the members of each item that follow from the shape of the tree, and sorts
// the children. It must run again whenever that shape changes.
void IndexItems(const Model& model, const std::vector<bool>& is_auxiliary, Hierarchy& hierarchy) {
  ListTopDown(hierarchy);
  SumUp(model, is_auxiliary, hierarchy);
  for (const Edge& edge : model.edges()) {
    if (!hierarchy.IsDrawn(edge)) continue;
    const auto [from, to] =
        hierarchy.Siblings(hierarchy.item_of[edge.from], hierarchy.item_of[edge.to]);
    hierarchy.items[from].feeds.push_back(to);
  }
  std::vector<uint32_t> waits(hierarchy.items.size());
  for (const uint32_t id : hierarchy.top_down) {
    std::vector<uint32_t>& feeds = hierarchy.items[id].feeds;
    Sort(feeds);
    feeds.erase(std::unique(feeds.begin(), feeds.end()), feeds.end());
    for (const uint32_t fed : feeds) ++waits[fed];
  }
  for (const uint32_t id : hierarchy.top_down) SortChildren(id, hierarchy.items, waits);
}

}  // namespace

uint32_t Hierarchy::Find(const Model& model, const std::string& key) const {
  if (const uint32_t node = model.Find(key); node != kNone) return item_of[node];
  const auto group = groups_by_key.find(key.ends_with('/') ? key : key + "/");
  return group == groups_by_key.end() ? kNone : group->second;
}

bool Hierarchy::Holds(uint32_t group, uint32_t item) const {
  while (items[item].depth > items[group].depth) item = items[item].parent;
  return item == group;
}

std::pair<uint32_t, uint32_t> Hierarchy::Siblings(uint32_t a, uint32_t b) const {
  while (items[a].parent != items[b].parent) {
    uint32_t& deeper = items[a].depth > items[b].depth ? a : b;
    deeper = items[deeper].parent;
  }
  return {a, b};
}

Hierarchy HierarchyOf(const Model& model, bool simplifies, const std::vector<bool>& must_show) {
  Hierarchy hierarchy;
  hierarchy.kinds = KindsOf(model);
  hierarchy.merges =
      MergeHelperNodes(model, simplifies ? must_show : std::vector(model.size(), true));
  hierarchy.item_of.resize(model.size());
  ScopeTree tree(hierarchy.items);
  for (uint32_t node = 0; node < model.size(); ++node) {
    Bytes name = model[node].name;
    if (hierarchy.merges[node].target == node) tree.Descend(name);
  }
  for (uint32_t node = 0; node < model.size(); ++node) {
    if (hierarchy.merges[node].target != node) continue;
    tree.AddNode(model[node].name, node);
    hierarchy.item_of[node] = hierarchy.items.size() - 1;
  }
  for (uint32_t node = 0; node < model.size(); ++node) {
    hierarchy.item_of[node] = hierarchy.item_of[hierarchy.merges[node].target];
  }
  LinkChildren(hierarchy);

  const std::vector<bool> is_auxiliary = FindAuxiliaryNodes(model, hierarchy.kinds);
  IndexItems(model, is_auxiliary, hierarchy);
  GroupRepeats(model, hierarchy);
  IndexItems(model, is_auxiliary, hierarchy);
  SplitLargeGroups(hierarchy);
  IndexItems(model, is_auxiliary, hierarchy);
  PruneEdges(simplifies, hierarchy);
  OpenTheObvious(hierarchy.items);
  return hierarchy;
}

}  // namespace loupe::graph
