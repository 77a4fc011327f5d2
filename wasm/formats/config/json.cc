// JSON as Python writes it. nlohmann_json refuses its bare NaN, and rounds long integers.
#include "rpc/json.h"

#include <algorithm>
#include <cmath>

#include "formats/config/parsers.h"

namespace loupe {
namespace {

class JsonConfigParser {
 public:
  explicit JsonConfigParser(Bytes text) : text_(text) {}

  Result<Setting> Document() {
    ASSIGN_OR_RETURN(Setting root, Value(0));
    SkipSpaces();
    if (at_ < text_.size()) return Failure("more follows the end of the JSON");
    return root;
  }

 private:
  void SkipSpaces() { at_ = std::min(text_.find_first_not_of(" \t\r\n", at_), text_.size()); }

  bool Take(Bytes word) {
    SkipSpaces();
    if (!text_.substr(at_).starts_with(word)) return false;
    at_ += word.size();
    return true;
  }

  Problem Failure(const std::string& cause) const {
    return BadConfig(cause, at_, std::ranges::count(text_.substr(0, at_), '\n') + 1);
  }

  Problem Expected(const std::string& what) const {
    return Failure(at_ == text_.size() ? "the JSON is cut short"
                                       : "this is not valid JSON: expected " + what);
  }

  Result<Setting> Value(size_t depth) {
    if (depth > kMaxConfigDepth) return Failure(TooDeep());
    if (++values_ > kMaxConfigValues) return Failure(TooManyValues());
    if (Take("{")) return Items(Setting::Kind::kMapping, "}", depth);
    if (Take("[")) return Items(Setting::Kind::kList, "]", depth);
    if (Take("\"")) return String();
    if (Take("null")) return Setting{};
    if (Take("true")) return Setting::OfBool(true);
    if (Take("false")) return Setting::OfBool(false);
    if (Take("NaN")) return Setting::OfNumber(NAN);
    if (Take("Infinity")) return Setting::OfNumber(INFINITY);
    if (Take("-Infinity")) return Setting::OfNumber(-INFINITY);
    const Bytes digits = text_.substr(at_, text_.find_first_not_of("0123456789.eE+-", at_) - at_);
    std::optional<Setting> number = ParseNumberSetting(digits);
    if (!number) return Expected("a value");
    at_ += digits.size();
    return *std::move(number);
  }

  Result<Setting> Items(Setting::Kind kind, Bytes close, size_t depth) {
    Setting all{kind};
    if (Take(close)) return all;
    do {
      Setting key;
      if (kind == Setting::Kind::kMapping) {
        if (!Take("\"")) return Expected("a key in double quotes");
        ASSIGN_OR_RETURN(key, String());
        if (!Take(":")) return Expected("a colon");
      }
      ASSIGN_OR_RETURN(Setting item, Value(depth + 1));
      all.items.emplace_back(std::move(item)).key = std::move(key.text);
    } while (Take(","));
    if (!Take(close)) return Expected("a comma or " + std::string(close));
    if (kind == Setting::Kind::kMapping) DropRepeatedKeys(all);
    return all;
  }

  // After its opening quote.
  Result<Setting> String() {
    const size_t begin = at_;
    while (at_ < text_.size() && text_[at_] != '"' && text_[at_] != '\n') {
      at_ = std::min(at_ + (text_[at_] == '\\' ? 2 : 1), text_.size());
    }
    if (at_ == text_.size() || text_[at_] != '"') return Expected("a closing quote");
    Setting string = Setting::OfText(text_.substr(begin, at_ - begin));
    const auto unescape = [&string](JsonIn in) { string.text = in.Text(); };
    if (string.text.find('\\') != std::string::npos &&
        !JsonIn::Parse(text_.substr(begin - 1, at_ - begin + 2), unescape)) {
      return Expected("a known escape after each backslash");
    }
    ++at_;
    return string;
  }

  Bytes text_;
  size_t at_ = 0;
  size_t values_ = 0;
};

}  // namespace

Result<Setting> ParseJsonConfig(Bytes text) { return JsonConfigParser(text).Document(); }

}  // namespace loupe
