#include "base/search_key.h"

#include <algorithm>
#include <bit>
#include <clocale>
#include <cstdint>
#include <cwctype>

#include "base/text.h"

namespace loupe {
namespace {

// `utf8` must be valid and not empty.
uint32_t TakeCodePoint(std::string_view& utf8) {
  const auto lead = static_cast<uint8_t>(utf8[0]);
  const size_t size = std::max(std::countl_one(lead), 1);
  uint32_t code = lead & (0xffU >> size);
  for (const char byte : utf8.substr(1, size - 1)) code = (code << 6) | (byte & 0x3f);
  utf8.remove_prefix(size);
  return code;
}

bool IsWhiteSpace(uint32_t code) {
  return code == ' ' || (code >= '\t' && code <= '\r') || code == 0xa0 ||
         (code >= 0x2000 && code <= 0x200b) || code == 0x202f || code == 0x3000;
}

// Going by way of the capital joins letters with several small forms, such as the final sigma.
uint32_t FoldCase(uint32_t code) {
  if (code < 0x80) return code >= 'A' && code <= 'Z' ? code - 'A' + 'a' : code;
  static const locale_t kUnicode = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
  return kUnicode == nullptr ? code : towlower_l(towupper_l(code, kUnicode), kUnicode);
}

}  // namespace

std::string SearchKey(Bytes text) {
  constexpr uint32_t kSharpS = 0xdf;
  const std::string utf8 = ToUtf8(text);
  std::string key;
  bool follows_space = false;
  for (std::string_view rest = utf8; !rest.empty();) {
    const uint32_t code = FoldCase(TakeCodePoint(rest));
    if (IsWhiteSpace(code)) {
      follows_space = !key.empty();
      continue;
    }
    if (follows_space) key += ' ';
    follows_space = false;
    if (code < 0x80) {
      key += static_cast<char>(code);
    } else if (code == kSharpS) {
      key += "ss";
    } else {
      // As in UTF-8, no match can begin within a character.
      key += static_cast<char>(0xf0 | (code >> 18));
      for (const int shift : {12, 6, 0}) key += static_cast<char>(0x80 | ((code >> shift) & 0x3f));
    }
  }
  return key;
}

}  // namespace loupe
