// The checksums of stored tensors, worked out from bytes that may be cut anywhere.
#pragma once

#include <cstdint>

#include "base/bytes.h"
#include "io/crc32c.h"
#include "model/tensor/dtype.h"

namespace loupe {

constexpr auto kVariantDType = static_cast<DType>(21);

// A running CRC-32C.
class Checksum {
 public:
  void Add(Bytes bytes) { crc_ = Crc32c(bytes, crc_); }
  uint32_t masked() const { return MaskCrc(crc_); }

 private:
  uint32_t crc_ = 0;
};

// Computes the checksum of one StoredPiece from its stored bytes, given in order. That of strings
// and variants is not simply the CRC of those bytes: each varint length counts as a number of fixed
// width, and further checksums are embedded among them.
class PieceChecksum {
 public:
  PieceChecksum(DType dtype, uint64_t elements, bool is_big_endian = false);

  void Add(Bytes bytes);

  // What the index should hold for the bytes so far.
  uint32_t masked() const { return sum_.masked(); }

  // Whether the bytes so far are the whole of a well-formed piece with that checksum.
  bool Matches(uint32_t expected) const;

 private:
  enum class Part : uint8_t { kLength, kMessage, kEmbedded, kRest, kBroken };

  Bytes AddLengths(Bytes bytes);
  Bytes AddEmbedded(Bytes bytes);

  Checksum sum_;
  DType dtype_;
  bool is_big_endian_;
  Part part_ = Part::kRest;
  uint64_t lengths_left_;
  uint64_t length_ = 0;  // The varint being read.
  int shift_ = 0;
  uint64_t bytes_left_ = 0;  // Of all the strings, or of the variant's message.
  std::string embedded_;
};

}  // namespace loupe
