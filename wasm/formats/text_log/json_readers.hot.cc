#include "formats/text_log/json_readers.h"

#include "base/decimal.h"
#include "formats/text_log/limits.h"
#include "rpc/json.h"

namespace loupe {
namespace {

using Outcome = JsonRowParser::Outcome;

struct StateMember {
  Bytes key;
  Bytes value;
};

// No key that matters has a quote in it.
std::optional<StateMember> SplitMember(Bytes piece) {
  const size_t end = piece.starts_with('"') ? piece.find('"', 1) : Bytes::npos;
  if (end == Bytes::npos) return std::nullopt;
  const Bytes rest = WithoutPadding(piece.substr(end + 1));
  if (!rest.starts_with(':')) return std::nullopt;
  return StateMember{piece.substr(1, end - 1), WithoutPadding(rest.substr(1))};
}

}  // namespace

void JsonLinesReader::TakeLine(Bytes line) {
  if (line.starts_with("\xEF\xBB\xBF")) line.remove_prefix(3);  // Where files were joined.
  if (WithoutPadding(line).empty()) return;
  const Outcome outcome = parser_.Parse(line);
  if (outcome == Outcome::kTooWide) Report(line_, TooWide());
  if (outcome == Outcome::kRow || outcome == Outcome::kTooWide) {
    EndRow(line_);
    if (const std::optional<LineFault> fault = parser_.QuotedNumber()) Report(line_, *fault);
    return;
  }
  const bool may_go_on = is_provisional() && outcome == Outcome::kNotObject;
  Report(line_, may_go_on ? CutShort() : JsonRowParser::FaultOf(outcome));
}

void TrainerStateReader::TakeText(Bytes text) {
  for (const char character : text) {
    if (character == '\n') {
      ++line_;
      is_in_string_ = is_escaped_ = false;  // A quote that was lost then costs only its own piece.
    }
    const bool is_space = character == ' ' || character == '\n' || character == '\t';
    if (is_space && !is_in_string_ && (piece_.empty() || piece_.back() == ' ')) continue;
    if (place_ != Place::kMembers && place_ != Place::kHistory) {
      TakeOutside(character);
      continue;
    }
    if (piece_.empty()) piece_line_ = line_;
    if (is_in_string_) {
      is_in_string_ = is_escaped_ || character != '"';
      is_escaped_ = !is_escaped_ && character == '\\';
    } else if (TakeMark(character)) {
      piece_.clear();
      continue;
    }
    if (piece_.size() <= kMaxLogLineBytes) piece_ += is_space && !is_in_string_ ? ' ' : character;
  }
}

void TrainerStateReader::TakeOutside(char character) {
  if (place_ == Place::kBefore && character == '{') {
    place_ = Place::kMembers;
  } else if (const Place place = std::exchange(place_, Place::kLost); place != Place::kLost) {
    Report(line_,
           {"damaged", place == Place::kBefore
                           ? "does not begin a JSON object, so nothing was read."
                           : "goes on after the end of the JSON object. The rest was not read."});
  }
}

// Returns whether the character ended the piece.
bool TrainerStateReader::TakeMark(char mark) {
  if (mark == '"') is_in_string_ = true;
  if (mark == '[' && depth_ == 0 && place_ == Place::kMembers) {
    const std::optional<StateMember> member = SplitMember(piece_);
    if (member && member->key == "log_history" && member->value.empty()) {
      place_ = Place::kHistory;
      has_history_ = true;
      return true;
    }
  }
  if (mark == '[' || mark == '{') ++depth_;
  const bool closes = mark == ']' || mark == '}';
  if (depth_ > 0 || (!closes && mark != ',')) {
    if (closes) --depth_;
    // A row counts as soon as it closes, in case the file ends there.
    if (!closes || depth_ > 0 || place_ != Place::kHistory) return false;
    piece_ += mark;
    EndEntry();
    return true;
  }
  if (!piece_.empty()) place_ == Place::kHistory ? EndEntry() : EndMember();
  if (closes) place_ = place_ == Place::kHistory ? Place::kMembers : Place::kAfter;
  return true;
}

void TrainerStateReader::EndMember() {
  constexpr size_t kMostStatements = 256;
  constexpr size_t kMostStatementBytes = 8192;
  const std::optional<StateMember> member = SplitMember(piece_);
  if (member && (member->value.starts_with('{') || member->value.starts_with('['))) return;
  if (piece_.size() > kMostStatementBytes) return;
  std::string json;
  if (member && parser_.IsPlainValue(member->value)) {
    const std::optional<double> number = ParseDecimal(member->value);
    if (number && !std::isfinite(*number)) {
      AppendQuoted(json, SpellNonFinite(*number));
    } else if (JsonIn::Parse(member->value, [](JsonIn /*value*/) {})) {
      json = member->value;
    }
  }
  if (json.empty()) {
    Report(piece_line_, {"bad_line", "is not sound JSON, and was passed over."});
  } else if (statements_.size() < kMostStatements) {
    statements_[std::string(member->key)] = std::move(json);
  }
}

void TrainerStateReader::EndEntry() {
  if (piece_.size() > kMaxLogLineBytes) return Report(piece_line_, TooLong());
  const Outcome outcome = parser_.Parse(piece_);
  if (outcome == Outcome::kTooWide) Report(piece_line_, TooWide());
  if (outcome == Outcome::kRow || outcome == Outcome::kTooWide) {
    EndRow(piece_line_);
    if (const std::optional<LineFault> fault = parser_.QuotedNumber()) Report(piece_line_, *fault);
    return;
  }
  Report(piece_line_, outcome == Outcome::kTooDeep
                          ? JsonRowParser::FaultOf(outcome)
                          : LineFault{"bad_line",
                                      "begins an entry that is not a sound JSON "
                                      "object, which was passed over."});
}

void TrainerStateReader::TakeEnd() {
  if (place_ == Place::kLost || (place_ == Place::kAfter && has_history_)) return;
  if (place_ == Place::kAfter) {
    return Report(1,
                  {"no_history", "begins an object without \"log_history\", so it has no curves."});
  }
  Report(piece_.empty() ? line_ : piece_line_, CutShort());
}

}  // namespace loupe
