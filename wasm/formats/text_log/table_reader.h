// The reader of logs that are tables with a header: CSV, TSV, and the copies that spreadsheets
// save.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "formats/text_log/log_reader.h"

namespace loupe {

class TableReader final : public LineLogReader {
 public:
  using LineLogReader::LineLogReader;

  // The names of the last header, which is a line with the name of a step column among its cells.
  const std::vector<std::string>& header() const { return header_; }

  // The line of the first header, or 0 if there was none.
  uint64_t header_line() const { return header_line_; }

 private:
  struct Field {
    uint32_t column = kNone;  // Of `rows_`.
    bool may_be_step = false;
    bool is_loss = false;
    bool has_numbers = false;

    // Text that may have been a number. It is reported if the column proves to have numbers.
    uint64_t odd_count = 0;
    uint64_t odd_line = 0;
    std::string odd_text;
  };
  // What the rows so far have shown of how numbers are written.
  struct Spelling {
    bool has_decimal_points = false;
    bool has_decimal_commas = false;
    bool has_bare_steps = false;
  };
  struct Cut {
    bool is_open = false;  // It ends within quotes.
    bool has_stray_quote = false;
  };

  void TakeLine(Bytes line) override;
  void ContinueRow(Bytes line);
  void TakeRow(Bytes row, uint64_t line);
  Cut CutCells(Bytes row, char separator);
  bool FitsHeader() const;
  bool HasNumberAsStep() const;
  bool TakeHeader(Bytes row, uint64_t line);
  void TakeCells(uint64_t line);
  void LearnSpelling(Spelling& spelling) const;
  bool IsAmbiguous(Bytes text, const Field& field, const Spelling& spelling) const;
  void NoteText(Field& field, Bytes text, uint64_t line);
  void NoteNumber(Field& field);

  char separator_ = ',';
  std::vector<std::string> header_;
  uint64_t header_line_ = 0;
  std::vector<Field> fields_;
  Spelling spelling_;

  // Of the row at hand, without quotes and padding. A quote within one is still doubled.
  std::vector<Bytes> cells_;
  std::vector<std::optional<double>> numbers_;

  std::string open_row_;  // The lines so far of a row with line ends in a cell.
  uint64_t open_line_ = 0;
};

}  // namespace loupe
