#include "formats/pytorch/spelling.h"

#include <algorithm>
#include <cmath>

#include "base/text.h"
#include "rpc/json.h"

namespace loupe::pytorch {
namespace {

constexpr size_t kMostSpelledDigitBytes = 32;
constexpr size_t kMostSpelledTextBytes = 300;
constexpr size_t kMostSpelledItems = 8;

std::string SpelledLong(std::string bytes) {
  const bool is_negative = (bytes.back() & 0x80) != 0;
  for (int carry = 1; char& byte : bytes) {
    if (!is_negative) break;
    carry += static_cast<uint8_t>(~byte);
    byte = static_cast<char>(carry);
    carry >>= 8;
  }
  std::string digits;
  do {
    int rest = 0;
    for (size_t i = bytes.size(); i-- > 0; rest %= 10) {
      rest = rest * 256 + static_cast<uint8_t>(bytes[i]);
      bytes[i] = static_cast<char>(rest / 10);
    }
    digits += static_cast<char>('0' + rest);
  } while (bytes.find_first_not_of('\0') != Bytes::npos);
  if (is_negative) digits += '-';
  return {digits.rbegin(), digits.rend()};
}

std::string SpelledFloat(double number) {
  if (std::isnan(number)) return "nan";
  if (std::isinf(number)) return number > 0 ? "inf" : "-inf";
  std::string text;
  AppendDouble(text, number);
  return text;
}

std::string SpelledText(Bytes text) {
  if (text.size() <= kMostSpelledTextBytes) return ToUtf8(text);
  size_t end = kMostSpelledTextBytes;
  while (end > 0 && (text[end] & 0xC0) == 0x80) --end;
  return ToUtf8(text.substr(0, end)) + "…";
}

}  // namespace

bool IsPlain(const Pickled& value) { return value.kind <= ValueKind::kOldString; }

bool IsSpelledInteger(const Pickled& value) {
  return value.kind == ValueKind::kInteger ||
         (value.kind == ValueKind::kLongInteger && value.text.size() <= kMostSpelledDigitBytes);
}

std::string Spelled(const Pickled& value) {
  if (value.is_text()) return SpelledText(value.text);
  if (value.kind == ValueKind::kNone) return "None";
  if (value.kind == ValueKind::kBool) return value.integer != 0 ? "True" : "False";
  if (value.kind == ValueKind::kInteger) return std::to_string(value.integer);
  if (value.kind == ValueKind::kFloat) return SpelledFloat(value.real);
  if (IsSpelledInteger(value)) return SpelledLong(std::string(value.text));
  if (!value.is_sequence()) return "…";
  std::string text = "[";
  for (size_t i = 0; i < std::min(value.size(), kMostSpelledItems); ++i) {
    text.append(i > 0 ? ", " : "") += IsPlain(value[i]) ? Spelled(value[i]) : "…";
  }
  if (value.size() > kMostSpelledItems) text += ", … " + WithCommas(value.size()) + " in all";
  return text + "]";
}

}  // namespace loupe::pytorch
