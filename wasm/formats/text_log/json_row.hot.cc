#include "formats/text_log/json_row.h"

#include "base/decimal.h"
#include "base/text.h"
#include "formats/text_log/limits.h"
#include "rpc/json.h"

namespace loupe {
namespace {

bool IsJsonSpace(char c) { return c == ' ' || c == '\n' || c == '\t'; }

}  // namespace

JsonRowParser::Outcome JsonRowParser::Parse(Bytes text) {
  rest_ = text;
  name_.clear();
  cells_ = 0;
  quoted_column_ = kNone;
  outcome_ = Outcome::kRow;
  rows_.BeginRow();
  const bool is_object = Take('{') && TakeObject(1, /*has_cells=*/true);
  SkipSpace();
  return (is_object && rest_.empty()) || outcome_ == Outcome::kTooDeep ? outcome_
                                                                       : Outcome::kNotObject;
}

bool JsonRowParser::IsPlainValue(Bytes text) {
  rest_ = text;
  return TakeValue(kMaxLogNesting, /*is_cell=*/false) && rest_.empty();
}

std::optional<LineFault> JsonRowParser::QuotedNumber() const {
  if (quoted_column_ == kNone) return std::nullopt;
  return LineFault{"bad_number", "has a number in quotes under " +
                                     Quoted(rows_.NameOf(quoted_column_)) +
                                     ", which is text and was left out. Write it without them."};
}

LineFault JsonRowParser::FaultOf(Outcome outcome) {
  if (outcome == Outcome::kTooDeep) {
    return {"too_deep", "is nested more than " + WithCommas(kMaxLogNesting) +
                            " deep, which is the limit. It was passed over."};
  }
  return {"bad_line", "is not a whole JSON object, and was passed over."};
}

void JsonRowParser::SkipSpace() {
  while (!rest_.empty() && IsJsonSpace(rest_.front())) rest_.remove_prefix(1);
}

bool JsonRowParser::Take(char expected) {
  SkipSpace();
  if (rest_.empty() || rest_.front() != expected) return false;
  rest_.remove_prefix(1);
  return true;
}

// Follows the opening quote. Escapes are left as they are.
std::optional<Bytes> JsonRowParser::TakeString() {
  for (size_t at = 0; at < rest_.size(); ++at) {
    if (rest_[at] == '\\') {
      ++at;
    } else if (rest_[at] == '"') {
      const Bytes text = rest_.substr(0, at);
      rest_.remove_prefix(at + 1);
      return text;
    }
  }
  return std::nullopt;
}

void JsonRowParser::AppendKey(Bytes key) {
  // One byte over the limit is enough for the name to be refused.
  key = key.substr(0, 6 * kMaxLogNameBytes + 1);
  const auto append = [this](JsonIn text) { name_ += WithoutPadding(text.Text()); };
  if (key.find('\\') == Bytes::npos || !JsonIn::Parse('"' + std::string(key) + '"', append)) {
    name_ += WithoutPadding(key);
  }
}

uint32_t JsonRowParser::NextColumn() {
  if (cells_ == expected_.size()) expected_.push_back(kNone);
  uint32_t& column = expected_[cells_];
  if (cells_ < kMaxLogColumns) ++cells_;
  if (column == kNone || !AreEqual(rows_.NameOf(column), name_)) column = rows_.ColumnOf(name_);
  if (column == kNone && !name_.empty()) outcome_ = Outcome::kTooWide;
  return column;
}

bool JsonRowParser::TakeText(bool is_cell) {
  const std::optional<Bytes> text = TakeString();
  if (text && is_cell && ParseDecimal(*text) &&
      (StepRankOf(name_) != kNoStepRank || ContainsIgnoringCase(name_, "loss"))) {
    quoted_column_ = NextColumn();
  }
  return text.has_value();
}

bool JsonRowParser::TakeValue(size_t depth, bool is_cell) {
  SkipSpace();
  if (rest_.empty()) return false;
  const char first = rest_.front();
  if (first == '{' || first == '[' || first == '"') {
    rest_.remove_prefix(1);
    if (first == '"') return TakeText(is_cell);
    if (depth >= kMaxLogNesting) {
      outcome_ = Outcome::kTooDeep;
      return false;
    }
    if (first == '[') return TakeList(depth + 1);
    if (is_cell) name_ += '/';
    return TakeObject(depth + 1, is_cell);
  }
  const Bytes start = rest_;
  if (const std::optional<double> number = TakeDecimal(rest_)) {
    const uint32_t column = is_cell ? NextColumn() : kNone;
    if (column != kNone) rows_.Set(column, *number, start.substr(0, start.size() - rest_.size()));
    return true;
  }
  const Bytes word = first == 'n' ? "null" : first == 't' ? "true" : "false";
  if (!rest_.starts_with(word)) return false;
  rest_.remove_prefix(word.size());
  if (is_cell && first == 'n') NextColumn();  // A loss that is null so far still makes it a log.
  return true;
}

bool JsonRowParser::TakeObject(size_t depth, bool has_cells) {
  if (Take('}')) return true;
  const size_t prefix = name_.size();
  do {
    const std::optional<Bytes> key = Take('"') ? TakeString() : std::nullopt;
    if (!key || !Take(':')) return false;
    if (has_cells) {
      name_.resize(prefix);
      AppendKey(*key);
    }
    if (!TakeValue(depth, has_cells)) return false;
  } while (Take(','));
  return Take('}');
}

bool JsonRowParser::TakeList(size_t depth) {
  if (Take(']')) return true;
  do {
    if (!TakeValue(depth, /*is_cell=*/false)) return false;
  } while (Take(','));
  return Take(']');
}

}  // namespace loupe
