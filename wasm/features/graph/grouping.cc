// Groups that the names of scopes do not give: series of repeats, and parts of very large groups.
#include <algorithm>
#include <map>
#include <set>

#include "features/graph/hierarchy.h"

namespace loupe::graph {
namespace {

constexpr size_t kFewestRepeatedScopes = 4;
constexpr size_t kFewestRepeatedNodes = 5;
constexpr size_t kSiblingsReadAtAGlance = 24;
constexpr size_t kMostSiblings = 600;
constexpr size_t kPartSize = 100;

bool IsDigit(char c) { return c >= '0' && c <= '9'; }
bool IsLetter(char c) { return (c | 0x20) >= 'a' && (c | 0x20) <= 'z'; }

// Without its last counter: "dense_3" and "dense" agree, and "conv2d" has none.
std::string StemOf(const std::string& label) {
  for (size_t end = label.size(); end > 0; --end) {
    if (!IsDigit(label[end - 1])) continue;
    size_t begin = end;
    while (begin > 0 && IsDigit(label[begin - 1])) --begin;
    if (end == label.size() || !IsLetter(label[end])) {
      if (begin > 0 && label[begin - 1] == '_') --begin;
      return label.substr(0, begin) + label.substr(end);
    }
    end = begin + 1;
  }
  return label;
}

// Whether no path leaves the members and comes back. One box for the convolutions of a network,
// with the activations between them left outside, would hide its structure behind a cycle.
bool IsClosed(const std::vector<Item>& items, const std::vector<uint32_t>& members,
              int64_t& effort) {
  const std::set<uint32_t> inside(members.begin(), members.end());
  std::set<uint32_t> seen;
  std::vector<uint32_t> queue = members;
  for (size_t i = 0; i < queue.size(); ++i) {
    for (const uint32_t fed : items[queue[i]].feeds) {
      if (--effort < 0) return false;
      if (items[fed].is_auxiliary && !items[members[0]].is_auxiliary) continue;
      if (inside.contains(fed)) {
        if (i >= members.size()) return false;
      } else if (items[fed].rank < items[members.back()].rank && seen.insert(fed).second) {
        queue.push_back(fed);
      }
    }
  }
  return true;
}

// The caller puts the new group among its parent's children.
uint32_t AddGroup(GraphItemKind kind, std::vector<uint32_t> members, Hierarchy& hierarchy) {
  std::vector<Item>& items = hierarchy.items;
  const auto id = static_cast<uint32_t>(items.size());
  const Item* first = &items[members.front()];
  const Item* last = &items[members.back()];
  Item group{kind, first->key + "…" + std::to_string(members.size()) + "/", "", first->parent};
  while (first->kind >= GraphItemKind::kSeries) first = &items[first->children.front()];
  while (last->kind >= GraphItemKind::kSeries) last = &items[last->children.back()];
  group.label = first->label + " … " + last->label;
  for (const uint32_t member : members) items[member].parent = id;
  group.children = std::move(members);
  hierarchy.groups_by_key.emplace(group.key, id);
  items.push_back(std::move(group));
  return id;
}

}  // namespace

void GroupRepeats(const Model& model, Hierarchy& hierarchy) {
  int64_t effort = 2'000'000 + 4 * static_cast<int64_t>(model.edges().size());
  for (const uint32_t scope : hierarchy.top_down) {
    const std::vector<uint32_t> children = hierarchy.items[scope].children;
    if (children.size() < kFewestRepeatedScopes) continue;
    std::map<std::string, std::vector<uint32_t>> alike;
    for (const uint32_t child : children) {
      const Item& item = hierarchy.items[child];
      if (item.is_group()) {
        alike[StemOf(item.label) + "/"].push_back(child);
      } else if (const Bytes type = model[item.node].type;
                 children.size() > kSiblingsReadAtAGlance && !IsTorchOp(type)) {
        alike[StemOf(item.label).append(" ").append(type)].push_back(child);
      }
    }
    std::vector<uint32_t> kept;
    for (const auto& [stem, members] : alike) {
      const size_t fewest = stem.ends_with('/') ? kFewestRepeatedScopes : kFewestRepeatedNodes;
      if (members.size() < fewest || (members.size() == children.size() && scope != kRoot))
        continue;
      if (!IsClosed(hierarchy.items, members, effort)) continue;
      kept.push_back(AddGroup(GraphItemKind::kSeries, members, hierarchy));
    }
    for (const uint32_t child : children) {
      if (hierarchy.items[child].parent == scope) kept.push_back(child);
    }
    hierarchy.items[scope].children = std::move(kept);
  }
}

void SplitLargeGroups(Hierarchy& hierarchy) {
  for (const uint32_t group : hierarchy.top_down) {
    if (hierarchy.items[group].children.size() <= kMostSiblings) continue;
    while (hierarchy.items[group].children.size() > kPartSize) {
      const std::vector<uint32_t> children = hierarchy.items[group].children;
      std::vector<uint32_t> parts;
      for (auto begin = children.begin(); begin != children.end();) {
        const auto end = begin + std::min<ptrdiff_t>(kPartSize, children.end() - begin);
        parts.push_back(end - begin == 1 ? *begin
                                         : AddGroup(GraphItemKind::kPart, {begin, end}, hierarchy));
        begin = end;
      }
      hierarchy.items[group].children = std::move(parts);
    }
  }
}

}  // namespace loupe::graph
