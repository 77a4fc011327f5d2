// Barnes-Hut t-SNE (van der Maaten, 2014), with the defaults of scikit-learn but for fewer rounds.
#include <algorithm>
#include <cmath>

#include "features/projector/point_layout.h"

namespace loupe {
namespace {

constexpr uint32_t kExaggeratedRounds = 250;
constexpr float kExaggeration = 12;
// A cell acts as one point from farther away than its width divided by this.
constexpr float kOpeningAngle = 0.5F;

double Perplexity(std::span<const NeighbourLink> links) {
  double total = 0;
  double weighted_logs = 0;
  for (const NeighbourLink& link : links) {
    total += link.value;
    if (link.value > 0) weighted_logs += link.value * std::log(link.value);
  }
  return total * std::exp(-weighted_logs / total);
}

// Places in nested cells, each halved across its longest side, to add up their repulsion.
class CellTree {
 public:
  void Build(const LayoutPlaces& places) {
    cells_.clear();
    scratch_ = places;
    Add(scratch_.data(), scratch_.data() + scratch_.size());
  }

  // Adds to `push` the repulsion on `place`, before it is divided by the sum of all similarities.
  // Returns this place's part of that sum, which includes 1 for itself.
  float Repel(Floats4 place, Floats4& push) const {
    float total = 0;
    for (size_t at = 0; at < cells_.size();) {
      const Cell& cell = cells_[at];
      const Floats4 away = place - cell.centre;
      const float square = SquaredLength(away);
      if (square < cell.reach_squared) {
        ++at;
        continue;
      }
      const float similarity = 1 / (1 + square);
      total += cell.count * similarity;
      push += away * (cell.count * similarity * similarity);
      at = cell.end;
    }
    return total;
  }

 private:
  // The cells within it follow it directly, up to `end`.
  struct Cell {
    Floats4 centre;
    float count;
    float reach_squared;
    uint32_t end;
  };

  // Each level halves a side, so the depth is bounded by the logarithm of the picture's width.
  void Add(Floats4* first, Floats4* end) {
    Floats4 low = *first;
    Floats4 high = *first;
    Floats4 sum{};
    for (const Floats4* place = first; place < end; ++place) {
      low = Lower(low, *place);
      high = Higher(high, *place);
      sum += *place;
    }
    const Floats4 sides = high - low;
    int axis = sides[1] > sides[0] ? 1 : 0;
    if (sides[2] > sides[axis]) axis = 2;
    const float middle = low[axis] + sides[axis] / 2;
    const bool is_leaf = !(sides[axis] > 1e-7F && low[axis] < middle);
    const float reach = is_leaf ? 0 : sides[axis] / kOpeningAngle;
    const auto count = static_cast<float>(end - first);
    const size_t id = cells_.size();
    cells_.push_back({sum / count, count, reach * reach, 0});
    if (!is_leaf) {
      Floats4* const split =
          std::partition(first, end, [=](Floats4 place) { return place[axis] < middle; });
      Add(first, split);
      Add(split, end);
    }
    cells_[id].end = cells_.size();
  }

  std::vector<Cell> cells_;
  LayoutPlaces scratch_;
};

class Tsne final : public LayoutForces {
 public:
  explicit Tsne(NeighbourGraph& graph) : graph_(graph), motions_(graph.size()) {}

  float first_spread() const override { return 1e-4F; }
  uint32_t rounds() const override { return 750; }

  // The weights of all members add up to a half, since each link pulls at both its ends.
  void Weigh(std::span<NeighbourLink> links) const override {
    const float nearest = links.empty() ? 0 : links[0].value;
    for (NeighbourLink& link : links) link.value -= nearest;
    DecayTo(std::max(static_cast<double>(links.size()) / 3, 1.5), Perplexity, links);
    float total = 0;
    for (const NeighbourLink& link : links) total += link.value;
    for (NeighbourLink& link : links) link.value /= 2 * total * static_cast<float>(graph_.size());
  }

  void Move(uint32_t round, LayoutPlaces& places) override {
    if (places.size() < 2) return;
    const bool is_early = round < kExaggeratedRounds;
    const double similarities = AddForces(places);
    const float rate = std::max(static_cast<float>(places.size()) / kExaggeration, 200.0F);
    for (size_t i = 0; i < places.size(); ++i) {
      auto& [pull, push, velocity, gain] = motions_[i];
      const Floats4 force =
          pull * (is_early ? kExaggeration : 1) + push / static_cast<float>(similarities);
      gain = Higher(force * velocity > 0 ? gain + 0.2F : gain * 0.8F, Floats4{} + 0.01F);
      velocity = velocity * (is_early ? 0.5F : 0.8F) + rate * gain * force;
      places[i] += velocity;
      pull = push = Floats4{};
    }
  }

 private:
  struct Motion {
    Floats4 pull{};
    Floats4 push{};
    Floats4 velocity{};
    Floats4 gain{1, 1, 1, 1};
  };

  // Returns the sum of the similarities of all pairs.
  double AddForces(const LayoutPlaces& places) {
    tree_.Build(places);
    double similarities = 0;
    for (size_t i = 0; i < places.size(); ++i) {
      similarities += tree_.Repel(places[i], motions_[i].push) - 1;
      for (const auto [other, weight] : graph_.links(i)) {
        const Floats4 towards = places[other] - places[i];
        const Floats4 pull = towards * (weight / (1 + SquaredLength(towards)));
        motions_[i].pull += pull;
        motions_[other].pull -= pull;
      }
    }
    return std::max(similarities, 1e-6);
  }

  NeighbourGraph& graph_;
  CellTree tree_;
  std::vector<Motion> motions_;
};

}  // namespace

std::unique_ptr<LayoutForces> TsneForces(NeighbourGraph& graph) {
  return std::make_unique<Tsne>(graph);
}

}  // namespace loupe
