// Parses one JSON object as a row. The JSON library would refuse the bare NaN and Infinity that
// Python writes, and would build a tree for each line.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "formats/text_log/rows.h"

namespace loupe {

class JsonRowParser {
 public:
  enum class Outcome { kRow, kTooWide, kTooDeep, kNotObject };

  // Borrows `rows`.
  explicit JsonRowParser(LogRows& rows) : rows_(rows) {}

  // Begins a row, and sets each number in `text` that is in no list. Nested keys are joined with
  // '/'. After kRow and kTooWide the row is sound, and the caller ends it.
  Outcome Parse(Bytes text);

  // Whether `text` is one string, number, bool or null.
  bool IsPlainValue(Bytes text);

  // Of the last row, if it has a step or a loss that is a number in quotes, and so is text.
  std::optional<LineFault> QuotedNumber() const;

  // What is wrong with a row, after an outcome that leaves none.
  static LineFault FaultOf(Outcome outcome);

 private:
  void SkipSpace();
  bool Take(char expected);
  std::optional<Bytes> TakeString();
  bool TakeValue(size_t depth, bool is_cell);
  bool TakeObject(size_t depth, bool has_cells);
  bool TakeList(size_t depth);
  bool TakeText(bool is_cell);
  void AppendKey(Bytes key);
  uint32_t NextColumn();

  LogRows& rows_;
  Bytes rest_;
  std::string name_;
  Outcome outcome_ = Outcome::kRow;
  uint32_t quoted_column_ = kNone;

  // The columns of the last row in its order, which spares the next one most look-ups.
  std::vector<uint32_t> expected_;
  size_t cells_ = 0;
};

}  // namespace loupe
