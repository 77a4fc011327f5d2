#include "model/tensor/floats.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "model/tensor/lanes.h"

namespace loupe {
namespace {

using Halves4 = uint16_t __attribute__((vector_size(8)));
using Words4 = uint32_t __attribute__((vector_size(16)));

Words4 FromBfloat16(Words4 bits) { return bits << 16; }

// Never passes through a subnormal float32, with which processors are many times slower.
Words4 FromFloat16(Words4 bits) {
  constexpr int32_t kRebias = (127 - 15) << 23;
  const auto magnitude = reinterpret_cast<Ints4>(bits & 0x7FFF);
  const Ints4 normal = (magnitude << 13) + kRebias + ((magnitude >= 0x7C00) & kRebias);
  const Floats4 subnormal = __builtin_convertvector(magnitude, Floats4) * 0x1p-24F;
  const Ints4 chosen = magnitude < 0x400 ? reinterpret_cast<Ints4>(subnormal) : normal;
  return reinterpret_cast<Words4>(chosen) | ((bits & 0x8000) << 16);
}

// Returns how many it converted.
template <Words4 (*kConvert)(Words4)>
size_t FromHalves(const char* elements, std::span<float> out) {
  const size_t count = out.size() / 4 * 4;
  float* const floats = out.data();
  for (size_t i = 0; i < count; i += 4) {
    const auto halves = LoadLanes<Halves4>(elements + 2 * i);
    StoreLanes(floats + i, kConvert(__builtin_convertvector(halves, Words4)));
  }
  return count;
}

float Narrow(double number) {
  constexpr float kInfinity = std::numeric_limits<float>::infinity();
  if (std::abs(number) > std::numeric_limits<float>::max()) {
    return number > 0 ? kInfinity : -kInfinity;
  }
  return static_cast<float>(number);
}

}  // namespace

void ToFloats(DType dtype, const char* elements, std::span<float> out) {
  if (out.empty()) return;
  if (dtype == DType::kFloat32) return void(std::memcpy(out.data(), elements, out.size_bytes()));
  size_t done = 0;
  if (dtype == DType::kFloat16) done = FromHalves<FromFloat16>(elements, out);
  if (dtype == DType::kBfloat16) done = FromHalves<FromBfloat16>(elements, out);
  const DTypeInfo& info = InfoOf(dtype);
  std::array<double, 256> numbers;
  while (done < out.size()) {
    const size_t count = std::min(numbers.size(), out.size() - done);
    info.widen(elements + done * info.bytes, {numbers.data(), count});
    for (size_t i = 0; i < count; ++i) out[done++] = Narrow(numbers[i]);
  }
}

}  // namespace loupe
