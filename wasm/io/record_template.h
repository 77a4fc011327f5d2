// Recognises a record, and verifies its checksum, by comparing it with an earlier one.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <vector>

#include "base/bytes.h"
#include "io/crc32c.h"
#include "io/crc32c_tables.h"
#include "io/record.h"

namespace loupe {

// The fastest path of every reader. A writer encodes one kind of record the same way each time,
// apart from a few numbers, so a record can be recognised by comparing it with an earlier one: the
// template. A CRC is linear, so its checksum then follows from the template's and from those
// numbers alone.
class RecordTemplate {
 public:
  // Where records may differ from the template: in these `bits` of each of these `bytes`.
  struct Wildcard {
    Bytes bytes;
    uint8_t bits = 0xFF;
  };

  // Copies `payload` as the template. The wildcards are views into it, in order. Nothing will match
  // if the payload has over 512 bytes, or if a wildcard, rounded up to a multiple of four bytes,
  // overlaps the next one or passes the end.
  void Learn(Bytes payload, std::initializer_list<Wildcard> wildcards);

  // Whether `payload` equals the template outside the wildcards.
  bool Matches(Bytes payload) const;

  // Whether `data` begins with a framed record that matches the template and has correct checksums.
  // It reads 16 bytes at a time, so it may return false for a match at the very end of `data`.
  [[gnu::always_inline]] bool MatchesStartOf(Bytes data) const {
    if (data.size() < reach_bytes_ || Load<uint64_t>(data.data()) != payload_bytes_ ||
        Load<uint32_t>(data.data() + kLengthBytes) != length_checksum_) {
      return false;
    }
    const char* at = data.data() + kHeaderBytes;
    const char* payload = at;
    Lane stray{};
    for (const Part& part : parts_) {
      stray |= (Load<Lane>(at) ^ part.bits) & part.fixed;
      at += sizeof(Lane);
    }
    if ((stray[0] | stray[1]) != 0) return false;
    uint32_t crc = crc_;
    for (const Word& word : words_) {
      const uint32_t change = Load<uint32_t>(payload + word.at) ^ word.bits;
      if (change != 0) crc ^= crc::Fold(change, word.tables);
    }
    return Load<uint32_t>(payload + payload_bytes_) == MaskCrc(crc);
  }

  // MatchesStartOf() for `count` places that lie `stride` bytes apart, from the start of `data`.
  // Returns how many match before the first that does not. It is faster for each, because every
  // part of the template is fetched once for all. Requires count <= kMostAtOnce.
  uint32_t CountMatches(Bytes data, uint32_t stride, uint32_t count) const;
  static constexpr uint32_t kMostAtOnce = 64;

  uint32_t payload_bytes() const { return payload_bytes_; }

 private:
  using Lane = uint64_t __attribute__((vector_size(16)));

  struct Part {
    Lane bits;
    Lane fixed;
  };

  // Four bytes with wildcard.
  struct Word {
    uint32_t at;
    uint32_t bits;
    const crc::Table* tables;
  };

  size_t reach_bytes_ = SIZE_MAX;  // How far MatchesStartOf() reads.
  uint32_t payload_bytes_ = 0;
  uint32_t length_checksum_ = 0;
  uint32_t crc_ = 0;
  std::vector<Part> parts_;
  std::vector<Word> words_;
};

}  // namespace loupe
