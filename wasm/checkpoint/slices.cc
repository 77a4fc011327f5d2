#include "checkpoint/slices.h"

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

bool Overlap(const Box& a, const Box& b) {
  for (size_t axis = 0; axis < a.size(); ++axis) {
    if (a[axis].start >= b[axis].start + b[axis].length) return false;
    if (b[axis].start >= a[axis].start + a[axis].length) return false;
  }
  return true;
}

// Sweeps along the axis that is cut most finely, so that few boxes are compared with each.
bool AnyOverlap(std::vector<const Box*> boxes, const Shape& shape) {
  if (boxes.size() < 2) return false;
  if (shape.empty()) return true;
  std::vector<double> shares(shape.size());
  for (const Box* box : boxes) {
    for (size_t axis = 0; axis < shape.size(); ++axis) {
      shares[axis] += static_cast<double>((*box)[axis].length) / static_cast<double>(shape[axis]);
    }
  }
  const size_t axis = std::min_element(shares.begin(), shares.end()) - shares.begin();
  std::sort(boxes.begin(), boxes.end(),
            [axis](const Box* a, const Box* b) { return (*a)[axis].start < (*b)[axis].start; });
  for (size_t i = 0; i < boxes.size(); ++i) {
    const int64_t end = (*boxes[i])[axis].start + (*boxes[i])[axis].length;
    for (size_t j = i + 1; j < boxes.size() && (*boxes[j])[axis].start < end; ++j) {
      if (Overlap(*boxes[i], *boxes[j])) return true;
    }
  }
  return false;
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
  uint64_t left = 1;
  for (const int64_t extent : shape) left *= static_cast<uint64_t>(extent);
  std::vector<const Box*> filled;
  for (const Box& box : boxes) {
    if (box.size() != shape.size()) return false;
    for (size_t axis = 0; axis < shape.size(); ++axis) {
      const Extent& extent = box[axis];
      if (extent.start < 0 || extent.length < 0 || extent.length > shape[axis] - extent.start) {
        return false;
      }
    }
    const uint64_t count = CountElements(box);
    if (count > left) return false;
    left -= count;
    if (count > 0) filled.push_back(&box);
  }
  return left == 0 && !AnyOverlap(std::move(filled), shape);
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
