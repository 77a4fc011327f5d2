#include "features/projector/point_layout.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace loupe {
namespace {

constexpr size_t kLinksPerStep = 100'000;
constexpr size_t kMovesPerStep = 30'000;

// UMAP counts a point among its own neighbours. t-SNE's weights fade at three times the perplexity.
size_t DegreeFor(LayoutSettings settings) {
  const size_t neighbours = std::clamp<size_t>(settings.neighbours, 2, 50);
  return settings.method == LayoutMethod::kUmap ? neighbours - 1 : 3 * neighbours;
}

}  // namespace

void DecayTo(double target, double (*measure)(std::span<const NeighbourLink>),
             std::span<NeighbourLink> links) {
  std::array<float, NeighbourGraph::kMostNeighbours> values;
  for (size_t i = 0; i < links.size(); ++i) values[i] = links[i].value;
  // A bisection of the rate's logarithm, over all that float32 holds.
  float log_rate = 0;
  for (int halvings = 0; halvings < 20; ++halvings) {
    const float rate = std::exp(log_rate);
    for (size_t i = 0; i < links.size(); ++i) links[i].value = std::exp(-rate * values[i]);
    log_rate += std::ldexp(measure(links) > target ? 40.0F : -40.0F, -halvings);
  }
}

PointLayout::PointLayout(const Vectors& vectors, bool normalises, LayoutSettings settings,
                         const std::vector<float>& start)
    : points_(vectors.size()),
      graph_(vectors, normalises, DegreeFor(settings)),
      forces_(settings.method == LayoutMethod::kUmap ? UmapForces(graph_) : TsneForces(graph_)) {
  double squares = 0;
  for (const size_t point : graph_.members()) squares += start[3 * point] * start[3 * point];
  const auto deviation = static_cast<float>(std::sqrt(squares / graph_.size()));
  std::minstd_rand random;  // A fixed seed gives the same picture each time.
  for (const size_t point : graph_.members()) {
    Floats4 place{};
    for (int axis = 0; axis < (settings.is_flat ? 2 : 3); ++axis) {
      // Points that start in one place, or on one line, could never leave it.
      const float jitter = static_cast<float>(random() % 2001) * 1e-6F - 1e-3F;
      place[axis] = (deviation > 0 ? start[3 * point + axis] / deviation : 0) + jitter;
    }
    places_.push_back(place * forces_->first_spread());
  }
}

void PointLayout::Advance() {
  if (!graph_.is_done()) return graph_.Advance();
  for (size_t links = 0; !is_moving(); links += graph_.degree()) {
    if (links > kLinksPerStep) return;
    forces_->Weigh(graph_.links(weighed_++));
  }
  for (size_t moves = 0; moves < kMovesPerStep && !is_done(); moves += graph_.size()) {
    forces_->Move(round_++, places_);
  }
}

double PointLayout::progress() const {
  return is_moving() ? static_cast<double>(round_) / forces_->rounds() : graph_.progress();
}

std::vector<float> PointLayout::Picture() const {
  Floats4 centre{};
  for (const Floats4 place : places_) centre += place / static_cast<float>(places_.size());
  float farthest = 0;
  for (const Floats4 place : places_) farthest = std::max(farthest, SquaredLength(place - centre));
  const float scale = farthest > 0 ? 1 / std::sqrt(farthest) : 1;
  std::vector<float> picture(3 * points_, NAN);
  for (size_t member = 0; member < places_.size(); ++member) {
    const Floats4 place = (places_[member] - centre) * scale;
    const size_t point = graph_.members()[member];
    for (int axis = 0; axis < 3; ++axis) picture[3 * point + axis] = place[axis];
  }
  return picture;
}

}  // namespace loupe
