#include "features/projector/neighbour_graph.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "features/projector/products.h"

namespace loupe {
namespace {

// A tree's leaves hold at least half as many, and so enough for every neighbour.
constexpr size_t kLargestLeaf = 1024;
constexpr size_t kTrees = 12;
constexpr uint32_t kBlockRows = 32;
constexpr uint64_t kDifferencesPerStep = uint64_t{1} << 27;
constexpr float kFarthest = 1e30F;

// Also stands for a distance that has overflowed.
float Bounded(float square) { return square < kFarthest ? square : kFarthest; }

void PartitionAtMedian(std::span<NeighbourLink> items) {
  std::nth_element(items.data(), &items[items.size() / 2], items.data() + items.size(),
                   [](NeighbourLink a, NeighbourLink b) { return a.value < b.value; });
}

}  // namespace

NeighbourGraph::NeighbourGraph(const Vectors& vectors, bool normalises, size_t neighbours)
    : vectors_(vectors),
      normalises_(normalises),
      origin_(vectors.stride()),
      block_((kBlockRows + 1) * vectors.stride()) {
  std::vector<NeighbourLink> lengths;
  for (uint32_t point = 0; point < vectors.size(); ++point) {
    if (!vectors.is_sound(point)) continue;
    order_.push_back({size()});
    members_.push_back(point);
    const double length = vectors.length(point);
    if (length > 0) lengths.push_back({point, static_cast<float>(std::log(length))});
  }
  if (!lengths.empty()) {
    PartitionAtMedian(lengths);
    scale_ = 1 / vectors.length(lengths[lengths.size() / 2].point);
  }
  degree_ = std::min({neighbours, kMostNeighbours, members_.size() - 1});
  links_.resize(size() * degree_, {0, INFINITY});
  if (size() > kMostExact) trees_ = trees_left_ = kTrees;
}

void NeighbourGraph::Advance() {
  const uint64_t pair_cost = vectors_.stride() + 32;
  for (uint64_t differences = 0; differences < kDifferencesPerStep && !is_done();) {
    if (ranges_.empty()) {
      --trees_left_;
      ranges_.push_back({0, size(), 0});
    }
    Range range = ranges_.back();
    ranges_.pop_back();
    if (trees_ > 1 && range.end - range.begin > kLargestLeaf) {
      differences += pair_cost * 8 * (range.end - range.begin);
      Split(range);
    } else {
      differences += pair_cost * kBlockRows * (range.end - range.next);
      CompareBlock(range);
      if (range.next < range.end) ranges_.push_back(range);
    }
  }
}

double NeighbourGraph::progress() const {
  return rows_done_ / (static_cast<double>(trees_) * size());
}

void NeighbourGraph::Load(uint32_t member, size_t row) {
  const uint32_t point = members_[member];
  const double length = vectors_.length(point);
  const double factor = normalises_ && length > 0 ? 1 / length : scale_;
  const size_t stride = vectors_.stride();
  ScaleAndCentre(vectors_.row(point), factor, origin_.data(), stride, &block_[row * stride]);
}

// Halves the range along the line between two of its points.
void NeighbourGraph::Split(Range range) {
  const std::span<NeighbourLink> items(&order_[range.begin], range.end - range.begin);
  for (const size_t row : {0, 1}) Load(items[random_() % items.size()].point, row);
  const size_t stride = vectors_.stride();
  for (NeighbourLink& item : items) {
    std::array<float, 4> squares;
    Load(item.point, kBlockRows);
    SquaredDistancesToFour(&block_[kBlockRows * stride], block_.data(), stride, squares.data());
    item.value = Bounded(squares[0]) - Bounded(squares[1]);
  }
  PartitionAtMedian(items);
  const uint32_t middle = range.begin + items.size() / 2;
  ranges_.push_back({range.begin, middle, range.begin});
  ranges_.push_back({middle, range.end, middle});
}

// Compares the next few rows with all that follow them.
void NeighbourGraph::CompareBlock(Range& range) {
  const size_t stride = vectors_.stride();
  const uint32_t first = range.next;
  const uint32_t rows = std::min(kBlockRows, range.end - first);
  for (uint32_t row = 0; row < rows; ++row) Load(order_[first + row].point, row);
  std::array<float, kBlockRows> squares;
  for (uint32_t later = first + 1; later < range.end; ++later) {
    const uint32_t other = order_[later].point;
    const uint32_t count = std::min(rows, later - first);
    Load(other, kBlockRows);
    for (uint32_t row = 0; row < count; row += 4) {
      SquaredDistancesToFour(&block_[kBlockRows * stride], &block_[row * stride], stride,
                             &squares[row]);
    }
    for (uint32_t row = 0; row < count; ++row) {
      const uint32_t member = order_[first + row].point;
      Offer(member, {other, Bounded(squares[row])});
      Offer(other, {member, Bounded(squares[row])});
    }
  }
  range.next += rows;
  rows_done_ += rows * (2.0 * (range.end - first) - rows) / (range.end - range.begin);
}

void NeighbourGraph::Offer(uint32_t member, NeighbourLink link) {
  NeighbourLink* const nearest = &links_[member * degree_];
  NeighbourLink* const last = nearest + degree_ - 1;
  if (link.value >= last->value) return;
  NeighbourLink* place = last;
  for (; place > nearest && place[-1].value >= link.value; --place) {
    // Another tree has found it, at exactly this distance.
    if (place[-1].value == link.value && place[-1].point == link.point) return;
  }
  std::copy_backward(place, last, last + 1);
  *place = link;
}

}  // namespace loupe
