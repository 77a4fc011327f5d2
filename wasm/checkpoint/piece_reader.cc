#include "checkpoint/piece_reader.h"

#include <algorithm>

#include "base/text.h"

namespace loupe {

PieceReader::PieceReader(const Bundle& bundle, const BundleEntry& entry, const StoredPiece& piece)
    : entry_(&entry),
      piece_(&piece),
      checksum_(entry.dtype, piece.elements, bundle.is_big_endian) {}

Result<SharedBytes> PieceReader::Next(size_t most) {
  if (entry_->problem) return *entry_->problem;
  const auto size = static_cast<size_t>(std::min<uint64_t>(most, piece_->size - position_));
  if (size == 0) return SharedBytes{};
  Result<SharedBytes> bytes = piece_->file->Read(piece_->offset + position_, size);
  if (!bytes) return bytes;
  checksum_.Add(bytes->bytes);
  position_ += size;
  return bytes;
}

std::optional<Problem> PieceReader::Verdict() const {
  if (entry_->problem) return entry_->problem;
  if (checksum_.Matches(piece_->checksum)) return std::nullopt;
  return Problem{"bad_checksum", piece_->file->path(), piece_->offset,
                 "tensor " + Quoted(entry_->key) + ", " + Counted(piece_->size, "byte") +
                     " at byte " + WithCommas(piece_->offset) +
                     ", fails its checksum: its values are not those that were saved."};
}

Result<bool> TensorCheck::Advance(uint64_t budget) {
  if (entry_->problem) return *entry_->problem;
  const uint64_t start = checked_bytes_;
  for (; piece_ < entry_->pieces.size(); ++piece_, reader_.reset()) {
    if (!reader_) reader_.emplace(*bundle_, *entry_, entry_->pieces[piece_]);
    while (!reader_->done()) {
      if (checked_bytes_ - start >= budget) return false;
      const Result<SharedBytes> block = reader_->Next();
      if (!block) return block.problem();
      checked_bytes_ += block->bytes.size();
    }
    if (auto problem = reader_->Verdict()) return *problem;
  }
  return true;
}

}  // namespace loupe
