#include "base/csv_cell.h"

#include <algorithm>
#include <array>
#include <cstdint>

#include "base/text.h"

namespace loupe {
namespace {

bool IsUnsafe(uint32_t code) {
  if (code == '\t' || code == '\n') return false;
  return code < 0x20 || (code >= 0x7f && code <= 0x9f) || (code >= 0x2028 && code <= 0x202e) ||
         (code >= 0x2066 && code <= 0x2069);
}

// Requires valid UTF-8.
std::string Printable(std::string_view text) {
  std::string out;
  while (!text.empty()) {
    const auto lead = static_cast<uint8_t>(text[0]);
    const size_t size = std::max(std::countl_one(lead), 1);
    uint32_t code = lead & (0xffU >> size);
    for (const char byte : text.substr(1, size - 1)) code = (code << 6) | (byte & 0x3f);
    if (IsUnsafe(code)) {
      out += "\\u";
      for (int shift = 12; shift >= 0; shift -= 4) out += "0123456789abcdef"[(code >> shift) & 15];
    } else {
      out += text.substr(0, size);
    }
    text.remove_prefix(size);
  }
  return out;
}

bool IsNegativeNumber(std::string_view text) {
  return text.size() > 1 && text[0] == '-' && text.back() != '.' &&
         text.find_first_not_of("0123456789.", 1) == std::string_view::npos &&
         std::count(text.begin(), text.end(), '.') <= 1;
}

bool CouldBeFormula(std::string_view text) {
  // Spreadsheets skip white space, and some take the full-width signs too.
  constexpr std::array<std::string_view, 8> kSigns = {"=",      "+",      "-",      "@",
                                                      "\uff1d", "\uff0b", "\uff0d", "\uff20"};
  if (text.starts_with('\t') || text.starts_with('\n')) return true;
  text.remove_prefix(std::min(text.find_first_not_of(" \t\n"), text.size()));
  const auto is_first = [text](std::string_view sign) { return text.starts_with(sign); };
  return std::any_of(kSigns.begin(), kSigns.end(), is_first) && !IsNegativeNumber(text);
}

}  // namespace

std::string CsvCell(Bytes text) {
  std::string cell = Printable(ToUtf8(text));
  if (CouldBeFormula(cell)) cell.insert(0, "'");
  // Some locales split cells at semicolons, and some importers at tabs.
  if (cell.find_first_of(",\"\n;\t") == std::string::npos) return cell;
  std::string quoted = "\"";
  for (const char c : cell) quoted.append(c == '"' ? 2 : 1, c);
  return quoted + '"';
}

}  // namespace loupe
