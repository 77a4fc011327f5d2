#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <type_traits>
#include <vector>

namespace loupe {

// Stands for "no such row" wherever rows are numbered.
constexpr uint32_t kNone = UINT32_MAX;

// An array in pages, which grows at its end. Unlike a vector it never holds two copies of itself
// while it grows, which matters because a WebAssembly heap does not shrink. The first page starts
// small, so that tens of thousands of short columns stay cheap.
template <typename T>
class Column {
  static_assert(std::is_trivially_copyable_v<T>);

 public:
  void Append(T value) {
    if (size_ == capacity_) Grow();
    last_page_[size_ % kPageRows] = value;
    ++size_;
  }

  // Appends `row_at(0)` to `row_at(count - 1)`, a page at a time.
  template <typename RowAt>
  void Append(uint32_t count, RowAt row_at) {
    for (uint32_t done = 0; done < count;) {
      if (size_ == capacity_) Grow(count - done);
      const uint32_t more = std::min(count - done, capacity_ - size_);
      T* rows = last_page_ + size_ % kPageRows;
      for (uint32_t i = 0; i < more; ++i) rows[i] = row_at(done + i);
      size_ += more;
      done += more;
    }
  }

  // Requires a row. Its room is used again.
  void RemoveLast() {
    if (--size_ % kPageRows != kPageRows - 1 || size_ + kPageRows >= capacity_) return;
    pages_.pop_back();
    last_page_ = pages_.back().get();
    capacity_ -= kPageRows;
  }

  const T& operator[](uint32_t row) const { return pages_[row / kPageRows][row % kPageRows]; }

  void Set(uint32_t row, T value) { pages_[row / kPageRows][row % kPageRows] = value; }

  // The rows from `row` to the end of its page, which are contiguous in memory. Requires row <
  // size(). Like a reference to a row, the span is valid until the next Append().
  std::span<const T> From(uint32_t row) const {
    return {&(*this)[row], std::min(kPageRows - row % kPageRows, size_ - row)};
  }

  const T& back() const { return (*this)[size_ - 1]; }
  uint32_t size() const { return size_; }
  bool empty() const { return size_ == 0; }

 private:
  static constexpr uint32_t kPageRows = 4096;
  static constexpr uint32_t kFirstRows = 8;

  [[gnu::noinline]] void Grow(uint32_t wanted_rows = 1) {
    if (capacity_ >= kPageRows) {
      pages_.push_back(std::make_unique_for_overwrite<T[]>(kPageRows));
      last_page_ = pages_.back().get();
      capacity_ += kPageRows;
      return;
    }
    const uint32_t capacity = std::bit_ceil(std::clamp(size_ + wanted_rows, kFirstRows, kPageRows));
    auto page = std::make_unique_for_overwrite<T[]>(capacity);
    pages_.resize(1);
    std::copy_n(pages_[0].get(), size_, page.get());
    last_page_ = page.get();
    pages_[0] = std::move(page);
    capacity_ = capacity;
  }

  std::vector<std::unique_ptr<T[]>> pages_;
  T* last_page_ = nullptr;
  uint32_t size_ = 0;
  uint32_t capacity_ = 0;
};

// Binary search: the first row of [begin, end) for which `is_before` is false, or `end`. All rows
// for which it is true must come first.
template <typename Predicate>
uint32_t PartitionPoint(uint32_t begin, uint32_t end, Predicate is_before) {
  while (begin < end) {
    const uint32_t middle = begin + (end - begin) / 2;
    if (is_before(middle)) {
      begin = middle + 1;
    } else {
      end = middle;
    }
  }
  return begin;
}

}  // namespace loupe
