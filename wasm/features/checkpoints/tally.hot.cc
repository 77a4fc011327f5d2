// Elements are taken a chunk at a time, in vectors, on the guess that all are finite. The chunk's
// sum of squares shows whether that held, and if not the chunk is counted again one by one.
#include "features/checkpoints/tally.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <span>

#include "model/tensor/floats.h"
#include "model/tensor/lanes.h"

namespace loupe {
namespace {

constexpr size_t kTallyChunk = 1024;
constexpr size_t kStride = 8;
constexpr double kHuge = 0x1p900;
constexpr double kHugeScale = 0x1p100;
constexpr double kHugeRoot = 0x1p450;
constexpr double kHugeRootScale = 0x1p600;

void AddEach(std::span<const double> numbers, ValueTally& total) {
  ValueTally tally = total;  // A copy can stay in registers.
  for (const double number : numbers) {
    if (std::isnan(number)) {
      ++tally.nan;
    } else if (std::isinf(number)) {
      ++(number > 0 ? tally.pos_inf : tally.neg_inf);
    } else {
      ++tally.finite;
      tally.zeros += number == 0;
      tally.min = std::min(tally.min, number);
      tally.max = std::max(tally.max, number);
      if (std::abs(number) > kHuge) {
        tally.huge_sum += number / kHugeScale;
      } else {
        tally.sum += number;
      }
      if (std::abs(number) > kHugeRoot) {
        tally.huge_squares += (number / kHugeRootScale) * (number / kHugeRootScale);
      } else {
        tally.squares += number * number;
      }
    }
  }
  total = tally;
}

// Adds nothing, and returns false, unless every element is finite and of a moderate size.
// `count` is a multiple of kStride.
template <typename Vector>
bool AddFinite(const void* elements, size_t count, ValueTally& tally) {
  constexpr size_t kLanes = sizeof(Vector) / sizeof(Vector{}[0]);
  const char* at = static_cast<const char*>(elements);
  auto low = LoadLanes<Vector>(at);
  Vector high = low;
  decltype(low == high) zeros{};
  Doubles2 first_sum{};
  Doubles2 second_sum{};
  Doubles2 squares{};
  for (size_t i = 0; i < count; i += 2 * kLanes, at += 2 * sizeof(Vector)) {
    const auto a = LoadLanes<Vector>(at);
    const auto b = LoadLanes<Vector>(at + sizeof(Vector));
    low = Lower(low, Lower(a, b));
    high = Higher(high, Higher(a, b));
    zeros -= (a == 0) + (b == 0);
    if constexpr (kLanes == 4) {
      const Doubles2 a0 = FirstPair(a);
      const Doubles2 a1 = SecondPair(a);
      const Doubles2 b0 = FirstPair(b);
      const Doubles2 b1 = SecondPair(b);
      first_sum += a0 + a1;
      second_sum += b0 + b1;
      squares += (a0 * a0 + a1 * a1) + (b0 * b0 + b1 * b1);
    } else {
      first_sum += a;
      second_sum += b;
      squares += a * a + b * b;
    }
  }
  const double sum = first_sum[0] + first_sum[1] + second_sum[0] + second_sum[1];
  if (!(squares[0] + squares[1] <= kHuge)) return false;
  for (size_t lane = 0; lane < kLanes; ++lane) {
    tally.min = std::min<double>(tally.min, low[lane]);
    tally.max = std::max<double>(tally.max, high[lane]);
    tally.zeros += zeros[lane];
  }
  tally.finite += count;
  tally.sum += sum;
  tally.squares += squares[0] + squares[1];
  return true;
}

void AddReal(DType dtype, const char* elements, size_t count, ValueTally& tally) {
  std::array<double, kTallyChunk> numbers;
  if (count % kStride == 0 && IsShortFloat(dtype)) {
    std::array<float, kTallyChunk> floats;
    const void* wide = elements;
    if (dtype != DType::kFloat32) {
      ToFloats(dtype, elements, {floats.data(), count});
      wide = floats.data();
    }
    if (AddFinite<Floats4>(wide, count, tally)) return;
    InfoOf(DType::kFloat32).widen(static_cast<const char*>(wide), {numbers.data(), count});
  } else {
    InfoOf(dtype).widen(elements, {numbers.data(), count});
    if (count % kStride == 0 && AddFinite<Doubles2>(numbers.data(), count, tally)) return;
  }
  AddEach({numbers.data(), count}, tally);
}

void AddComplex(DType dtype, const char* elements, size_t count, ValueTally& tally) {
  std::array<double, 2 * kTallyChunk> parts;
  InfoOf(PartOf(dtype)).widen(elements, {parts.data(), 2 * count});
  for (size_t i = 0; i < count; ++i) {
    const double real = parts[2 * i];
    const double imaginary = parts[2 * i + 1];
    parts[i] = std::isnan(imaginary) || std::abs(imaginary) > std::abs(real) ? imaginary : real;
  }
  AddEach({parts.data(), count}, tally);
}

}  // namespace

void ValueTally::Add(DType dtype, Bytes elements) {
  const DTypeInfo& info = InfoOf(dtype);
  const char* at = elements.data();
  for (size_t left = elements.size() / info.bytes; left > 0;) {
    const size_t count = left < kStride ? left : std::min(left / kStride * kStride, kTallyChunk);
    (info.is_real() ? AddReal : AddComplex)(dtype, at, count, *this);
    at += count * info.bytes;
    left -= count;
  }
}

double ValueTally::Norm() const {
  return std::hypot(std::sqrt(squares), std::sqrt(huge_squares) * kHugeRootScale);
}

double ValueTally::Mean() const {
  const auto count = static_cast<double>(finite);
  return std::clamp(sum / count + huge_sum / count * kHugeScale, min, max);
}

}  // namespace loupe
