#include "base/decimal.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <cstdlib>
#include <limits>
#include <string>

#include "base/text.h"

namespace loupe {
namespace {

constexpr std::array<double, 23> kPowersOfTen = [] {
  std::array<double, 23> powers{1};
  for (size_t i = 1; i < powers.size(); ++i) powers[i] = 10 * powers[i - 1];
  return powers;
}();

// A power of ten is `mantissa` times 2 to the `exponent`. The mantissa has its top bit set, and is
// too small by a little over 1 at most.
struct BinaryPower {
  uint64_t mantissa;
  int exponent;
};

constexpr int kWidestPower = 64;

// From the lowest. They are worked out with 124 bits, of which the steps spoil fewer than 10.
constexpr auto kBinaryPowers = [] {
  std::array<BinaryPower, 2 * kWidestPower + 1> powers{};
  for (const int direction : {1, -1}) {
    __uint128_t bits = __uint128_t{1} << 123;
    int exponent = -63;
    for (int power = 0; power <= kWidestPower; ++power) {
      powers[kWidestPower + direction * power] = {static_cast<uint64_t>(bits >> 60), exponent};
      bits = direction > 0 ? bits * 10 : bits / 10;
      for (; bits >> 124 != 0; ++exponent) bits >>= 1;
      for (; bits >> 123 == 0; --exponent) bits <<= 1;
    }
  }
  return powers;
}();

// The double nearest to `digits` times 10 to the `exponent`, unless 64 bits are too few to tell.
// `digits` is not 0. If it has 19 digits, more may have been cut off.
std::optional<double> NearestDouble(uint64_t digits, int64_t exponent) {
  const int64_t size = std::abs(exponent);
  if (digits <= uint64_t{1} << 53 && size < std::ssize(kPowersOfTen)) {
    const auto exact = static_cast<double>(static_cast<int64_t>(digits));
    const double power = kPowersOfTen[static_cast<size_t>(size)];
    return exponent < 0 ? exact / power : exact * power;
  }
  if (size > kWidestPower) return std::nullopt;
  const BinaryPower& power = kBinaryPowers[static_cast<size_t>(kWidestPower + exponent)];
  const int shift = std::countl_zero(digits);
  const auto product = static_cast<uint64_t>(__uint128_t{digits << shift} * power.mantissa >> 64);
  const int lead = std::countl_zero(product);
  const uint64_t bits = product << lead;
  // The true value is above `bits` by less than `error`. A double drops the last 11 of them.
  const uint64_t error = shift <= 4 ? 40 : 6;
  const uint64_t dropped = bits & 2047;
  if (dropped <= 1024 && dropped + error >= 1024) return std::nullopt;
  const int biased = power.exponent + 64 - shift - lead + 63 + 1023;
  return std::bit_cast<double>((static_cast<uint64_t>(biased - 1) << 52) + (bits >> 11) +
                               (dropped >> 10));
}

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
  if (const std::optional<double> nearest = NearestDouble(digits, exponent)) return nearest;
  return std::strtod(std::string(start, at).c_str(), nullptr);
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

std::optional<double> TakeDecimal(std::string_view& text) {
  const char* at = text.data();
  const std::optional<double> number = TakeNumber(at, at + text.size());
  if (number) text.remove_prefix(at - text.data());
  return number;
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
