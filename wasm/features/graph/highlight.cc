#include "features/graph/highlight.h"

namespace loupe::graph {

Highlight HighlightOf(const Model& model, const std::vector<bool>& is_chosen, GraphReach reach) {
  Highlight highlight{std::vector<GraphSide>(model.size()),
                      std::vector<GraphSide>(model.edges().size())};
  for (const bool goes_up : {true, false}) {
    const GraphSide side = goes_up ? GraphSide::kUpstream : GraphSide::kDownstream;
    const bool goes_on = reach == GraphReach::kBoth ||
                         reach == (goes_up ? GraphReach::kUpstream : GraphReach::kDownstream);
    std::vector<bool> is_seen = is_chosen;
    std::vector<uint32_t> queue;
    for (uint32_t node = 0; node < model.size(); ++node) {
      if (is_chosen[node]) queue.push_back(node);
    }
    for (size_t i = 0; i < queue.size(); ++i) {
      for (const uint32_t edge : goes_up ? model[queue[i]].in : model[queue[i]].out) {
        const uint32_t other = goes_up ? model.edges()[edge].from : model.edges()[edge].to;
        if (is_chosen[other]) continue;
        Add(highlight.edges[edge], side);
        Add(highlight.nodes[other], side);
        if (goes_on && !is_seen[other]) queue.push_back(other);
        is_seen[other] = true;
      }
    }
  }
  return highlight;
}

}  // namespace loupe::graph
