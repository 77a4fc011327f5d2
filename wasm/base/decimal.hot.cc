#include "base/decimal.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <limits>

#include "base/text.h"

namespace loupe {
namespace {

constexpr std::array<double, 23> kPowersOfTen = [] {
  std::array<double, 23> powers{1};
  for (size_t i = 1; i < powers.size(); ++i) powers[i] = 10 * powers[i - 1];
  return powers;
}();

bool IsDigit(char character) { return character >= '0' && character <= '9'; }
bool IsSeparator(char character) { return character == '\t' || character == ' '; }

// Steps over any sign, and says whether it was a minus.
bool TakeSign(const char*& at, const char* end) {
  return at != end && (*at == '-' || *at == '+') && *at++ == '-';
}

std::optional<double> TakeWord(const char*& at, const char* end) {
  for (const std::string_view word : {"nan", "infinity", "inf"}) {
    const std::string_view start = std::string_view(at, end - at).substr(0, word.size());
    if (!ContainsIgnoringCase(start, word)) continue;
    at += word.size();
    return word == "nan" ? NAN : INFINITY;
  }
  return std::nullopt;
}

std::optional<double> TakeMagnitude(const char*& at, const char* end) {
  constexpr uint64_t kFull = 1'000'000'000'000'000'000;
  const char* const start = at;
  uint64_t digits = 0;
  int64_t exponent = 0;
  for (; at != end && IsDigit(*at); ++at) {
    if (digits < kFull) {
      digits = 10 * digits + (*at - '0');
    } else {
      ++exponent;
    }
  }
  if (at != end && *at == '.') {
    for (++at; at != end && IsDigit(*at); ++at) {
      if (digits >= kFull) continue;
      digits = 10 * digits + (*at - '0');
      --exponent;
    }
    if (at - start == 1) return std::nullopt;
  }
  if (at == start) return TakeWord(at, end);
  if (at != end && (*at == 'e' || *at == 'E')) {
    const bool is_negative = TakeSign(++at, end);
    if (at == end || !IsDigit(*at)) return std::nullopt;
    int64_t stated = 0;
    for (; at != end && IsDigit(*at); ++at) {
      stated = std::min<int64_t>(10 * stated + (*at - '0'), INT32_MAX);
    }
    exponent += is_negative ? -stated : stated;
  }
  if (digits == 0) return 0;
  const auto size = static_cast<uint64_t>(std::abs(exponent));
  const double power =
      size < kPowersOfTen.size() ? kPowersOfTen[size] : std::pow(10.0, static_cast<double>(size));
  return exponent < 0 ? static_cast<double>(digits) / power : static_cast<double>(digits) * power;
}

std::optional<double> TakeNumber(const char*& at, const char* end) {
  const bool is_negative = TakeSign(at, end);
  const std::optional<double> magnitude = TakeMagnitude(at, end);
  return magnitude && is_negative ? -*magnitude : magnitude;
}

}  // namespace

std::optional<double> ParseDecimal(std::string_view text) {
  const char* at = text.data();
  const char* const end = at + text.size();
  const std::optional<double> number = TakeNumber(at, end);
  return at == end ? number : std::nullopt;
}

std::optional<std::string_view> ParseNumbers(std::string_view line, std::vector<float>& numbers) {
  const char* const end = line.data() + line.size();
  for (const char* at = line.data(); at != end;) {
    if (IsSeparator(*at)) {
      ++at;
      continue;
    }
    const char* const start = at;
    const bool is_quoted = *at == '"';
    at += is_quoted;
    std::optional<double> number = TakeNumber(at, end);
    if (is_quoted && (at == end || *at++ != '"')) number.reset();
    if (!number || (at != end && !IsSeparator(*at))) {
      return std::string_view(start, std::find_if(start, end, IsSeparator) - start);
    }
    // What lies within half a step of the largest float32 rounds to it.
    constexpr double kLargest = std::numeric_limits<float>::max();
    const bool overflows = std::abs(*number) >= 0x1.ffffffp127;
    numbers.push_back(static_cast<float>(overflows ? *number * INFINITY
                                                   : std::clamp(*number, -kLargest, kLargest)));
  }
  return std::nullopt;
}

}  // namespace loupe
