// Columns that compress their rows for as long as those follow the usual pattern, and
// store them plainly from the first one that does not. Nothing is lost either way. This saves time
// too, since fresh memory is slow to touch.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <span>

#include "base/column.h"

namespace loupe {

// Evenly spaced steps take no memory.
class StepColumn {
 public:
  [[gnu::always_inline]] void Append(int64_t step) {
    if (rest_.empty() && step == Even(even_count_)) {
      ++even_count_;
    } else {
      AppendUneven(step);
    }
  }

  void Append(std::span<const int64_t> steps) {
    uint32_t even = 0;
    if (rest_.empty()) {
      while (even < steps.size() && steps[even] == Even(even_count_ + even)) ++even;
      even_count_ += even;
    }
    for (const int64_t step : steps.subspan(even)) Append(step);
  }

  void RemoveLast() { rest_.empty() ? void(--even_count_) : rest_.RemoveLast(); }

  int64_t operator[](uint32_t row) const {
    return row < even_count_ ? Even(row) : rest_[row - even_count_];
  }

 private:
  int64_t Even(uint32_t row) const { return static_cast<int64_t>(first_ + row * stride_); }

  void AppendUneven(int64_t step) {
    if (even_count_ >= 2) return rest_.Append(step);
    if (even_count_ == 0) first_ = step;
    stride_ = step - first_;
    ++even_count_;
  }

  uint64_t first_ = 0;  // Unsigned, so that sums may wrap round.
  uint64_t stride_ = 0;
  uint32_t even_count_ = 0;
  Column<int64_t> rest_;
};

// Neighbouring wall times differ only in their low bits. Each is kept as a 32-bit distance from the
// first of its block, for as long as that fits, which is about 17 minutes for a Unix time.
class TimeColumn {
 public:
  [[gnu::always_inline]] void Append(double time) {
    const auto bits = std::bit_cast<uint64_t>(time);
    if (rest_.empty()) {
      if (distances_.size() % kBlockRows == 0) bases_.Append(base_ = bits);
      if (bits - base_ <= UINT32_MAX) return distances_.Append(static_cast<uint32_t>(bits - base_));
    }
    rest_.Append(time);
  }

  void Append(std::span<const double> times) {
    while (!times.empty()) {
      Append(times[0]);  // It may begin a block. The others only fill that.
      times = times.subspan(1);
      const size_t room = rest_.empty() ? (0 - distances_.size()) % kBlockRows : 0;
      const auto distance = [times, base = base_](uint32_t i) {
        return std::bit_cast<uint64_t>(times[i]) - base;
      };
      uint32_t near = 0;
      while (near < std::min(room, times.size()) && distance(near) <= UINT32_MAX) ++near;
      distances_.Append(near, [&](uint32_t i) { return static_cast<uint32_t>(distance(i)); });
      times = times.subspan(near);
    }
  }

  void RemoveLast() {
    rest_.empty() ? distances_.RemoveLast() : rest_.RemoveLast();
    if (!rest_.empty() || bases_.size() * kBlockRows < distances_.size() + kBlockRows) return;
    bases_.RemoveLast();
    if (!bases_.empty()) base_ = bases_.back();
  }

  double operator[](uint32_t row) const {
    if (row >= distances_.size()) return rest_[row - distances_.size()];
    return std::bit_cast<double>(bases_[row / kBlockRows] + distances_[row]);
  }

  uint32_t size() const { return distances_.size() + rest_.size(); }

 private:
  static constexpr uint32_t kBlockRows = 32;

  uint64_t base_ = 0;
  Column<uint64_t> bases_;
  Column<uint32_t> distances_;
  Column<double> rest_;
};

// Numbers that were logged as float32 take four bytes.
class NumberColumn {
 public:
  [[gnu::always_inline]] void Append(double number, bool was_float) {
    if (was_float && rest_.empty()) {
      floats_.Append(static_cast<float>(number));
    } else {
      rest_.Append(number);
    }
  }

  void Append(std::span<const double> numbers, bool were_floats) {
    if (were_floats && rest_.empty()) {
      floats_.Append(numbers.size(), [=](uint32_t i) { return static_cast<float>(numbers[i]); });
    } else {
      rest_.Append(numbers.size(), [=](uint32_t i) { return numbers[i]; });
    }
  }

  void RemoveLast() { rest_.empty() ? floats_.RemoveLast() : rest_.RemoveLast(); }

  double operator[](uint32_t row) const {
    return row < floats_.size() ? floats_[row] : rest_[row - floats_.size()];
  }

  // Fills `numbers` from the rows that start at `row`, of which there must be enough.
  void Read(uint32_t row, std::span<double> numbers) const {
    const auto take = [&](auto rows) {
      const size_t count = std::min(rows.size(), numbers.size());
      std::copy_n(rows.begin(), count, numbers.begin());
      numbers = numbers.subspan(count);
      row += count;
    };
    while (!numbers.empty()) {
      row < floats_.size() ? take(floats_.From(row)) : take(rest_.From(row - floats_.size()));
    }
  }

 private:
  Column<float> floats_;
  Column<double> rest_;
};

}  // namespace loupe
