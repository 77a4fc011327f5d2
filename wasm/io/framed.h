// Writes the framing that record.h describes.
#pragma once

#include <cstdint>
#include <string>

#include "base/bytes.h"
#include "io/crc32c.h"

namespace loupe {

// The record that holds `payload`, with its length and both checksums.
inline std::string Framed(Bytes payload) {
  std::string record;
  AppendRaw(record, uint64_t{payload.size()});
  AppendRaw(record, MaskedCrc32c(record));
  AppendRaw(record += payload, MaskedCrc32c(payload));
  return record;
}

}  // namespace loupe
