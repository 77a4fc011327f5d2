// 128-bit SIMD vectors, which WebAssembly and every native target have.
#pragma once

#include <cstdint>
#include <cstring>

namespace loupe {

using Floats4 = float __attribute__((vector_size(16)));
using Doubles2 = double __attribute__((vector_size(16)));
using Ints4 = int32_t __attribute__((vector_size(16)));
using Longs2 = int64_t __attribute__((vector_size(16)));

// The address may have any alignment.
template <typename Vector>
Vector LoadLanes(const void* at) {
  Vector lanes;
  std::memcpy(&lanes, at, sizeof(lanes));
  return lanes;
}

template <typename Vector>
void StoreLanes(void* at, Vector lanes) {
  std::memcpy(at, &lanes, sizeof(lanes));
}

// The minimum and maximum of each lane. They ignore a NaN in `other`, and are one instruction each.
template <typename Vector>
Vector Lower(Vector known, Vector other) {
  return other < known ? other : known;
}

template <typename Vector>
Vector Higher(Vector known, Vector other) {
  return known < other ? other : known;
}

inline Doubles2 FirstPair(Floats4 lanes) {
  return __builtin_convertvector(__builtin_shufflevector(lanes, lanes, 0, 1), Doubles2);
}

inline Doubles2 SecondPair(Floats4 lanes) {
  return __builtin_convertvector(__builtin_shufflevector(lanes, lanes, 2, 3), Doubles2);
}

}  // namespace loupe
