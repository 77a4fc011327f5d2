// Builds settings from libyaml's events. Plain values are typed as PyYAML types them, except that
// 3e-4 is a number.
#include <yaml.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <map>
#include <new>
#include <utility>

#include "base/text.h"
#include "formats/config/parsers.h"
#include "formats/config/python_objects.h"

namespace loupe {
namespace {

Bytes TextOf(const yaml_char_t* text) {
  return text == nullptr ? Bytes() : reinterpret_cast<const char*>(text);
}

bool IsOneOf(Bytes text, std::initializer_list<Bytes> words) {
  return std::ranges::find(words, text) != words.end();
}

std::optional<Setting> ParseYamlNumber(Bytes text) {
  const bool is_negative = text.starts_with('-');
  std::string digits(text.substr(is_negative || text.starts_with('+') ? 1 : 0));
  if (IsOneOf(digits, {".inf", ".Inf", ".INF"})) {
    return Setting::OfNumber(is_negative ? -INFINITY : INFINITY);
  }
  if (IsOneOf(text, {".nan", ".NaN", ".NAN"})) return Setting::OfNumber(NAN);
  if (digits.find_first_of("0123456789.") != 0) return std::nullopt;
  std::erase(digits, '_');
  const std::string sign = is_negative ? "-" : "";
  const bool has_base = digits.size() > 1 && digits[0] == '0' &&
                        (digits[1] == 'x' || digits.find_first_of(".eE") == std::string::npos);
  if (!has_base) return ParseNumberSetting(sign + digits);
  const int base = digits[1] == 'x' ? 16 : digits[1] == 'b' ? 2 : 8;
  const char* end = digits.data() + digits.size();
  uint64_t number = 0;
  const auto read = std::from_chars(&digits[base == 8 ? 1 : 2], end, number, base);
  if (read.ec != std::errc() || read.ptr != end) return std::nullopt;
  return Setting::OfInteger(sign + std::to_string(number));
}

Setting ParsePlainScalar(Bytes text) {
  if (IsOneOf(text, {"", "~", "null", "Null", "NULL"})) return {};
  if (IsOneOf(text, {"true", "True", "TRUE", "yes", "Yes", "YES", "on", "On", "ON"})) {
    return Setting::OfBool(true);
  }
  if (IsOneOf(text, {"false", "False", "FALSE", "no", "No", "NO", "off", "Off", "OFF"})) {
    return Setting::OfBool(false);
  }
  return ParseYamlNumber(text).value_or(Setting::OfText(text));
}

// A mapping's own members win over those that `<<` merges in, and earlier of those over later.
void MergeMembers(Setting& mapping) {
  std::vector<Setting> members;
  for (Setting& merged : mapping.items) {
    if (merged.key != "<<") continue;
    const bool is_list = merged.kind == Setting::Kind::kList;
    for (size_t i = is_list ? merged.items.size() : 1; i-- > 0;) {
      Setting& from = is_list ? merged.items[i] : merged;
      if (from.kind != Setting::Kind::kMapping) continue;
      for (Setting& member : from.items) members.push_back(std::move(member));
    }
  }
  for (Setting& member : mapping.items) {
    if (member.key != "<<") members.push_back(std::move(member));
  }
  mapping.items = std::move(members);
  DropRepeatedKeys(mapping);
}

class YamlConfigParser {
 public:
  explicit YamlConfigParser(Bytes text) : text_(text) {
    if (yaml_parser_initialize(&parser_) == 0) throw std::bad_alloc();
    const char* data = text.empty() ? "" : text.data();
    yaml_parser_set_input_string(&parser_, reinterpret_cast<const unsigned char*>(data),
                                 text.size());
  }
  YamlConfigParser(const YamlConfigParser&) = delete;
  YamlConfigParser& operator=(const YamlConfigParser&) = delete;
  ~YamlConfigParser() {
    yaml_event_delete(&event_);
    yaml_parser_delete(&parser_);
  }

  Result<Setting> Document() {
    Setting root;
    for (;;) {
      ASSIGN_OR_RETURN(const yaml_event_type_t type, Advance());
      if (type == YAML_STREAM_END_EVENT) return root;
      if (type != YAML_DOCUMENT_START_EVENT) continue;
      const Problem second = Failure("a second YAML document begins, and a config is one");
      if (const auto first = Advance(); !first) return first.problem();
      ASSIGN_OR_RETURN(Setting document, Node(0, false));
      if (document.kind == Setting::Kind::kNull) continue;
      if (root.kind != Setting::Kind::kNull) return second;
      root = std::move(document);
    }
  }

 private:
  Problem Failure(const std::string& cause) const {
    return BadConfig(cause, event_.start_mark.index, event_.start_mark.line + 1);
  }

  Result<yaml_event_type_t> Advance() {
    yaml_event_delete(&event_);
    if (yaml_parser_parse(&parser_, &event_) != 0) return event_.type;
    if (parser_.error == YAML_MEMORY_ERROR) throw std::bad_alloc();
    std::string cause = std::string("this is not valid YAML: ") + parser_.problem;
    if (parser_.error == YAML_READER_ERROR) {
      const size_t offset = parser_.problem_offset;
      return BadConfig(cause, offset, std::ranges::count(text_.substr(0, offset), '\n') + 1);
    }
    if (parser_.context != nullptr) {
      cause += std::string(" ") + parser_.context + " from line " +
               std::to_string(parser_.context_mark.line + 1);
    }
    return BadConfig(cause, parser_.problem_mark.index, parser_.problem_mark.line + 1);
  }

