#include "features/projector/products.h"

#include <array>

#include "model/tensor/lanes.h"

namespace loupe {
namespace {

template <typename Term>
double SumOver(const float* a, const float* b, size_t size, Term term) {
  Doubles2 first{};
  Doubles2 second{};
  for (size_t i = 0; i < size; i += 4) {
    const auto x = LoadLanes<Floats4>(a + i);
    const auto y = LoadLanes<Floats4>(b + i);
    first += term(FirstPair(x), FirstPair(y));
    second += term(SecondPair(x), SecondPair(y));
  }
  return first[0] + first[1] + second[0] + second[1];
}

template <typename Term>
void FourSumsOver(const float* row, const float* vectors, size_t size, float* out, Term term) {
  std::array<Floats4, 4> sums{};
  for (size_t i = 0; i < size; i += 4) {
    const auto lanes = LoadLanes<Floats4>(row + i);
    for (size_t k = 0; k < 4; ++k)
      sums[k] += term(lanes, LoadLanes<Floats4>(vectors + k * size + i));
  }
  for (size_t k = 0; k < 4; ++k) out[k] = sums[k][0] + sums[k][1] + sums[k][2] + sums[k][3];
}

void AddTo(double* sums, Floats4 lanes) {
  StoreLanes(sums, LoadLanes<Doubles2>(sums) + FirstPair(lanes));
  StoreLanes(sums + 2, LoadLanes<Doubles2>(sums + 2) + SecondPair(lanes));
}

}  // namespace

double Dot(const float* a, const float* b, size_t size) {
  return SumOver(a, b, size, [](Doubles2 x, Doubles2 y) { return x * y; });
}

double SquaredDistance(const float* a, const float* b, size_t size) {
  return SumOver(a, b, size, [](Doubles2 x, Doubles2 y) { return (x - y) * (x - y); });
}

void AddScaled(const float* row, double factor, size_t size, double* sums) {
  for (size_t i = 0; i < size; ++i) sums[i] += factor * row[i];
}

void ScaleAndCentre(const float* row, double factor, const double* centre, size_t size,
                    float* out) {
  for (size_t i = 0; i < size; ++i) out[i] = static_cast<float>(factor * row[i] - centre[i]);
}

void DotFour(const float* row, const float* vectors, size_t size, float* out) {
  FourSumsOver(row, vectors, size, out, [](Floats4 x, Floats4 y) { return x * y; });
}

void SquaredDistancesToFour(const float* row, const float* vectors, size_t size, float* out) {
  FourSumsOver(row, vectors, size, out, [](Floats4 x, Floats4 y) { return (x - y) * (x - y); });
}

// A patch of 4 by 8 sums stays in registers while the rows pass.
void AddProducts(Columns four, Columns others, size_t rows, size_t size, double* sums,
                 size_t sums_stride) {
  for (size_t column = 0; column < size; column += 8) {
    std::array<Floats4, 4> lefts{};
    std::array<Floats4, 4> rights{};
    const float* factors = four.first;
    const float* at = others.first + column;
    for (size_t row = 0; row < rows; ++row) {
      const auto left = LoadLanes<Floats4>(at + row * others.stride);
      const auto right = LoadLanes<Floats4>(at + row * others.stride + 4);
      for (size_t k = 0; k < 4; ++k) {
        const float factor = factors[row * four.stride + k];
        lefts[k] += factor * left;
        rights[k] += factor * right;
      }
    }
    for (size_t k = 0; k < 4; ++k) {
      AddTo(sums + k * sums_stride + column, lefts[k]);
      AddTo(sums + k * sums_stride + column + 4, rights[k]);
    }
  }
}

}  // namespace loupe
