#include "base/proto_text.h"

#include <algorithm>
#include <cctype>
#include <cstdlib>

#include "base/text.h"

namespace loupe {
namespace {

constexpr int kMaxDepth = 100;

// Each value of a list takes two bytes in the file, and a copy of its field's name here.
constexpr size_t kMaxNameBytes = 100;
constexpr size_t kMaxValues = 1'000'000;

void AppendUtf8(uint32_t point, std::string& out) {
  const int following = point < 0x80 ? 0 : point < 0x800 ? 1 : point < 0x10000 ? 2 : 3;
  const uint32_t lead = following == 0 ? 0 : 0xFF80U >> following;
  out += static_cast<char>(lead | (point >> (6 * following)));
  for (int i = following - 1; i >= 0; --i) {
    out += static_cast<char>(0x80 | ((point >> (6 * i)) & 63));
  }
}

// After a failure it stands at the end of the text, so that every loop stops.
class Parser {
 public:
  explicit Parser(Bytes text) : text_(text), at_(text.starts_with("\xEF\xBB\xBF") ? 3 : 0) {}

  Result<TextField> Whole() {
    TextField message;
    while (SkipSpace()) Field(message, 0);
    if (problem_) return *problem_;
    return message;
  }

 private:
  void Fail(const std::string& what) {
    if (problem_) return;
    const auto line = 1 + std::count(text_.begin(), text_.begin() + at_, '\n');
    problem_ = {"bad_text", "", at_, "line " + WithCommas(line) + " has " + what};
    at_ = text_.size();
  }

  // Returns whether any text is left.
  bool SkipSpace() {
    while ((at_ = std::min(text_.find_first_not_of(" \t\r\n\v\f", at_), text_.size())) <
           text_.size()) {
      if (text_[at_] != '#') return true;
      at_ = text_.find('\n', at_);
    }
    return false;
  }

  bool Take(char letter) {
    if (!SkipSpace() || text_[at_] != letter) return false;
    ++at_;
    return true;
  }

  bool AtQuote() { return SkipSpace() && (text_[at_] == '"' || text_[at_] == '\''); }

  std::string Word(const char* expected) {
    SkipSpace();
    const size_t start = at_;
    while (at_ < text_.size() && (std::isalnum(static_cast<uint8_t>(text_[at_])) != 0 ||
                                  Bytes("_.+-").find(text_[at_]) != Bytes::npos)) {
      ++at_;
    }
    std::string word(text_.substr(start, at_ - start));
    if (word.empty()) Fail(std::string("something else where ") + expected + " belongs.");
    return word;
  }

  uint32_t Digits(uint32_t base, int most) {
    uint32_t value = 0;
    for (; most > 0 && at_ < text_.size(); --most, ++at_) {
      const auto letter = static_cast<char>(std::tolower(static_cast<uint8_t>(text_[at_])));
      const size_t digit = Bytes("0123456789abcdef").substr(0, base).find(letter);
      if (digit == Bytes::npos) break;
      value = value * base + static_cast<uint32_t>(digit);
    }
    return value;
  }

  void Escape(std::string& out) {
    const char letter = text_[at_];
    if (letter >= '0' && letter <= '7') return out.push_back(static_cast<char>(Digits(8, 3)));
    ++at_;
    if (letter == 'x') return out.push_back(static_cast<char>(Digits(16, 2)));
    if (letter == 'u' || letter == 'U') {
      return AppendUtf8(std::min(Digits(16, letter == 'u' ? 4 : 8), 0x10FFFFU), out);
    }
    const size_t known = Bytes("abfnrtv\\'\"?").find(letter);
    if (known != Bytes::npos) return out.push_back("\a\b\f\n\r\t\v\\'\"?"[known]);
    out.append({'\\', letter});  // As in a Windows path that someone typed.
  }

  void Quoted(std::string& out) {
    const char quote = text_[at_++];
    while (at_ < text_.size() && text_[at_] != '\n') {
      const char letter = text_[at_++];
      if (letter == quote) return;
      letter == '\\' && at_ < text_.size() ? Escape(out) : out.push_back(letter);
    }
    Fail("a string that is not closed.");
  }

  void Value(TextField& field, int depth) {
    if (++values_ > kMaxValues) return Fail("more than 1,000,000 values, which is the limit.");
    const char close = Take('{') ? '}' : Take('<') ? '>' : '\0';
    if (close == '\0') {
      if (!AtQuote()) return void(field.value = Word("a value"));
      while (AtQuote()) Quoted(field.value);
      return;
    }
    if (depth == kMaxDepth) return Fail("messages nested more than 100 deep.");
    while (!Take(close)) {
      if (!SkipSpace()) return Fail("a message that is not closed.");
      Field(field, depth + 1);
    }
  }

  void Field(TextField& parent, int depth) {
    const std::string name = Word("a field's name");
    if (name.size() > kMaxNameBytes) return Fail("a field's name of more than 100 letters.");
    Take(':');
    if (!Take('[')) {
      Value(parent.fields.emplace_back(TextField{name}), depth);
    } else if (!Take(']')) {
      do {
        Value(parent.fields.emplace_back(TextField{name}), depth);
      } while (Take(','));
      if (!Take(']')) Fail("a list that is not closed.");
    }
    if (!Take(',')) Take(';');
  }

  Bytes text_;
  size_t at_;
  size_t values_ = 0;
  std::optional<Problem> problem_;
};

}  // namespace

std::vector<const TextField*> TextField::All(std::string_view field) const {
  std::vector<const TextField*> found;
  for (const TextField& child : fields) {
    if (child.name == field) found.push_back(&child);
  }
  return found;
}

const TextField* TextField::Find(std::string_view field) const {
  const std::vector<const TextField*> found = All(field);
  return found.empty() ? nullptr : found.back();
}

std::string TextField::Text(std::string_view field) const {
  const TextField* found = Find(field);
  return found != nullptr ? found->value : "";
}

std::optional<double> TextField::Number(std::string_view field) const {
  const TextField* found = Find(field);
  return found != nullptr ? found->AsNumber() : std::nullopt;
}

std::optional<double> TextField::AsNumber() const {
  char* end = nullptr;
  const double number = std::strtod(value.c_str(), &end);
  const Bytes rest = Bytes(value).substr(end - value.c_str());
  if (end == value.c_str() || !(rest.empty() || rest == "f" || rest == "F")) return std::nullopt;
  return number;
}

Result<TextField> ParseProtoText(Bytes text) { return Parser(text).Whole(); }

}  // namespace loupe
