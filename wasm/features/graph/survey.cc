// What each item of an outline holds, which siblings it feeds, and in which order they stand.
#include <algorithm>
#include <set>

#include "features/graph/outline.h"

namespace loupe::graph {
namespace {

void ListTopDown(Outline& outline) {
  outline.top_down = {kRoot};
  for (size_t i = 0; i < outline.top_down.size(); ++i) {
    Item& item = outline.items[outline.top_down[i]];
    item.size = 0;
    item.position = kNone;
    item.feeds.clear();
    for (const uint32_t child : item.children) {
      outline.items[child].depth = item.depth + 1;
      outline.top_down.push_back(child);
    }
  }
}

void SumUp(const Model& model, const std::vector<bool>& is_chore, Outline& outline) {
  struct Tally {
    int64_t lead_of_chores = 0;
    bool has_layers = false;
  };
  std::vector<Tally> tallies(outline.items.size());
  for (const uint32_t id : outline.item_of) ++outline.items[id].size;
  for (size_t i = outline.top_down.size(); i-- > 1;) {
    const uint32_t id = outline.top_down[i];
    Item& item = outline.items[id];
    if (!item.is_group()) {
      item.position = model[item.node].position;
      tallies[id] = {is_chore[item.node] ? 2 : -1,
                     !is_chore[item.node] && outline.kinds[item.node] == OpKind::kWeighted};
    }
    item.is_chore = tallies[id].lead_of_chores > 0 && !tallies[id].has_layers;
    Item& parent = outline.items[item.parent];
    parent.size += item.size;
    parent.position = std::min(parent.position, item.position);
    tallies[item.parent].lead_of_chores += tallies[id].lead_of_chores;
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

}  // namespace

void Survey(const Model& model, const std::vector<bool>& is_chore, Outline& outline) {
  ListTopDown(outline);
  SumUp(model, is_chore, outline);
  for (const Edge& edge : model.edges()) {
    if (!outline.IsDrawn(edge)) continue;
    const auto [from, to] = outline.Siblings(outline.item_of[edge.from], outline.item_of[edge.to]);
    outline.items[from].feeds.push_back(to);
  }
  std::vector<uint32_t> waits(outline.items.size());
  for (const uint32_t id : outline.top_down) {
    std::vector<uint32_t>& feeds = outline.items[id].feeds;
    std::sort(feeds.begin(), feeds.end());
    feeds.erase(std::unique(feeds.begin(), feeds.end()), feeds.end());
    for (const uint32_t fed : feeds) ++waits[fed];
  }
  for (const uint32_t id : outline.top_down) SortChildren(id, outline.items, waits);
}

}  // namespace loupe::graph
