// The inner loops of the projector. Every `size` is a multiple of 8.
#pragma once

#include <cstddef>

namespace loupe {

// In float64, where no float32 can overflow.
double Dot(const float* a, const float* b, size_t size);
double SquaredDistance(const float* a, const float* b, size_t size);

// sums += factor * row
void AddScaled(const float* row, double factor, size_t size, double* sums);

// out = factor * row - centre
void ScaleAndCentre(const float* row, double factor, const double* centre, size_t size, float* out);

// The products of `row` with four vectors, which lie one after another.
void DotFour(const float* row, const float* vectors, size_t size, float* out);

// A matrix in row-major order, or some neighbouring columns of one.
struct Columns {
  const float* first = nullptr;
  size_t stride = 0;
};

// Adds the transpose of four columns times `size` columns, all of `rows` rows, to four rows of
// `sums` that lie `sums_stride` apart.
void AddProducts(Columns four, Columns others, size_t rows, size_t size, double* sums,
                 size_t sums_stride);

}  // namespace loupe
