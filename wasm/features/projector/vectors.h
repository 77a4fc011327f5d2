#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "base/result.h"

namespace loupe {

constexpr uint64_t kMaxEmbeddingPoints = 5'000'000;
constexpr uint64_t kMaxEmbeddingDimensions = 1 << 18;
constexpr uint64_t kMaxEmbeddingNumbers = 1 << 28;

// Returns a "too_large" problem, without a path, if an embedding of this size passes the limits
// above.
std::optional<Problem> CheckEmbeddingSize(uint64_t points, uint64_t dimensions);

// The points of an embedding, as float32. They lie in pages, so that growing copies nothing.
class Vectors {
 public:
  // Rows are padded with zeros to a multiple of this.
  static constexpr size_t kPadding = 8;

  explicit Vectors(size_t dimensions = 0)
      : dimensions_(dimensions),
        stride_((dimensions + kPadding - 1) / kPadding * kPadding),
        page_rows_(std::max<size_t>((size_t{1} << 16) / std::max(stride_, kPadding), 1)) {}

  // `row` has dimensions() numbers.
  void Append(std::span<const float> row);

  size_t size() const { return lengths_.size(); }
  size_t dimensions() const { return dimensions_; }
  size_t stride() const { return stride_; }

  // The stride() numbers of point `i`. The pointer stays valid when more points are appended.
  const float* row(size_t i) const { return &pages_[i / page_rows_][i % page_rows_ * stride_]; }

  // The Euclidean length of a sound point. A point that holds a NaN or an infinity is not sound,
  // and every analysis leaves it out.
  double length(size_t i) const { return lengths_[i]; }
  bool is_sound(size_t i) const { return lengths_[i] >= 0; }
  size_t sound_count() const { return sound_count_; }

 private:
  size_t dimensions_;
  size_t stride_;
  size_t page_rows_;
  size_t sound_count_ = 0;
  std::vector<std::vector<float>> pages_;
  std::vector<double> lengths_;
};

}  // namespace loupe
