#include "model/tensor/dtype.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "base/bytes.h"

namespace loupe {
namespace {

constexpr double kNaN = std::numeric_limits<double>::quiet_NaN();

double FromFloat16(uint16_t bits) {
  const int exponent = (bits >> 10) & 31;
  const int fraction = bits & 1023;
  double magnitude = 0;
  if (exponent == 31) {
    magnitude = fraction == 0 ? std::numeric_limits<double>::infinity() : kNaN;
  } else if (exponent == 0) {
    magnitude = fraction * 0x1p-24;
  } else {
    magnitude = (1024 + fraction) * 0x1p-25 * (1 << exponent);
  }
  return (bits & 0x8000) != 0 ? -magnitude : magnitude;
}

double FromBfloat16(uint16_t bits) { return std::bit_cast<float>(uint32_t{bits} << 16); }
double FromE5m2(uint8_t bits) { return FromFloat16(static_cast<uint16_t>(bits << 8)); }

double FromE4m3fn(uint8_t bits) {
  if ((bits & 0x7F) == 0x7F) return kNaN;
  const int exponent = (bits >> 3) & 15;
  const int fraction = bits & 7;
  const double magnitude =
      exponent == 0 ? fraction * 0x1p-9 : std::ldexp(8 + fraction, exponent - 10);
  return (bits & 0x80) != 0 ? -magnitude : magnitude;
}

double FromInt4(uint8_t bits) { return ((bits & 15) ^ 8) - 8; }
double FromUint4(uint8_t bits) { return bits & 15; }
double FromBool(uint8_t bits) { return bits == 0 ? 0 : 1; }

template <typename Stored>
double FromPlain(Stored value) {
  return static_cast<double>(value);
}

template <typename Stored, double (*kConvert)(Stored) = FromPlain<Stored>>
constexpr DTypeInfo Real(std::string_view name, DTypeKind kind) noexcept {
  return {name, kind, sizeof(Stored), [](const char* elements, std::span<double> out) {
            for (size_t i = 0; i < out.size(); ++i) {
              out[i] = kConvert(Load<Stored>(elements + i * sizeof(Stored)));
            }
          }};
}

using enum DTypeKind;

// By number.
constexpr std::array<DTypeInfo, 31> kDTypes = {{
    {"invalid"},
    Real<float>("float32", kFloat),
    Real<double>("float64", kFloat),
    Real<int32_t>("int32", kSigned),
    Real<uint8_t>("uint8", kUnsigned),
    Real<int16_t>("int16", kSigned),
    Real<int8_t>("int8", kSigned),
    {"string", kString},
    {"complex64", kComplex, 8},
    Real<int64_t>("int64", kSigned),
    Real<uint8_t, FromBool>("bool", kBool),
    Real<int8_t>("qint8", kSigned),
    Real<uint8_t>("quint8", kUnsigned),
    Real<int32_t>("qint32", kSigned),
    Real<uint16_t, FromBfloat16>("bfloat16", kFloat),
    Real<int16_t>("qint16", kSigned),
    Real<uint16_t>("quint16", kUnsigned),
    Real<uint16_t>("uint16", kUnsigned),
    {"complex128", kComplex, 16},
    Real<uint16_t, FromFloat16>("float16", kFloat),
    {"resource"},
    {"variant"},
    Real<uint32_t>("uint32", kUnsigned),
    Real<uint64_t>("uint64", kUnsigned),
    Real<uint8_t, FromE5m2>("float8_e5m2", kFloat),
    Real<uint8_t, FromE4m3fn>("float8_e4m3fn", kFloat),
    {},
    {},
    {},
    Real<uint8_t, FromInt4>("int4", kSigned),
    Real<uint8_t, FromUint4>("uint4", kUnsigned),
}};

}  // namespace

const DTypeInfo& InfoOf(DType dtype) {
  static constexpr DTypeInfo kUnknown;
  const auto number = static_cast<uint32_t>(dtype);
  return number < kDTypes.size() ? kDTypes[number] : kUnknown;
}

void SwapByteOrder(DType dtype, std::span<char> elements) {
  const DTypeInfo& info = InfoOf(dtype);
  const size_t word = info.kind == DTypeKind::kComplex ? info.bytes / 2 : info.bytes;
  for (size_t at = 0; at < elements.size(); at += word) {
    std::reverse(elements.data() + at, elements.data() + at + word);
  }
}

std::string NameOf(DType dtype) {
  const std::string_view name = InfoOf(dtype).name;
  return name.empty() ? "dtype " + std::to_string(static_cast<int32_t>(dtype)) : std::string(name);
}

}  // namespace loupe
