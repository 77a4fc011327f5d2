#include "formats/text_log/table_reader.h"

#include <algorithm>
#include <map>

#include "base/decimal.h"
#include "base/text.h"
#include "formats/text_log/cell_number.h"
#include "formats/text_log/limits.h"

namespace loupe {
namespace {

// The quote that closes a cell, where `at` lies within it.
size_t ClosingQuote(Bytes row, size_t at) {
  for (at = row.find('"', at); at != Bytes::npos; at = row.find('"', at + 2)) {
    if (at + 1 == row.size() || row[at + 1] != '"') break;
  }
  return at;
}

char SeparatorOf(Bytes header) {
  std::map<char, size_t> counts;
  bool is_quoted = false;
  for (const char c : header) {
    if (c == '"') is_quoted = !is_quoted;
    if (!is_quoted && (c == ',' || c == ';' || c == '\t')) ++counts[c];
  }
  return std::max({',', ';', '\t'}, [&counts](char a, char b) { return counts[a] < counts[b]; });
}

std::string NameIn(Bytes cell) {
  std::string name;
  for (size_t at = 0; at < cell.size(); at += cell.substr(at, 2) == "\"\"" ? 2 : 1)
    name += cell[at];
  return name;
}

bool IsConflictMarker(Bytes row) {
  return row.starts_with("<<<<<<<") || row.starts_with("=======") || row.starts_with(">>>>>>>") ||
         row.starts_with("|||||||");
}

LineFault NotNumber(Bytes text, Bytes column) {
  return {"bad_number", "has " + Quoted(text) + " under " + Quoted(column) +
                            ", which is no plain number and was left out. If a spreadsheet made "
                            "a date of it or added separators, use the trainer's own file."};
}

}  // namespace

TableReader::Cut TableReader::CutCells(Bytes row, char separator) {
  Cut cut;
  cells_.clear();
  for (size_t at = 0; at <= row.size(); ++at) {
    while (at < row.size() && row[at] == ' ') ++at;
    const size_t begin = at;
    size_t close = Bytes::npos;
    if (at < row.size() && row[at] == '"') {
      close = ClosingQuote(row, at + 1);
      if (close == Bytes::npos) return {.is_open = true};
      at = close + 1;
    }
    for (; at < row.size() && row[at] != separator; ++at) cut.has_stray_quote |= row[at] == '"';
    Bytes cell = WithoutPadding({row.data() + begin, at - begin});
    if (close != Bytes::npos && close + 1 == begin + cell.size())
      cell = WithoutPadding(cell.substr(1, cell.size() - 2));
    if (cells_.size() <= 2 * kMaxLogColumns) cells_.push_back(cell);
  }
  return cut;
}

// Some writers put a separator after the last cell too.
bool TableReader::FitsHeader() const {
  return !fields_.empty() && cells_.size() >= fields_.size() &&
         std::all_of(cells_.begin() + std::ssize(fields_), cells_.end(),
                     [](Bytes cell) { return cell.empty(); });
}

bool TableReader::HasNumberAsStep() const {
  for (size_t i = 0; i < fields_.size(); ++i) {
    if (fields_[i].may_be_step && ParseDecimal(cells_[i])) return true;
  }
  return false;
}

void TableReader::TakeLine(Bytes line) {
  if (!open_row_.empty()) return ContinueRow(line);
  if (line.starts_with("\xEF\xBB\xBF")) line.remove_prefix(3);  // Where files were joined.
  if (!CutCells(line, fields_.empty() ? SeparatorOf(line) : separator_).is_open) {
    TakeRow(line, line_);
  } else if (is_provisional()) {
    Report(line_, CutShort());
  } else {
    open_row_ = line;
    open_line_ = line_;
  }
}

// A job that dies within a quoted cell never closes it. So a line that is a sound row by itself is
// taken for one.
void TableReader::ContinueRow(Bytes line) {
  const Cut alone = CutCells(line, separator_);
  if (!alone.is_open && !alone.has_stray_quote && FitsHeader() && HasNumberAsStep()) {
    Report(open_line_, {"bad_line", "opens a quote that is never closed, and was passed over."});
    if (!is_provisional()) open_row_.clear();
    return TakeCells(line_);
  }
  const bool is_open = CutCells('"' + std::string(line), separator_).is_open;
  if (is_open && is_provisional()) return Report(open_line_, CutShort());
  const size_t size = open_row_.size();
  open_row_.append(1, '\n').append(line);
  if (open_row_.size() > kMaxLogLineBytes) {
    Report(open_line_, TooLong());
  } else if (is_open) {
    return;
  } else {
    CutCells(open_row_, separator_);
    TakeRow(open_row_, open_line_);
  }
  open_row_.resize(is_provisional() ? size : 0);
}

void TableReader::TakeRow(Bytes row, uint64_t line) {
  if (FitsHeader() && HasNumberAsStep()) return TakeCells(line);
  if (row.find_first_not_of(",;\t \"") == Bytes::npos) return;
  if (fields_.empty() && (row.starts_with("sep=") || row.starts_with("\"sep="))) return;
  if (TakeHeader(row, line)) return;
  CutCells(row, separator_);
  if (IsConflictMarker(row)) {
    Report(line, {"merge_conflict",
                  "is the marker of a merge conflict. The rows of both sides were read."});
  } else if (FitsHeader()) {
    TakeCells(line);
  } else if (is_provisional() && (fields_.empty() || cells_.size() < fields_.size())) {
    Report(line, CutShort());
  } else if (fields_.empty()) {
    Report(line, {"no_header", "comes before the header, and was passed over."});
  } else {
    Report(line, {"bad_line", "has " + Counted(cells_.size(), "cell") + " where the header has " +
                                  WithCommas(fields_.size()) + ", and was passed over."});
  }
}

// A job that resumes may write its header again, and with other columns.
bool TableReader::TakeHeader(Bytes row, uint64_t line) {
  if (row.starts_with("# ")) row.remove_prefix(2);  // As numpy.savetxt writes it.
  const char separator = SeparatorOf(row);
  if (CutCells(row, separator).is_open || cells_.size() < 2) return false;
  if (std::ranges::all_of(cells_, [](Bytes cell) { return StepRankOf(cell) == kNoStepRank; }))
    return false;
  // A row that was cut short may have a header after it on its line, or "epoch" as a cell's text.
  if (!fields_.empty() && ParseDecimal(cells_[0])) return false;
  if (!fields_.empty() && std::ranges::none_of(fields_, [this](const Field& field) {
        return field.may_be_step && std::ranges::count(cells_, rows_.NameOf(field.column)) > 0;
      })) {
    return false;
  }
  if (is_provisional()) return true;
  if (header_line_ == 0) header_line_ = line;
  separator_ = separator;
  header_.clear();
  fields_.assign(cells_.size(), {});
  std::map<std::string, uint32_t> repeats;
  for (size_t i = 0; i < cells_.size(); ++i) {
    std::string name = header_.emplace_back(NameIn(cells_[i]));
    if (name.empty()) continue;
    // A name that recurs is numbered as pandas does it.
    for (const std::string first = name; repeats.contains(name);) {
      name = first + "." + std::to_string(++repeats[first]);
    }
    repeats[name] = 0;
    Field& field = fields_[i];
    field.column = rows_.ColumnOf(name);
    field.may_be_step = field.column != kNone && rows_.MayBeStep(field.column);
    field.is_loss = ContainsIgnoringCase(name, "loss");
    if (field.column == kNone) Report(line, TooWide());
    if (!IsUtf8(name)) {
      Report(line, {"not_utf8", "has the name " + Quoted(name) +
                                    ", which is not UTF-8. Save the file as \"CSV UTF-8\"."});
    }
  }
  return true;
}

void TableReader::LearnSpelling(Spelling& spelling) const {
  for (size_t i = 0; i < fields_.size(); ++i) {
    if (!numbers_[i]) continue;
    const Bytes text = cells_[i];
    const size_t mark = text.find_last_of(".,");
    if (mark == Bytes::npos) {
      spelling.has_bare_steps |= fields_[i].column == rows_.step_column();
    } else if (!HasThousands(text)) {
      (text[mark] == '.' ? spelling.has_decimal_points : spelling.has_decimal_commas) = true;
    }
  }
}

// Whether a number such as 1,234 may be a thousand times what it reads as.
bool TableReader::IsAmbiguous(Bytes text, const Field& field, const Spelling& spelling) const {
  const char mark = text.size() < 5 ? '\0' : text[text.size() - 4];
  if ((mark != ',' && mark != '.') || !HasThousands(text)) return false;
  const uint32_t step = rows_.step_column();
  if (step == kNone ? field.may_be_step && text.ends_with("000") : field.column == step) {
    if (mark == ',' || separator_ == ';' || spelling.has_bare_steps) return true;
  }
  return mark == ',' ? spelling.has_decimal_points && !spelling.has_decimal_commas
                     : spelling.has_decimal_commas && !spelling.has_decimal_points;
}

void TableReader::NoteText(Field& field, Bytes text, uint64_t line) {
  const bool is_error = text.starts_with('#');  // Excel makes "#NAME?" of -inf.
  const bool is_list = text.starts_with('[') || text.starts_with('(') || text.starts_with('{');
  if (is_list || (!is_error && text.find_first_of("0123456789") == Bytes::npos)) return;
  const std::string& name = rows_.NameOf(field.column);
  const bool is_percentage =
      text.ends_with('%') && ParseLocalNumber(WithoutPadding(text.substr(0, text.size() - 1)));
  if (field.has_numbers || field.is_loss || field.may_be_step || is_percentage ||
      (HasThousands(text) && !name.ends_with("ip"))) {
    Report(line, NotNumber(text, name));
  } else if (!is_provisional() && field.odd_count++ == 0) {
    field.odd_line = line;
    field.odd_text = text.substr(0, kMaxLogNameBytes);
  }
}

void TableReader::NoteNumber(Field& field) {
  field.has_numbers = !is_provisional();
  if (field.odd_count == 0) return;
  Report(field.odd_line, NotNumber(field.odd_text, rows_.NameOf(field.column)), field.odd_count);
}

void TableReader::TakeCells(uint64_t line) {
  numbers_.resize(fields_.size());
  bool are_plain = true;
  for (size_t i = 0; i < fields_.size(); ++i) {
    const bool is_wanted = !cells_[i].empty() && fields_[i].column != kNone;
    numbers_[i] = is_wanted ? ParseDecimal(cells_[i]) : std::nullopt;
    if (!is_wanted || numbers_[i]) continue;
    numbers_[i] = ParseLocalNumber(cells_[i]);
    numbers_[i] ? void(are_plain = false) : NoteText(fields_[i], cells_[i], line);
  }
  Spelling spelling = spelling_;
  constexpr uint64_t kRowsToLearn = 1000;
  if (rows_.count() < kRowsToLearn || (!are_plain && !spelling.has_decimal_commas))
    LearnSpelling(spelling);
  if (!is_provisional()) spelling_ = spelling;

  rows_.BeginRow();
  for (size_t i = 0; i < fields_.size(); ++i) {
    if (!numbers_[i]) continue;
    Field& field = fields_[i];
    if (IsAmbiguous(cells_[i], field, spelling)) {
      Report(line, {"bad_number", "has " + Quoted(cells_[i]) + " under " +
                                      Quoted(rows_.NameOf(field.column)) +
                                      ", which may have a thousands separator, and was left out. "
                                      "Save the file without such separators."});
      if (field.may_be_step && rows_.step_column() == kNone) return;
      continue;
    }
    if (!field.has_numbers) NoteNumber(field);
    rows_.Set(field.column, *numbers_[i], cells_[i]);
  }
  EndRow(line);
}

}  // namespace loupe
