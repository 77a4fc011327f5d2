// UMAP (McInnes, Healy and Melville, 2018), with the defaults of umap-learn but for its start.
#include <algorithm>
#include <cmath>

#include "features/projector/point_layout.h"

namespace loupe {
namespace {

// Two places at distance d count as neighbours by 1 / (1 + a * d^2b). These fit min_dist = 0.1.
constexpr float kCurveA = 1.577F;
constexpr float kCurveB = 0.895F;
constexpr int kPushesPerPull = 5;

double TotalWeight(std::span<const NeighbourLink> links) {
  double total = 0;
  for (const NeighbourLink& link : links) total += link.value;
  return total;
}

Floats4 Clipped(Floats4 force) { return Higher(Lower(force, Floats4{} + 4), Floats4{} - 4); }

class Umap final : public LayoutForces {
 public:
  explicit Umap(NeighbourGraph& graph) : graph_(graph) {}

  float first_spread() const override { return 3; }
  uint32_t rounds() const override { return graph_.size() > 10'000 ? 200 : 500; }

  // The nearest point that is not a copy of this one has weight 1.
  void Weigh(std::span<NeighbourLink> links) const override {
    float nearest = 0;
    for (NeighbourLink& link : links) {
      const float distance = std::sqrt(link.value);
      if (nearest == 0) nearest = distance;
      link.value = distance - nearest;
    }
    DecayTo(std::log2(static_cast<double>(links.size() + 1)), TotalWeight, links);
  }

  void Move(uint32_t round, LayoutPlaces& places) override {
    if (round == 0) JoinDirections();
    const auto time = static_cast<float>(round);
    const float rate = 1 - time / static_cast<float>(rounds());
    for (const auto& [from, to, weight] : edges_) {
      // An edge acts in the share of the rounds that its weight gives.
      if (std::floor((time + 1) * weight) == std::floor(time * weight)) continue;
      Floats4& place = places[from];
      const Floats4 pull = rate * Pull(place - places[to]);
      place += pull;
      places[to] -= pull;
      for (int i = 0; i < kPushesPerPull; ++i) {
        place += rate * Push(place - places[random_() % places.size()]);
      }
    }
  }

 private:
  struct Edge {
    uint32_t from;
    uint32_t to;
    float weight;
  };

  static Floats4 Pull(Floats4 away) {
    const float square = SquaredLength(away);
    if (square < 1e-20F) return Floats4{};
    const float curve = kCurveA * std::pow(square, kCurveB);
    return Clipped(away * (-2 * kCurveB * curve / (square * (1 + curve))));
  }

  static Floats4 Push(Floats4 away) {
    const float square = SquaredLength(away);
    const float curve = kCurveA * std::pow(square, kCurveB);
    return Clipped(away * (2 * kCurveB / ((0.001F + square) * (1 + curve))));
  }

  // Two points are linked both ways, by the chance that either is the other's neighbour.
  void JoinDirections() {
    for (uint32_t from = 0; from < graph_.size(); ++from) {
      for (const auto [to, weight] : graph_.links(from)) {
        const NeighbourLink* back = nullptr;
        for (const NeighbourLink& link : graph_.links(to)) {
          if (link.point == from) back = &link;
        }
        if (back == nullptr) edges_.push_back({to, from, weight});
        const float other = back != nullptr ? back->value : 0;
        edges_.push_back({from, to, weight + other - weight * other});
      }
    }
  }

  NeighbourGraph& graph_;
  std::vector<Edge> edges_;
  std::minstd_rand random_;  // A fixed seed gives the same picture each time.
};

}  // namespace

std::unique_ptr<LayoutForces> UmapForces(NeighbourGraph& graph) {
  return std::make_unique<Umap>(graph);
}

}  // namespace loupe
