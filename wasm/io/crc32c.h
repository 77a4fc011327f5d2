#pragma once

#include <cstdint>

#include "base/bytes.h"

namespace loupe {

uint32_t Crc32c(Bytes bytes);

// The form in which TensorFlow stores a checksum.
inline uint32_t MaskedCrc32c(Bytes bytes) { return std::rotr(Crc32c(bytes), 15) + 0xA282EAD8U; }

}  // namespace loupe
