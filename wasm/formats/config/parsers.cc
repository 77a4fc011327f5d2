#include "formats/config/parsers.h"

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <set>

#include "base/text.h"

namespace loupe {
namespace {

Bytes WithoutSpaces(Bytes text) {
  text.remove_prefix(std::min(text.find_first_not_of(" \t\r"), text.size()));
  return text.substr(0, text.find_last_not_of(" \t\r") + 1);
}

// As Python's str() spells it.
Setting ParseCell(Bytes text) {
  if (text == "None") return {};
  if (text == "True" || text == "False") return Setting::OfBool(text == "True");
  if (text == "nan") return Setting::OfNumber(NAN);
  if (text == "inf" || text == "-inf")
    return Setting::OfNumber(text[0] == '-' ? -INFINITY : INFINITY);
  const bool is_padded = text.size() > 1 && text[0] == '0' && text[1] != '.';
  return (is_padded ? std::nullopt : ParseNumberSetting(text)).value_or(Setting::OfText(text));
}

}  // namespace

std::optional<Setting> ParseParamTable(Bytes text) {
  Setting table{Setting::Kind::kMapping};
  size_t rows = 0;
  for (const Bytes line : Split(text, "\n")) {
    Bytes row = WithoutSpaces(line);
    const size_t bar = row.find('|', 1);
    if (!row.starts_with('|') || bar == Bytes::npos) continue;
    // Bars within a value are not escaped.
    if (row.size() > bar + 1 && row.ends_with('|')) row.remove_suffix(1);
    const Bytes key = WithoutSpaces(row.substr(1, bar - 1));
    const Bytes value = WithoutSpaces(row.substr(bar + 1));
    if (++rows == 1 && (key != "param" || value != "value")) return std::nullopt;
    if (rows > 2) table.items.emplace_back(ParseCell(value)).key = key;
    if (table.items.size() > kMaxConfigKeys) break;  // Enough to be refused.
  }
  return rows == 0 ? std::nullopt : std::optional(std::move(table));
}

std::optional<Setting> ParseNumberSetting(Bytes text) {
  const Bytes digits = text.substr(text.starts_with('-') || text.starts_with('+') ? 1 : 0);
  if (digits.empty() || digits.find_first_not_of("0123456789.eE+-") != Bytes::npos) {
    return std::nullopt;
  }
  if (digits.find_first_of(".eE+-") == Bytes::npos) return Setting::OfInteger(text);
  const std::string copy(text);
  char* end = nullptr;
  const double number = std::strtod(copy.c_str(), &end);
  if (*end != '\0' || !std::isfinite(number)) return std::nullopt;
  return Setting::OfNumber(number);
}

void DropRepeatedKeys(Setting& mapping) {
  std::set<std::string> seen;
  std::vector<Setting> kept;
  for (size_t i = mapping.items.size(); i-- > 0;) {
    if (seen.insert(mapping.items[i].key).second) kept.push_back(std::move(mapping.items[i]));
  }
  std::ranges::reverse(kept);
  mapping.items = std::move(kept);
}

Problem BadConfig(const std::string& cause, size_t offset, size_t line) {
  const std::string place = line == 0 ? "" : "line " + WithCommas(line) + ": ";
  return {"bad_config", "", offset, place + cause + ". Its settings are left out."};
}

std::string TooDeep() {
  return "values nest more than " + WithCommas(kMaxConfigDepth) + " deep, which is the limit";
}

std::string TooManyValues() {
  return "it has more than " + WithCommas(kMaxConfigValues) + " values, which is the limit";
}

}  // namespace loupe