  // Counts a value that is about to be copied, so that aliases cannot make a small file large.
  std::optional<Problem> Charge(const Setting& value, size_t depth) {
    bytes_ += value.text.size() + value.key.size();
    if (depth > kMaxConfigDepth) return Failure(TooDeep());
    if (++copies_ > kMaxConfigValues || bytes_ > kMaxConfigBytes) {
      return Failure("its aliases repeat more than a config may hold");
    }
    for (const Setting& item : value.items) {
      if (auto problem = Charge(item, depth + 1)) return problem;
    }
    return std::nullopt;
  }

  Result<Setting> Alias(size_t depth) {
    const auto anchor = anchors_.find(std::string(TextOf(event_.data.alias.anchor)));
    if (anchor == anchors_.end()) return Failure("an alias names no anchor before it");
    if (auto problem = Charge(anchor->second, depth)) return *problem;
    return anchor->second;
  }

  Setting Scalar(Bytes tag, bool is_key) const {
    const auto& scalar = event_.data.scalar;
    const Bytes text(reinterpret_cast<const char*>(scalar.value), scalar.length);
    const bool is_typed =
        tag.empty() ? scalar.style == YAML_PLAIN_SCALAR_STYLE
                    : IsOneOf(tag, {"int", "float", "bool", "null", "python/int", "python/long",
                                    "python/float", "python/bool", "python/none"});
    return is_typed && !is_key ? ParsePlainScalar(text) : Setting::OfText(text);
  }

  Result<Setting> Collection(size_t depth) {
    const bool is_mapping = event_.type == YAML_MAPPING_START_EVENT;
    Setting all{is_mapping ? Setting::Kind::kMapping : Setting::Kind::kList};
    for (;;) {
      ASSIGN_OR_RETURN(const yaml_event_type_t type, Advance());
      if (type == YAML_MAPPING_END_EVENT || type == YAML_SEQUENCE_END_EVENT) break;
      Setting key = Setting::OfText("");
      if (is_mapping) {
        ASSIGN_OR_RETURN(key, Node(depth + 1, true));
        if (const auto value = Advance(); !value) return value.problem();
      }
      ASSIGN_OR_RETURN(Setting item, Node(depth + 1, false));
      all.items.emplace_back(std::move(item)).key = key.Spelled();
    }
    if (is_mapping) MergeMembers(all);
    return all;
  }

  // The node that begins with the present event.
  Result<Setting> Node(size_t depth, bool is_key) {
    constexpr Bytes kStandard = "tag:yaml.org,2002:";
    constexpr Bytes kPython = "python/";
    if (depth > kMaxConfigDepth) return Failure(TooDeep());
    if (!is_key && ++values_ > kMaxConfigValues) return Failure(TooManyValues());
    if (event_.type == YAML_ALIAS_EVENT) return Alias(depth);

    const auto properties = [](const auto& of) {
      return std::pair(std::string(TextOf(of.anchor)), std::string(TextOf(of.tag)));
    };
    const bool is_scalar = event_.type == YAML_SCALAR_EVENT;
    auto [anchor, tag] = is_scalar ? properties(event_.data.scalar)
                         : event_.type == YAML_SEQUENCE_START_EVENT
                             ? properties(event_.data.sequence_start)
                             : properties(event_.data.mapping_start);
    if (tag.starts_with(kStandard)) tag.erase(0, kStandard.size());
    // A %TAG directive can make every tag long.
    if ((bytes_ += tag.size()) > 2 * kMaxConfigBytes) return Failure("its tags are too long");

    // An object may point to one that holds it, as each of OmegaConf's does.
    if (!anchor.empty()) anchors_[anchor] = Setting::OfText("...");
    ASSIGN_OR_RETURN(Setting node, is_scalar ? Scalar(tag, is_key) : Collection(depth));
    if (tag.starts_with(kPython)) {
      node = FromPythonObject(Bytes(tag).substr(kPython.size()), std::move(node));
    }
    if (anchor.empty()) return node;
    if (auto problem = Charge(node, depth)) return *problem;
    return anchors_[anchor] = std::move(node);
  }

  Bytes text_;
  yaml_parser_t parser_{};
  yaml_event_t event_{};
  std::map<std::string, Setting> anchors_;
  size_t values_ = 0;
  size_t copies_ = 0;
  size_t bytes_ = 0;
};

}  // namespace

Result<Setting> ParseYamlConfig(Bytes text) {
  // libyaml compares each of these with all before it.
  constexpr size_t kMostDirectives = 100;
  if (Split(text, "%TAG").size() > kMostDirectives + 1) {
    return BadConfig("it has more than 100 %TAG directives, which is the limit");
  }
  return YamlConfigParser(text).Document();
}

}  // namespace loupe
