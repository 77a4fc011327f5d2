// Each point's nearest neighbours, from which UMAP and t-SNE work.
#pragma once

#include <cstdint>
#include <random>
#include <span>
#include <vector>

#include "features/projector/vectors.h"

namespace loupe {

// `point` is a position in NeighbourGraph::members(). `value` begins as the squared distance, in a
// unit of the graph's choosing, and a layout replaces it with the link's weight.
struct NeighbourLink {
  uint32_t point = 0;
  float value = 0;
};

// Call Advance() until is_done(). Up to kMostExact points are all compared with each other. More
// are split at random into leaves of near points, several times over, and compared within each.
class NeighbourGraph {
 public:
  static constexpr size_t kMostExact = 10'000;
  static constexpr size_t kMostNeighbours = 150;

  // Borrows `vectors`, which must have a sound point. `normalises` is as for Pca.
  NeighbourGraph(const Vectors& vectors, bool normalises, size_t neighbours);

  // Works for some tens of milliseconds.
  void Advance();
  bool is_done() const { return trees_left_ == 0 && ranges_.empty(); }
  double progress() const;

  // The sound points.
  const std::vector<uint32_t>& members() const { return members_; }
  uint32_t size() const { return members_.size(); }

  // As many for each member, which is fewer than were asked for if there are no more. The nearest
  // comes first.
  size_t degree() const { return degree_; }
  std::span<NeighbourLink> links(size_t member) {
    return {links_.data() + member * degree_, degree_};
  }

 private:
  // Of order_. The rows before `next` have been compared with the whole range.
  struct Range {
    uint32_t begin = 0;
    uint32_t end = 0;
    uint32_t next = 0;
  };

  void Load(uint32_t member, size_t row);
  void Split(Range range);
  void CompareBlock(Range& range);
  void Offer(uint32_t member, NeighbourLink link);

  const Vectors& vectors_;
  bool normalises_;
  double scale_ = 1;  // Keeps squares within the range of float32.
  std::vector<uint32_t> members_;
  size_t degree_ = 0;
  std::vector<NeighbourLink> links_;
  std::vector<NeighbourLink> order_;  // The members, each with its side of the last split.
  std::vector<Range> ranges_;         // Those of this tree that are yet to be done.
  size_t trees_ = 1;
  size_t trees_left_ = 1;
  double rows_done_ = 0;
  std::vector<double> origin_;
  std::vector<float> block_;  // Scaled points: a block of them, and one to compare with it.
  std::minstd_rand random_;   // A fixed seed gives the same picture each time.
};

}  // namespace loupe
