#include "formats/text_log/cell_number.h"

#include <algorithm>
#include <array>
#include <string>

#include "base/decimal.h"

namespace loupe {
namespace {

// With no-break spaces, in UTF-8 and in Windows-1252, and both apostrophes of the Swiss.
constexpr std::array<Bytes, 8> kGroupMarks = {
    ",", ".", " ", "'", "\xC2\xA0", "\xE2\x80\xAF", "\xA0", "\xE2\x80\x99"};

size_t DigitsAtStart(Bytes text) {
  return std::ranges::find_if(text, [](char c) { return c < '0' || c > '9'; }) - text.begin();
}

struct DigitGroups {
  Bytes mark;  // Empty if there are none.
  Bytes whole;
  Bytes rest;
};

DigitGroups GroupsOf(Bytes text) {
  const size_t sign = text.starts_with('-') ? 1 : 0;
  const size_t first = DigitsAtStart(text.substr(sign));
  if (first == 0 || first > 3 || text[sign] == '0') return {};
  Bytes rest = text.substr(sign + first);
  for (const Bytes mark : kGroupMarks) {
    if (!rest.starts_with(mark)) continue;
    for (; rest.starts_with(mark); rest.remove_prefix(mark.size() + 3)) {
      if (DigitsAtStart(rest.substr(mark.size())) != 3) return {};
    }
    return {mark, text.substr(0, text.size() - rest.size()), rest};
  }
  return {};
}

}  // namespace

bool HasThousands(Bytes text) {
  const DigitGroups groups = GroupsOf(text);
  return !groups.mark.empty() && groups.rest.empty();
}

std::optional<double> ParseLocalNumber(Bytes text) {
  constexpr Bytes kMinus = "\xE2\x88\x92";
  std::array<char, 64> plain{};
  if (text.size() > plain.size()) return std::nullopt;
  size_t size = 0;
  if (text.starts_with(kMinus)) {
    plain[size++] = '-';
    text.remove_prefix(kMinus.size());
  }
  const DigitGroups groups = GroupsOf(text);
  const bool has_fraction = groups.rest.starts_with(',') || groups.rest.starts_with('.');
  if (has_fraction || (!groups.mark.empty() && groups.mark != "," && groups.mark != ".")) {
    for (const char c : groups.whole) {
      if (c == '-' || (c >= '0' && c <= '9')) plain[size++] = c;
    }
    if (!has_fraction && !groups.rest.empty()) return std::nullopt;
    text = groups.rest;
  }
  for (const char c : text) plain[size++] = c == ',' ? '.' : c;
  return ParseDecimal({plain.data(), size});
}

}  // namespace loupe
