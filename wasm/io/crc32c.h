// CRC-32C (Castagnoli), the checksum of TensorFlow's records and checkpoints.
#pragma once

#include <cstdint>

#include "base/bytes.h"

namespace loupe {

constexpr uint32_t kCrc32cPolynomial = 0x82F63B78;
constexpr uint32_t kCrcMask = 0xA282EAD8;

// `before` is the checksum of the bytes that precede these.
uint32_t Crc32c(Bytes bytes, uint32_t before = 0);

// The form in which TensorFlow stores a checksum.
inline uint32_t MaskCrc(uint32_t crc) { return std::rotr(crc, 15) + kCrcMask; }
inline uint32_t UnmaskCrc(uint32_t masked) { return std::rotl(masked - kCrcMask, 15); }
inline uint32_t MaskedCrc32c(Bytes bytes) { return MaskCrc(Crc32c(bytes)); }

}  // namespace loupe
