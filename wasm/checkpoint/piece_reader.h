// Streams stored bytes and checks them. Both classes may be kept from one query to the next: a
// read that is pending changes nothing, so call again.
#pragma once

#include <cstdint>
#include <optional>

#include "checkpoint/bundle.h"
#include "checkpoint/checksum.h"

namespace loupe {

// A multiple of every element's width.
constexpr size_t kStreamBlockBytes = 4 << 20;

// One piece's bytes, exactly as stored. Borrows its arguments.
class PieceReader {
 public:
  PieceReader(const Bundle& bundle, const BundleEntry& entry, const StoredPiece& piece);

  bool done() const { return position_ == piece_->size; }
  uint64_t position() const { return position_; }

  // The next `most` bytes, or all that are left. Gives the entry's problem, if it has one.
  Result<SharedBytes> Next(size_t most = kStreamBlockBytes);

  // Requires done(). A problem with the code "bad_checksum" if the bytes are not those written.
  std::optional<Problem> Verdict() const;

 private:
  const BundleEntry* entry_;
  const StoredPiece* piece_;
  PieceChecksum checksum_;
  uint64_t position_ = 0;
};

// Checks every piece of one tensor, a block at a time. Borrows its arguments.
class TensorCheck {
 public:
  TensorCheck(const Bundle& bundle, const BundleEntry& entry) : bundle_(&bundle), entry_(&entry) {}

  // Goes on for about `budget` bytes. Gives true once all is sound, and false if more is left.
  Result<bool> Advance(uint64_t budget = UINT64_MAX);

  uint64_t checked_bytes() const { return checked_bytes_; }

 private:
  const Bundle* bundle_;
  const BundleEntry* entry_;
  size_t piece_ = 0;
  std::optional<PieceReader> reader_;
  uint64_t checked_bytes_ = 0;
};

}  // namespace loupe
