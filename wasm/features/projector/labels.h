// The metadata file of an embedding: a line for each point, under a header if it has several
// columns.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace loupe {

constexpr uint64_t kMaxLabelFileBytes = 256 << 20;
constexpr size_t kMaxLabelColumns = 256;

class Labels {
 public:
  // Parses text that TextDecoder has decoded, and copies it. It never fails. The format is
  // ambiguous: a blank line may be padding or a blank label, and a quote may open a label of
  // several lines or be a word of a vocabulary. So this takes the reading that gives exactly
  // `points` rows, and else the most usual one.
  static Labels Parse(std::string_view text, size_t points);

  // A file without a header has one column, "label". An empty one has none.
  const std::vector<std::string>& columns() const { return columns_; }
  size_t size() const { return row_ends_.size(); }

  // A view into this object, which is empty if the file has no such cell. It need not be valid
  // UTF-8.
  std::string_view At(size_t row, size_t column) const;

  // Rows with more cells than there are columns. The extra cells are left out.
  size_t overfull_rows() const { return overfull_rows_; }

 private:
  struct Reading {
    bool keeps_blank_lines = false;
    bool quotes_span_lines = false;
    bool always_has_header = false;
    char separator = '\t';
  };

  static Labels Read(std::string_view text, Reading reading);
  void AddRow(const std::vector<std::string>& cells);

  std::vector<std::string> columns_;
  std::string text_;                 // Of all cells, one after another.
  std::vector<uint32_t> cell_ends_;  // In text_.
  std::vector<uint32_t> row_ends_;   // In cell_ends_.
  size_t overfull_rows_ = 0;
};

}  // namespace loupe
