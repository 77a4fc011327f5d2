#include "io/crc32c.h"

#include <array>

namespace loupe {
namespace {

constexpr uint32_t kPolynomial = 0x82F63B78;
using Tables = std::array<std::array<uint32_t, 256>, 16>;

// tables[n][b] is the checksum's change from byte b followed by n zero bytes.
Tables MakeTables() noexcept {
  Tables tables{};
  for (uint32_t byte = 0; byte < 256; ++byte) {
    uint32_t crc = byte;
    for (auto& table : tables) {
      for (int bit = 0; bit < 8; ++bit) crc = (crc >> 1) ^ ((crc & 1) * kPolynomial);
      table[byte] = crc;
    }
  }
  return tables;
}

const Tables kTables = MakeTables();

// The change from a four-byte word that `kFollowing` more bytes of the slice follow.
template <size_t kFollowing>
uint32_t Fold(uint32_t word) {
  return kTables[kFollowing + 3][word & 255] ^ kTables[kFollowing + 2][(word >> 8) & 255] ^
         kTables[kFollowing + 1][(word >> 16) & 255] ^ kTables[kFollowing][word >> 24];
}

}  // namespace

uint32_t Crc32c(Bytes bytes) {
  const char* at = bytes.data();
  const auto word = [&at](int index) { return Load<uint32_t>(at + sizeof(uint32_t) * index); };
  size_t left = bytes.size();
  uint32_t crc = UINT32_MAX;
  for (; left >= 16; left -= 16, at += 16) {
    crc = Fold<12>(word(0) ^ crc) ^ Fold<8>(word(1)) ^ Fold<4>(word(2)) ^ Fold<0>(word(3));
  }
  if (left >= 8) {
    crc = Fold<4>(word(0) ^ crc) ^ Fold<0>(word(1));
    left -= 8;
    at += 8;
  }
  if (left >= 4) {
    crc = Fold<0>(word(0) ^ crc);
    left -= 4;
    at += 4;
  }
  for (; left > 0; --left, ++at) {
    crc = (crc >> 8) ^ kTables[0][(crc ^ static_cast<uint8_t>(*at)) & 255];
  }
  return ~crc;
}

}  // namespace loupe
