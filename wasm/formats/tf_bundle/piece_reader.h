// Streams the stored bytes of a tensor and checks them. A reader may be kept from one query to the
// next: a read that is pending changes nothing, so call again.
#pragma once

#include <cstdint>
#include <optional>

#include "formats/tf_bundle/bundle.h"
#include "formats/tf_bundle/checksum.h"

namespace loupe {

// Reads one piece's bytes, exactly as stored. Borrows all three arguments.
class PieceReader {
 public:
  PieceReader(const Bundle& bundle, const BundleEntry& entry, const StoredPiece& piece);

  bool done() const { return position_ == piece_->size; }

  // The next `most` bytes, or all that are left. Gives the entry's problem, if it has one.
  Result<SharedBytes> Next(size_t most);

  // Requires done(). A problem with the code "bad_checksum" if the bytes are not those written.
  std::optional<Problem> Verdict() const;

 private:
  const BundleEntry* entry_;
  const StoredPiece* piece_;
  PieceChecksum checksum_;
  uint64_t position_ = 0;
};

}  // namespace loupe
