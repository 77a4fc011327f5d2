#include "io/crc32c.h"

#include <gtest/gtest.h>

#include "testing/random.h"

namespace loupe {
namespace {

TEST(Crc32c, MatchesThePublishedValues) {
  EXPECT_EQ(Crc32c(""), 0U);
  EXPECT_EQ(Crc32c("123456789"), 0xE3069283);
  EXPECT_EQ(Crc32c(std::string(32, '\0')), 0x8A9136AA);
  EXPECT_EQ(Crc32c(std::string(32, '\xFF')), 0x62A8AB43U);
  EXPECT_EQ(MaskedCrc32c("123456789"), 0xC78AB0E5);
}

TEST(Crc32c, MatchesTheBitwiseDefinitionWhereverItIsCut) {
  Random random(1);
  const std::string noise = random.Noise(60'000);
  uint32_t crc = UINT32_MAX;
  for (size_t size = 1; size < noise.size(); ++size) {
    crc ^= static_cast<uint8_t>(noise[size]);
    for (int bit = 0; bit < 8; ++bit) crc = (crc >> 1) ^ ((crc & 1) != 0 ? 0x82F63B78 : 0);
    const bool is_near_a_change_of_method = size < 100 || (size > 6670 && size < 6720);
    if (!is_near_a_change_of_method && !random.OneIn(300)) continue;
    const Bytes bytes = Bytes(noise).substr(1, size);
    ASSERT_EQ(Crc32c(bytes), ~crc) << size;
    const size_t cut = random.Below(size);
    ASSERT_EQ(Crc32c(bytes.substr(cut), Crc32c(bytes.substr(0, cut))), ~crc) << size;
  }
}

}  // namespace
}  // namespace loupe
