// Chooses the edges between siblings that would hide more than they tell.
#include <algorithm>
#include <tuple>

#include "features/graph/hierarchy.h"

#include "base/sort.h"

namespace loupe::graph {
namespace {

constexpr uint32_t kHubDegree = 12;
constexpr size_t kMostLooseOps = 4;

struct Link {
  uint32_t from = 0;
  uint32_t to = 0;
  uint32_t span = 0;
  bool is_cut = false;
};

struct Degree {
  uint32_t in = 0;
  uint32_t out = 0;
};

std::vector<Degree> DegreesOf(const std::vector<Link>& links, size_t count) {
  std::vector<Degree> degrees(count);
  for (const Link& link : links) {
    if (link.is_cut) continue;
    ++degrees[link.from].out;
    ++degrees[link.to].in;
  }
  return degrees;
}

// Gradients, optimisers and savers touch every layer. They take along the auxiliary items that they
// touch, and the few loose ops, such as a learning rate, that would be left with nothing else.
void SetAuxiliaryAside(const Item& group, std::vector<Item>& items, std::vector<Link>& links) {
  if (group.is_auxiliary) return;
  const auto child = [&](uint32_t rank) -> Item& { return items[group.children[rank]]; };
  std::vector<std::vector<uint32_t>> neighbours(group.children.size());
  for (const Link& link : links) {
    neighbours[link.from].push_back(link.to);
    neighbours[link.to].push_back(link.from);
  }
  std::vector<bool> is_seen(neighbours.size());
  const auto spread = [&](uint32_t start, bool among_auxiliary) {
    std::vector<uint32_t> found = {start};
    is_seen[start] = true;
    for (size_t i = 0; i < found.size(); ++i) {
      for (const uint32_t next : neighbours[found[i]]) {
        if (is_seen[next] || (among_auxiliary && !child(next).is_auxiliary)) continue;
        is_seen[next] = true;
        found.push_back(next);
      }
    }
    return found;
  };
  bool has_any = false;
  for (uint32_t rank = 0; rank < neighbours.size(); ++rank) {
    const size_t fewest = child(rank).is_group() ? 3 : 4;
    if (is_seen[rank] || !child(rank).is_auxiliary || neighbours[rank].size() < fewest) continue;
    for (const uint32_t member : spread(rank, true)) child(member).is_aside = has_any = true;
  }
  for (uint32_t rank = 0; has_any && rank < neighbours.size(); ++rank) {
    if (is_seen[rank]) continue;
    const std::vector<uint32_t> rest = spread(rank, false);
    const bool is_loose =
        rest.size() <= kMostLooseOps &&
        std::none_of(rest.begin(), rest.end(), [&](uint32_t at) { return child(at).is_group(); });
    for (const uint32_t member : rest) child(member).is_aside = is_loose;
  }
  for (Link& link : links) link.is_cut = child(link.from).is_aside != child(link.to).is_aside;
}

// Cuts the longest first, and never the only link on one side of an item.
void CutLongLinks(bool simplifies, size_t count, std::vector<Link>& links) {
  Sort(links, [](const Link& a, const Link& b) {
    return std::tie(b.span, a.from, a.to) < std::tie(a.span, b.from, b.to);
  });
  const std::vector<Degree> before = DegreesOf(links, count);
  std::vector<Degree> now = before;
  const size_t most = simplifies ? 2 * count + 16 : 6 * count + 200;
  size_t left = std::count_if(links.begin(), links.end(), [](const Link& l) { return !l.is_cut; });
  for (Link& link : links) {
    if (link.is_cut || now[link.from].out == 1 || now[link.to].in == 1) continue;
    const bool has_hub = before[link.from].out > kHubDegree || before[link.to].in > kHubDegree;
    if (left <= most && !(simplifies && has_hub)) continue;
    link.is_cut = true;
    --now[link.from].out;
    --now[link.to].in;
    --left;
  }
}

}  // namespace

void PruneEdges(bool simplifies, Hierarchy& hierarchy) {
  std::vector<Item>& items = hierarchy.items;
  for (const uint32_t id : hierarchy.top_down) {
    const Item& group = items[id];
    std::vector<Link> links;
    for (const uint32_t child : group.children) {
      for (const uint32_t fed : items[child].feeds) {
        const uint32_t from = items[child].rank;
        const uint32_t to = items[fed].rank;
        links.push_back({from, to, std::max(from, to) - std::min(from, to)});
      }
    }
    if (links.empty()) continue;
    if (simplifies) SetAuxiliaryAside(group, items, links);
    CutLongLinks(simplifies, group.children.size(), links);
    for (const Link& link : links) {
      if (link.is_cut) items[group.children[link.from]].cut.push_back(group.children[link.to]);
    }
    for (const uint32_t child : group.children) {
      Sort(items[child].cut);
    }
  }
}

}  // namespace loupe::graph
