// The SIMD inner loops of the projector. Every `size` must be a multiple of 8, as Vectors::stride()
// is.
#pragma once

#include <cstddef>

namespace loupe {

// These two sum in float64, so that no float32 input can overflow.
double Dot(const float* a, const float* b, size_t size);
double SquaredDistance(const float* a, const float* b, size_t size);

// sums += factor * row
void AddScaled(const float* row, double factor, size_t size, double* sums);

// out = factor * row - centre
void ScaleAndCentre(const float* row, double factor, const double* centre, size_t size, float* out);

// Sets out[0..3] to the dot products of `row` with four vectors, which lie one after another in
// `vectors`.
void DotFour(const float* row, const float* vectors, size_t size, float* out);

// As DotFour(), for squared distances.
void SquaredDistancesToFour(const float* row, const float* vectors, size_t size, float* out);

// A matrix in row-major order, or some neighbouring columns of one.
struct Columns {
  const float* first = nullptr;
  size_t stride = 0;
};

// sums += transpose(four) * others. `four` has 4 columns and `others` has `size`, and both have
// `rows` rows. The four rows of `sums` lie `sums_stride` apart.
void AddProducts(Columns four, Columns others, size_t rows, size_t size, double* sums,
                 size_t sums_stride);

}  // namespace loupe
