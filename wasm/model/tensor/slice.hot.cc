#include "model/tensor/slice.h"

#include <algorithm>
#include <charconv>
#include <optional>
#include <string>

#include "base/text.h"

namespace loupe {
namespace {

Problem BadSlice(std::string message) {
  return {.code = "bad_slice", .message = std::move(message)};
}

std::string_view Trim(std::string_view text, std::string_view what = " \t") {
  text.remove_prefix(std::min(text.find_first_not_of(what), text.size()));
  return text.substr(0, text.find_last_not_of(what) + 1);
}

// Clamps the ends as Python does.
AxisPick Range(std::optional<int64_t> start, std::optional<int64_t> stop, int64_t step,
               int64_t extent) {
  const int64_t lowest = step > 0 ? 0 : -1;
  const int64_t highest = extent + lowest;
  const auto clamp = [&](int64_t end) {
    return std::clamp(end < 0 ? end + extent : end, lowest, highest);
  };
  const int64_t first = start ? clamp(*start) : (step > 0 ? lowest : highest);
  const int64_t last = stop ? clamp(*stop) : (step > 0 ? highest : lowest);
  const int64_t span = step > 0 ? last - first : first - last;
  return {first, step, span > 0 ? (span - 1) / std::abs(step) + 1 : 0};
}

Result<AxisPick> ParsePick(std::string_view text, size_t axis, int64_t extent) {
  const auto unreadable =
      BadSlice("'" + std::string(text) + "' is not an index or a range such as 2:10.");
  std::vector<std::optional<int64_t>> numbers;
  for (std::string_view part : Split(text, ":")) {
    part = Trim(part);
    numbers.emplace_back();
    if (part.empty()) continue;
    int64_t number = 0;
    const auto [end, error] = std::from_chars(part.data(), part.data() + part.size(), number);
    if (error != std::errc() || end != part.data() + part.size() || number == INT64_MIN)
      return unreadable;
    numbers.back() = number;
  }
  if (numbers.size() > 3 || text.empty()) return unreadable;
  if (numbers.size() > 1) {
    const int64_t step = numbers.size() == 3 ? numbers[2].value_or(1) : 1;
    if (step == 0) return BadSlice("A range cannot have a step of 0.");
    return Range(numbers[0], numbers[1], step, extent);
  }
  const int64_t index = numbers[0].value_or(0);
  if (index < -extent || index >= extent) {
    return BadSlice("Index " + std::to_string(index) + " is outside axis " + std::to_string(axis) +
                    ", whose size is " + std::to_string(extent) + ".");
  }
  return AxisPick{index < 0 ? index + extent : index, 1, 1, false};
}

}  // namespace

Result<Slice> Slice::Parse(std::string_view notation, const Shape& shape) {
  std::vector<std::string_view> parts = Split(Trim(notation, " \t[]"), ",");
  for (std::string_view& part : parts) part = Trim(part);
  if (parts.back().empty()) parts.pop_back();
  auto rest = std::find(parts.begin(), parts.end(), "...");
  if (rest != parts.end()) rest = parts.erase(rest);
  if (parts.size() > shape.size()) {
    return BadSlice("The slice has more parts than the tensor's rank, " +
                    std::to_string(shape.size()) + ".");
  }
  parts.insert(rest, shape.size() - parts.size(), ":");

  Slice slice;
  slice.whole_ = shape;
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    ASSIGN_OR_RETURN(const AxisPick pick, ParsePick(parts[axis], axis, shape[axis]));
    slice.picks_.push_back(pick);
    slice.size_ *= pick.count;
  }
  if (const Shape kept = slice.shape(); kept.size() > 1) slice.columns_ = kept.back();
  return slice;
}

Shape Slice::shape() const {
  Shape shape;
  for (const AxisPick& pick : picks_) {
    if (pick.is_kept) shape.push_back(pick.count);
  }
  return shape;
}

uint64_t Slice::IndexOf(uint64_t position) const {
  uint64_t index = 0;
  uint64_t stride = 1;
  for (size_t axis = picks_.size(); axis-- > 0;) {
    const AxisPick& pick = picks_[axis];
    index += stride * (pick.start + pick.step * static_cast<int64_t>(position % pick.count));
    position /= pick.count;
    stride *= whole_[axis];
  }
  return index;
}

uint64_t Slice::together() const {
  // Trailing axes that are taken whole, and one more taken in steps of 1, lie together.
  uint64_t together = 1;
  for (size_t axis = picks_.size(); axis-- > 0 && picks_[axis].step == 1;) {
    together *= picks_[axis].count;
    if (picks_[axis].count != whole_[axis]) break;
  }
  return together;
}

}  // namespace loupe
