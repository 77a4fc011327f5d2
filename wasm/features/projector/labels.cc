#include "features/projector/labels.h"

#include <algorithm>
#include <optional>

#include "base/text.h"
#include "features/projector/vectors.h"

namespace loupe {
namespace {

constexpr size_t kMostQuotedBytes = 1 << 16;

// Takes a cell that quotes surround, in which each other quote is doubled.
std::optional<std::string> TakeQuoted(std::string_view& text, bool spans_lines, char separator) {
  if (!text.starts_with('"')) return std::nullopt;
  std::string cell;
  for (size_t at = 1; at < std::min(text.size(), kMostQuotedBytes); ++at) {
    if (text[at] == '\n' && !spans_lines) break;
    if (text[at] == '"') {
      const char next = ++at < text.size() ? text[at] : '\n';
      if (next == separator || next == '\n') {
        if (cell.starts_with(separator) || cell.starts_with('\n')) break;  // Two lone quotes.
        text.remove_prefix(at);
        return cell;
      }
      if (next != '"') break;
    }
    cell += text[at];
  }
  return std::nullopt;
}

// Keeps one cell more than a table may have columns.
void TakeRow(std::string_view& text, bool quotes_span_lines, char separator,
             std::vector<std::string>& cells) {
  const char ends[] = {separator, '\n', '\0'};
  cells.clear();
  for (bool goes_on = true; goes_on;) {
    std::optional<std::string> cell = TakeQuoted(text, quotes_span_lines, separator);
    if (!cell) {
      cell = text.substr(0, text.find_first_of(ends));
      text.remove_prefix(cell->size());
    }
    if (cells.size() <= kMaxLabelColumns) cells.push_back(std::move(*cell));
    goes_on = text.starts_with(separator);
    if (!text.empty()) text.remove_prefix(1);
  }
}

bool IsBlank(const std::string& cell) { return cell.find_first_not_of(' ') == std::string::npos; }

}  // namespace

Labels Labels::Parse(std::string_view text, size_t points) {
  Labels usual = Read(text, {});
  if (usual.size() == points) return usual;
  // A label may hold commas and semicolons, so only a header that no row outgrows makes them
  // separators. Semicolons go first, since the cells between them may have decimal commas.
  for (const char separator : {';', ','}) {
    if (usual.columns_.size() != 1 || usual.At(0, 0).find(separator) == std::string_view::npos)
      continue;
    Labels table = Read(text, {.quotes_span_lines = true, .separator = separator});
    if (table.size() == points && table.overfull_rows_ == 0) return table;
  }
  for (const Reading reading :
       {Reading{.keeps_blank_lines = true}, Reading{.quotes_span_lines = true},
        Reading{.always_has_header = true}}) {
    Labels labels = Read(text, reading);
    while (labels.size() > points && labels.At(labels.size() - 1, 0).empty()) {
      labels.row_ends_.pop_back();
    }
    if (labels.size() == points) return labels;
  }
  return usual;
}

Labels Labels::Read(std::string_view text, Reading reading) {
  Labels labels;
  std::vector<std::string> cells;
  while (!text.empty() && labels.size() <= kMaxEmbeddingPoints) {
    const bool is_quoted = text.starts_with('"');
    TakeRow(text, reading.quotes_span_lines, reading.separator, cells);
    const bool is_blank = !is_quoted && std::all_of(cells.begin(), cells.end(), IsBlank);
    if (is_blank && !reading.keeps_blank_lines) continue;
    while (cells.size() > 1 && cells.back().empty()) cells.pop_back();
    if (labels.columns_.empty() && (cells.size() > 1 || reading.always_has_header)) {
      cells.resize(std::min(cells.size(), kMaxLabelColumns));
      for (const std::string& name : cells) {
        const size_t number = labels.columns_.size() + 1;
        labels.columns_.push_back(IsBlank(name) ? "column " + WithCommas(number) : ToUtf8(name));
      }
      continue;
    }
    if (labels.columns_.empty()) labels.columns_ = {"label"};
    labels.AddRow(cells);
  }
  return labels;
}

void Labels::AddRow(const std::vector<std::string>& cells) {
  overfull_rows_ += cells.size() > columns_.size();
  for (size_t i = 0; i < std::min(cells.size(), columns_.size()); ++i) {
    cell_ends_.push_back(static_cast<uint32_t>((text_ += cells[i]).size()));
  }
  row_ends_.push_back(static_cast<uint32_t>(cell_ends_.size()));
}

std::string_view Labels::At(size_t row, size_t column) const {
  if (row >= size() || column >= columns_.size()) return {};
  const size_t cell = (row == 0 ? 0 : row_ends_[row - 1]) + column;
  if (cell >= row_ends_[row]) return {};
  const size_t begin = cell == 0 ? 0 : cell_ends_[cell - 1];
  return std::string_view(text_).substr(begin, cell_ends_[cell] - begin);
}

}  // namespace loupe
