#include "base/decimal.h"

#include <gtest/gtest.h>

#include <array>
#include <bit>
#include <cmath>
#include <cstdio>
#include <cstdlib>

#include "testing/random.h"

namespace loupe {
namespace {

TEST(Decimal, RoundsAsStrtodDoes) {
  for (const char* text : {"9007199254740993", "9007199254740993.000000000001", "1e23", "5e-324",
                           "1.7976931348623157e308", "1e400", "1e-400", "0.30000000000000004"}) {
    EXPECT_EQ(ParseDecimal(text), std::strtod(text, nullptr)) << text;
  }
  Random random(1);
  for (int round = 0; round < 100'000; ++round) {
    const uint64_t bits = uint64_t{random.Below(1 << 20)} << 32 | random.Below(uint64_t{1} << 32);
    const auto low = std::bit_cast<double>(uint64_t{800 + random.Below(450)} << 52 | bits);
    // Every other one is about halfway between two doubles, which is the hard case.
    const long double high = round % 2 == 0 ? low : std::nextafter(low, INFINITY);
    std::array<char, 64> text{};
    std::snprintf(text.data(), text.size(), "%.*Le", static_cast<int>(random.Below(24)),
                  (low + high) / 2);
    ASSERT_EQ(ParseDecimal(text.data()), std::strtod(text.data(), nullptr)) << text.data();
  }
}

}  // namespace
}  // namespace loupe
