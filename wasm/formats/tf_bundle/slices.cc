#include "formats/tf_bundle/slices.h"

#include <algorithm>

namespace loupe {
namespace {

// In these forms, numbers sort as their bytes do.
void AppendUnsigned(uint64_t number, std::string& out) {
  const int bytes = (static_cast<int>(std::bit_width(number)) + 7) / 8;
  out += static_cast<char>(bytes);
  for (int i = bytes - 1; i >= 0; --i) out += static_cast<char>(number >> (8 * i));
}

void AppendSigned(int64_t number, std::string& out) {
  const auto magnitude = static_cast<uint64_t>(number < 0 ? ~number : number);
  const int bytes = static_cast<int>(std::bit_width(magnitude)) / 7 + 1;
  const uint32_t flips = 0xFFFF0000U >> bytes;  // Its low 16 bits are for the first two bytes.
  for (int i = 0; i < bytes; ++i) {
    const int64_t byte = number >> std::min(8 * (bytes - 1 - i), 63);
    out += static_cast<char>(byte ^ (i < 2 ? flips >> (8 - 8 * i) : 0));
  }
}

constexpr uint64_t kPrime = (uint64_t{1} << 61) - 1;

uint64_t Mixed(uint64_t seed, uint64_t number) {
  uint64_t bits = seed + number + 0x9E3779B97F4A7C15;
  bits = (bits ^ (bits >> 30)) * 0xBF58476D1CE4E5B9;
  bits = (bits ^ (bits >> 27)) * 0x94D049BB133111EB;
  return bits ^ (bits >> 31);
}

// The volume of a box, modulo a prime, once each axis is stretched at random. Such volumes add up
// to the shape's if the boxes tile it, and otherwise by a chance of about 2^-53. Comparing the
// boxes in pairs could take hours at a high rank.
uint64_t StretchedVolume(const Box& box, uint64_t seed) {
  uint64_t volume = 1;
  for (const Extent& extent : box) {
    seed = Mixed(seed, 0);
    const uint64_t side = kPrime + Mixed(seed, extent.start + extent.length) % kPrime -
                          Mixed(seed, extent.start) % kPrime;
    const __uint128_t product = static_cast<__uint128_t>(volume) * side;
    // 2^61 is 1 modulo the prime. A 32-bit program cannot divide 128 bits.
    volume = static_cast<uint64_t>((product & kPrime) + (product >> 61)) % kPrime;
  }
  return volume;
}

}  // namespace

std::string SliceKey(Bytes key, const Box& box) {
  std::string out(1, '\0');
  for (const char letter : key) {
    out += letter;
    if (letter == '\0' || letter == '\xFF') out += static_cast<char>(~letter);
  }
  out.append({'\0', '\1'});
  AppendUnsigned(box.size(), out);
  for (const Extent& extent : box) {
    AppendSigned(extent.start, out);
    AppendSigned(extent.is_whole ? -1 : extent.length, out);
  }
  return out;
}

uint64_t CountElements(const Box& box) {
  uint64_t count = 1;
  for (const Extent& extent : box) count *= static_cast<uint64_t>(extent.length);
  return count;
}

bool TilesShape(const std::vector<Box>& boxes, const Shape& shape) {
  uint64_t seed = 0;  // From the boxes, so that they cannot be chosen to suit it.
  for (const Box& box : boxes) {
    if (box.size() != shape.size()) return false;
    for (size_t axis = 0; axis < shape.size(); ++axis) {
      const Extent& extent = box[axis];
      if (extent.start < 0 || extent.length < 0 || extent.length > shape[axis] - extent.start) {
        return false;
      }
      seed = Mixed(Mixed(seed, extent.start), extent.length);
    }
  }
  Box whole;
  for (const int64_t extent : shape) whole.push_back({0, extent});
  uint64_t volume = 0;
  for (const Box& box : boxes) volume = (volume + StretchedVolume(box, seed)) % kPrime;
  return volume == StretchedVolume(whole, seed);
}

uint64_t CountBefore(const Box& box, const Shape& shape, uint64_t index) {
  uint64_t before = 0;  // Within the axes seen so far, from the last.
  uint64_t inner = 1;
  for (size_t axis = shape.size(); axis-- > 0;) {
    const auto extent = static_cast<uint64_t>(shape[axis]);
    const int64_t along = static_cast<int64_t>(index % extent) - box[axis].start;
    index /= extent;
    if (along < 0 || along >= box[axis].length) before = 0;
    before += inner * static_cast<uint64_t>(std::clamp<int64_t>(along, 0, box[axis].length));
    inner *= static_cast<uint64_t>(box[axis].length);
  }
  return index > 0 ? inner : before;
}

ElementRun RunAt(const Box& box, const Shape& shape, uint64_t position) {
  uint64_t index = 0;
  uint64_t stride = 1;
  uint64_t together = 1;
  uint64_t rest = position;
  for (size_t axis = shape.size(); axis-- > 0;) {
    const auto length = static_cast<uint64_t>(box[axis].length);
    if (together == stride) together *= length;
    index += stride * (static_cast<uint64_t>(box[axis].start) + rest % length);
    rest /= length;
    stride *= static_cast<uint64_t>(shape[axis]);
  }
  return {index, together - position % together};
}

}  // namespace loupe
