#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "base/bytes.h"
#include "base/diagnostics.h"
#include "io/record.h"
#include "io/stream_reader.h"

namespace loupe {

// Finds the records of one file in blocks that may be cut anywhere, and verifies both checksums
// of each. After damage it reports what was lost and goes on from the next sound record.
// Borrows `sink` and `diagnostics`.
class RecordScanner final : public StreamReader {
 public:
  // `file` goes into each RecordPlace, and `path` into each problem.
  RecordScanner(uint32_t file, std::string path, RecordSink& sink, Diagnostics& diagnostics);

  uint64_t Begin(uint64_t file_size) override;
  void Feed(Bytes block) override;
  void End() override;
  const std::optional<Problem>& tail() const override { return tail_; }

 private:
  // Returns how many bytes it is done with, and sets wanted_bytes_.
  size_t Scan(Bytes data);
  void ReportDamage(uint64_t end);

  uint32_t file_;
  std::string path_;
  RecordSink& sink_;
  Diagnostics& diagnostics_;

  uint64_t file_size_ = 0;
  uint64_t offset_ = 0;     // Of the first byte that is not done with.
  uint64_t sound_end_ = 0;  // Of the last sound record. Damage lies between this and offset_.
  std::string carry_;       // The bytes from offset_ on, when a record spans blocks.
  std::string head_;        // Of the file, to say what it is if it has no record.
  size_t wanted_bytes_ = kHeaderBytes;
  uint64_t failed_checksum_bytes_ = 0;
  std::optional<Problem> tail_;
};

}  // namespace loupe
