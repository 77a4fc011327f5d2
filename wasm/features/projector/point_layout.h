// UMAP and t-SNE, which place points so that neighbours stay near each other.
#pragma once

#include <memory>
#include <vector>

#include "base/reflect.h"
#include "features/projector/neighbour_graph.h"
#include "model/tensor/lanes.h"

namespace loupe {

constexpr uint32_t kMaxLaidOutPoints = 200'000;

enum class LayoutMethod { kUmap, kTsne };
LOUPE_ENUM(LayoutMethod, "umap, tsne")

struct LayoutSettings {
  LayoutMethod method = LayoutMethod::kUmap;
  uint32_t neighbours = 15;  // UMAP's n_neighbors, or t-SNE's perplexity. Taken as 2 to 50.
  bool is_flat = true;
  LOUPE_FIELDS(LayoutSettings, method, neighbours, is_flat)
};

// x, y, z and 0, for each member of a graph. A flat layout keeps z at 0.
using LayoutPlaces = std::vector<Floats4>;

inline float SquaredLength(Floats4 vector) {
  const Floats4 squares = vector * vector;
  return squares[0] + squares[1] + squares[2];
}

// One of the methods. It borrows a finished graph.
class LayoutForces {
 public:
  virtual ~LayoutForces() = default;

  // The standard deviation that the first places should have.
  virtual float first_spread() const = 0;
  virtual uint32_t rounds() const = 0;

  // Turns the squared distances of one member's links into weights.
  virtual void Weigh(std::span<NeighbourLink> links) const = 0;

  // Requires that all links have been weighed. Rounds count from 0.
  virtual void Move(uint32_t round, LayoutPlaces& places) = 0;
};

std::unique_ptr<LayoutForces> UmapForces(NeighbourGraph& graph);
std::unique_ptr<LayoutForces> TsneForces(NeighbourGraph& graph);

// Sets each value to exp(-rate * value), at the rate that brings `measure` of the links down to
// `target`. No value may be negative.
void DecayTo(double target, double (*measure)(std::span<const NeighbourLink>),
             std::span<NeighbourLink> links);

// Call Advance() until is_done(). The same input always gives the same picture.
class PointLayout {
 public:
  // Borrows `vectors`, which must have a sound point. `start` is from Pca::Project().
  PointLayout(const Vectors& vectors, bool normalises, LayoutSettings settings,
              const std::vector<float>& start);

  // Works for some tens of milliseconds, or for one round if that takes longer.
  void Advance();
  bool is_moving() const { return weighed_ == graph_.size(); }
  bool is_done() const { return round_ == forces_->rounds(); }

  // Of the search for neighbours, and from 0 again once is_moving().
  double progress() const;

  // The picture so far, in the form of Pca::Project().
  std::vector<float> Picture() const;

 private:
  size_t points_;
  NeighbourGraph graph_;
  std::unique_ptr<LayoutForces> forces_;
  LayoutPlaces places_;
  uint32_t weighed_ = 0;
  uint32_t round_ = 0;
};

}  // namespace loupe
