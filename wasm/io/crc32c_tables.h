// CRC-32C by tables, inline, for the loop that checks millions of short records.
#pragma once

#include <array>
#include <cstdint>

#include "base/bytes.h"

namespace loupe::crc {

using Table = std::array<uint32_t, 256>;
using Tables = std::array<Table, 512>;  // ByTables() needs 16, RecordTemplate all.

// kTables[n][b] is the checksum's change from byte b followed by n zero bytes.
extern const Tables kTables;

// The change from a four-byte word that n more bytes follow, given &kTables[n].
[[gnu::always_inline]] inline uint32_t Fold(uint32_t word, const Table* tables) {
  return tables[3][word & 255] ^ tables[2][(word >> 8) & 255] ^ tables[1][(word >> 16) & 255] ^
         tables[0][word >> 24];
}

template <size_t kFollowing>
inline uint32_t Fold(uint32_t word) {
  return Fold(word, &kTables[kFollowing]);
}

// Extends a checksum by the `left` bytes at `at`. Both `crc` and the result are the bitwise
// complement of a checksum.
[[gnu::always_inline]] inline uint32_t ByTables(uint32_t crc, const char* at, size_t left) {
  const auto word = [&at](int index) { return Load<uint32_t>(at + sizeof(uint32_t) * index); };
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
  return crc;
}

}  // namespace loupe::crc
