#include "features/projector/vectors.h"

#include <cmath>

#include "base/text.h"
#include "features/projector/products.h"

namespace loupe {

std::optional<Problem> CheckEmbeddingSize(uint64_t points, uint64_t dimensions) {
  if (points <= kMaxEmbeddingPoints && dimensions <= kMaxEmbeddingDimensions &&
      points * dimensions <= kMaxEmbeddingNumbers) {
    return std::nullopt;
  }
  return Problem{.code = "too_large",
                 .message = "an embedding with " + Counted(points, "point") + " of " +
                            Counted(dimensions, "dimension") + " is too large. The limits are " +
                            Counted(kMaxEmbeddingPoints, "point") + ", " +
                            Counted(kMaxEmbeddingDimensions, "dimension") + " and " +
                            Counted(kMaxEmbeddingNumbers, "number") + " in all; save a sample."};
}

void Vectors::Append(std::span<const float> row) {
  if (size() == pages_.size() * page_rows_) pages_.emplace_back(page_rows_ * stride_);
  float* const place = &pages_.back()[size() % page_rows_ * stride_];
  std::copy(row.begin(), row.end(), place);
  const double square = Dot(place, place, stride_);
  lengths_.push_back(std::isfinite(square) ? std::sqrt(square) : -1);
  sound_count_ += std::isfinite(square);
}

}  // namespace loupe
