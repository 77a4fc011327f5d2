#include "features/summaries/distributions.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "features/summaries/points.h"

namespace loupe {
namespace {

using Knot = Distribution::Knot;
using State = Distribution::State;

constexpr uint32_t kBatchPoints = 512;
constexpr uint64_t kBatchBytes = 8 << 20;

constexpr uint32_t kLongSeriesPoints = 2000;
constexpr size_t kKnotsAlwaysKept = 64;
constexpr size_t kMostExactKnots = 4096;
constexpr double kMergedPart = 1.0 / 48;

struct Bucket {
  double left;
  double right;
  double count;
};

// Fills `buckets` with the occupied ones, in order.
State ReadBuckets(const Tensor& tensor, std::vector<Bucket>& buckets) {
  const Shape& shape = tensor.shape();
  if (!tensor.info().is_real() || shape.size() != 2 || shape[1] != 3) return State::kMalformed;
  // Rows that are merely implied are all alike, so one stands for the rest.
  const uint64_t rows = shape[0];
  const uint64_t distinct_rows = std::min(rows, tensor.stored_size() / 3 + 2);
  State state = State::kSound;
  for (uint64_t row = 0; row < distinct_rows; ++row) {
    std::array<double, 3> numbers{};
    tensor.Widen(row * 3, numbers);
    auto [left, right, count] = numbers;
    if (std::isnan(left) || std::isnan(right) || std::isnan(count)) return State::kNan;
    if (count <= 0) continue;
    if (std::isinf(left) || std::isinf(right) || std::isinf(count)) state = State::kInfinite;
    if (row + 1 == distinct_rows) count *= static_cast<double>(rows - row);
    buckets.push_back({std::min(left, right), std::max(left, right), count});
  }
  const auto by_edges = [](const Bucket& a, const Bucket& b) {
    return std::pair(a.left, a.right) < std::pair(b.left, b.right);
  };
  if (!std::is_sorted(buckets.begin(), buckets.end(), by_edges)) {
    std::sort(buckets.begin(), buckets.end(), by_edges);
  }
  return buckets.empty() ? State::kEmpty : state;
}

std::vector<Knot> KnotsOf(const std::vector<Bucket>& buckets, double total) {
  std::vector<Knot> knots;
  knots.reserve(buckets.size() + 1);
  double below = 0;
  for (const Bucket& bucket : buckets) {
    if (knots.empty() || bucket.left > knots.back().value) {
      knots.push_back({bucket.left, below / total});
    }
    below += bucket.count;
    knots.push_back({std::max(bucket.right, knots.back().value), below / total});
  }
  return knots;
}

double ValueAt(const std::vector<Knot>& knots, double share) {
  if (share >= 1) return knots.back().value;
  const auto high = std::partition_point(
      knots.begin(), knots.end(), [share](const Knot& knot) { return knot.share_below < share; });
  if (high == knots.begin()) return high->value;
  const Knot& low = *std::prev(high);
  return std::lerp(low.value, high->value,
                   (share - low.share_below) / (high->share_below - low.share_below));
}

std::vector<Knot> Thinned(const std::vector<Knot>& knots) {
  const double width = knots.back().value * kMergedPart - knots.front().value * kMergedPart;
  std::vector<Knot> kept = {knots.front()};
  for (size_t i = 1; i + 1 < knots.size(); ++i) {
    const Knot& next = knots[i + 1];
    if (next.value - kept.back().value > width ||
        next.share_below - kept.back().share_below > kMergedPart) {
      kept.push_back(knots[i]);
    }
  }
  kept.push_back(knots.back());
  return kept;
}

Distribution DistributionOf(const Tensor& tensor, size_t most_knots) {
  std::vector<Bucket> buckets;
  Distribution distribution{.state = ReadBuckets(tensor, buckets)};
  if (distribution.state != State::kSound) return distribution;
  for (const Bucket& bucket : buckets) distribution.count += bucket.count;
  if (std::isinf(distribution.count)) return {.state = State::kInfinite};
  distribution.knots = KnotsOf(buckets, distribution.count);
  for (size_t i = 0; i < kPercentileShares.size(); ++i) {
    distribution.percentiles[i] = ValueAt(distribution.knots, kPercentileShares[i]);
  }
  if (distribution.knots.size() > most_knots) distribution.knots = Thinned(distribution.knots);
  distribution.knots.shrink_to_fit();
  return distribution;
}

}  // namespace

std::optional<Problem> DistributionSeries::Advance(const Run& run, const Series& series) {
  // Every read of the batch is tried before any is used, so that one round fetches them all.
  std::optional<Problem> problem;
  uint32_t end = size();
  for (uint64_t bytes = 0;
       end < series.size() && end - size() < kBatchPoints && bytes < kBatchBytes; ++end) {
    const StoredValue* stored = series.Stored(end);
    if (stored == nullptr) continue;
    bytes += stored->place.payload_bytes;
    const Result<SharedBytes> payload = run.files.Read(stored->place);
    if (!payload && !problem) problem = payload.problem();
  }
  if (problem) return problem;

  const size_t most_knots = series.size() > kLongSeriesPoints ? kKnotsAlwaysKept : kMostExactKnots;
  while (size() < end) {
    const Result<Tensor> tensor = ReadPoint(run, series, size());
    distributions_.push_back(tensor ? DistributionOf(*tensor, most_knots)
                                    : Distribution{.state = State::kMalformed});
    size_bytes_ += sizeof(Distribution) + distributions_.back().knots.size() * sizeof(Knot);
  }
  return std::nullopt;
}

}  // namespace loupe
