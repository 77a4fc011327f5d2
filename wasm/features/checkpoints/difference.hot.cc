#include "features/checkpoints/difference.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "features/checkpoints/tally.h"
#include "model/tensor/floats.h"
#include "model/tensor/lanes.h"

namespace loupe {
namespace {

constexpr size_t kChunk = 1024;
using Numbers = std::array<double, kChunk>;

void Widen(TypedBytes typed, size_t first, size_t count, Numbers& out) {
  const char* at = typed.elements.data() + first * InfoOf(typed.dtype).bytes;
  if (typed.dtype == DType::kFloat32 || !IsShortFloat(typed.dtype)) {
    return InfoOf(typed.dtype).widen(at, {out.data(), count});
  }
  std::array<float, kChunk> floats;
  ToFloats(typed.dtype, at, {floats.data(), count});
  std::copy_n(floats.begin(), count, out.begin());
}

// Adds nothing, and returns false, if an element is not finite or a square is out of range.
bool AddPlain(TypedBytes before, TypedBytes after, size_t first, size_t count,
              ValueDifference& total) {
  Numbers olds;
  Numbers news;
  Widen(before, first, count, olds);
  Widen(after, first, count, news);
  if (count % 2 == 1) olds[count] = news[count] = 0;
  Doubles2 old_squares{};
  Doubles2 change_squares{};
  Doubles2 largest_old{};
  Doubles2 largest_change{};
  Longs2 changed{};
  for (size_t i = 0; i < count; i += 2) {
    const auto old = LoadLanes<Doubles2>(olds.data() + i);
    const Doubles2 change = LoadLanes<Doubles2>(news.data() + i) - old;
    old_squares += old * old;
    change_squares += change * change;
    largest_old = Higher(largest_old, Higher(old, -old));
    largest_change = Higher(largest_change, Higher(change, -change));
    changed -= change != 0;
  }
  const double old_norm = std::sqrt(old_squares[0] + old_squares[1]);
  const double change_norm = std::sqrt(change_squares[0] + change_squares[1]);
  const auto underflows = [](Doubles2 sizes) {
    const double size = std::max(sizes[0], sizes[1]);
    return size > 0 && size < 0x1p-400;
  };
  if (!std::isfinite(old_norm + change_norm) || underflows(largest_old) ||
      underflows(largest_change)) {
    return false;
  }
  total.changed += changed[0] + changed[1];
  total.largest = std::max({total.largest, largest_change[0], largest_change[1]});
  total.before_norm = std::hypot(total.before_norm, old_norm);
  total.change_norm = std::hypot(total.change_norm, change_norm);
  return true;
}

bool IsLongInteger(DType dtype) { return dtype == DType::kInt64 || dtype == DType::kUint64; }

// One element, exactly.
struct Element {
  Element(TypedBytes typed, size_t index) {
    const DTypeInfo& info = InfoOf(typed.dtype);
    const char* at = typed.elements.data() + index * info.bytes;
    if (IsLongInteger(typed.dtype)) {
      const double high =
          typed.dtype == DType::kInt64 ? Load<int32_t>(at + 4) * 1.0 : Load<uint32_t>(at + 4) * 1.0;
      parts[0] = high * 0x1p32;
      rest = Load<uint32_t>(at);
    } else if (info.is_real()) {
      info.widen(at, {parts.data(), 1});
    } else {
      InfoOf(PartOf(typed.dtype)).widen(at, parts);
    }
  }

  bool is_finite() const { return std::isfinite(parts[0]) && std::isfinite(parts[1]); }

  std::array<double, 2> parts{};  // Real and imaginary.
  double rest = 0;                // What a double cannot hold of a long integer.
};

double Length(double x, double y) { return y == 0 ? std::abs(x) : std::hypot(x, y); }

bool IsSame(double a, double b) { return a == b || (std::isnan(a) && std::isnan(b)); }

void AddOne(const Element& old, const Element& now, ValueDifference& total) {
  if (!old.is_finite() || !now.is_finite()) {
    total.changed += !IsSame(old.parts[0], now.parts[0]) || !IsSame(old.parts[1], now.parts[1]);
    total.became_non_finite += old.is_finite();
    total.became_finite += now.is_finite();
    return;
  }
  const double change =
      Length((now.parts[0] - old.parts[0]) + (now.rest - old.rest), now.parts[1] - old.parts[1]);
  total.changed += change != 0;
  total.largest = std::max(total.largest, change);
  total.change_norm = Length(total.change_norm, change);
  total.before_norm = Length(total.before_norm, Length(old.parts[0] + old.rest, old.parts[1]));
}

}  // namespace

void ValueDifference::Add(TypedBytes before, TypedBytes after) {
  const auto is_plain = [](DType dtype) {
    return InfoOf(dtype).is_real() && !IsLongInteger(dtype);
  };
  const bool are_plain = is_plain(before.dtype) && is_plain(after.dtype);
  const size_t size = before.elements.size() / InfoOf(before.dtype).bytes;
  for (size_t first = 0; first < size; first += kChunk) {
    const size_t count = std::min(kChunk, size - first);
    if (are_plain && AddPlain(before, after, first, count, *this)) continue;
    for (size_t i = first; i < first + count; ++i) AddOne({before, i}, {after, i}, *this);
  }
}

}  // namespace loupe
