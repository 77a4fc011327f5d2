#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "base/column.h"
#include "io/record.h"

namespace loupe {

// An append-only column of RecordPlace, in 8 bytes a row. The file and the high bits of the offset
// seldom change, so they are run-length encoded.
class PlaceColumn {
 public:
  void Append(const RecordPlace& place) {
    const auto high = static_cast<uint32_t>(place.offset >> 32);
    if (stretches_.empty() || stretches_.back().file != place.file ||
        stretches_.back().offset_high != high) {
      stretches_.push_back({rows_.size(), place.file, high});
    }
    rows_.Append({static_cast<uint32_t>(place.offset), place.payload_bytes});
  }

  RecordPlace operator[](uint32_t row) const {
    const Stretch& stretch = *std::prev(std::partition_point(
        stretches_.begin(), stretches_.end(), [row](const Stretch& s) { return s.first <= row; }));
    return {uint64_t{stretch.offset_high} << 32 | rows_[row].offset_low, rows_[row].payload_bytes,
            stretch.file};
  }

 private:
  struct Stretch {
    uint32_t first;
    uint32_t file;
    uint32_t offset_high;
  };
  struct Row {
    uint32_t offset_low;
    uint32_t payload_bytes;
  };

  std::vector<Stretch> stretches_;
  Column<Row> rows_;
};

}  // namespace loupe
