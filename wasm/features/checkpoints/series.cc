#include "features/checkpoints/series.h"

#include <algorithm>

namespace loupe {
namespace {

constexpr std::string_view kDigits = "0123456789";

// `name` with a letter in place of each digit of "00001-of-00003".
std::string WithShardNumbersHidden(std::string_view name) {
  constexpr std::string_view kOf = "-of-";
  std::string hidden(name);
  for (size_t at = 1; (at = name.find(kOf, at)) != std::string_view::npos; ++at) {
    const size_t begin = name.find_last_not_of(kDigits, at - 1) + 1;
    const size_t end = std::min(name.find_first_not_of(kDigits, at + kOf.size()), name.size());
    if (begin == at || end == at + kOf.size()) continue;
    for (size_t i = begin; i < end; ++i) {
      if (const size_t digit = kDigits.find(name[i]); digit != std::string_view::npos) {
        hidden[i] = static_cast<char>('a' + digit);
      }
    }
  }
  return hidden;
}

}  // namespace

std::string SeriesKeyOf(std::string_view name) {
  std::string text = WithShardNumbersHidden(name);
  const size_t last_digit = text.find_last_of(kDigits);
  if (last_digit == std::string::npos) return text;
  const auto is_digit = [&text](size_t at) { return kDigits.find(text[at]) != std::string::npos; };
  size_t at = text.rfind('/', last_digit) + 1;
  std::string key = text.substr(0, at);
  while (at < text.size()) {
    if (!is_digit(at)) {
      key += text[at++];
      continue;
    }
    key += '\0';
    while (is_digit(at)) ++at;
    if (text[at] != '.' || !is_digit(at + 1)) continue;
    for (++at; is_digit(at);) ++at;
  }
  return key;
}

uint32_t RankInFolder(const SeriesPlace& place) {
  if (place.position) return *place.position + 1;
  return place.is_latest ? UINT32_MAX : 0;
}

}  // namespace loupe
