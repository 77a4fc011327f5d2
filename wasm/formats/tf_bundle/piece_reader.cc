#include "formats/tf_bundle/piece_reader.h"

#include <algorithm>

#include "base/text.h"

namespace loupe {
namespace {

Problem BadChecksum(const WeightEntry& entry, const StoredPiece& piece) {
  return {"bad_checksum", piece.file->path(), piece.offset,
          "tensor " + Quoted(entry.key) + ", " + Counted(piece.size, "byte") + " at byte " +
              WithCommas(piece.offset) +
              ", fails its checksum: its values are not those that were saved."};
}

// Every piece of a tensor, one after another.
class PieceStream final : public TensorStream {
 public:
  PieceStream(const Bundle& bundle, const BundleEntry& entry) : bundle_(bundle), entry_(entry) {}

  bool is_done() const override { return piece_ == entry_.pieces.size(); }
  std::optional<Problem> damage() const override { return damage_; }

  Result<SharedBytes> Next(size_t most) override {
    if (!reader_) reader_.emplace(bundle_, entry_, entry_.pieces[piece_]);
    ASSIGN_OR_RETURN(SharedBytes block, reader_->Next(most));
    if (reader_->done()) {
      if (!damage_) damage_ = reader_->Verdict();
      reader_.reset();
      ++piece_;
    }
    if (!bundle_.is_big_endian || InfoOf(entry_.dtype).bytes == 0) return block;
    std::string swapped(block.bytes);
    SwapByteOrder(entry_.dtype, swapped);
    return SharedBytes::Own(std::move(swapped));
  }

 private:
  const Bundle& bundle_;
  const BundleEntry& entry_;
  size_t piece_ = 0;
  std::optional<PieceReader> reader_;
  std::optional<Problem> damage_;
};

}  // namespace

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
  return BadChecksum(*entry_, *piece_);
}

std::unique_ptr<TensorStream> Bundle::Stream(const WeightEntry& entry) const {
  return std::make_unique<PieceStream>(*this, AsStored(entry));
}

std::optional<Problem> Bundle::CheckCrc32c(const WeightEntry& entry, uint32_t crc) const {
  const StoredPiece& piece = AsStored(entry).pieces[0];
  if (MaskCrc(crc) == piece.checksum) return std::nullopt;
  return BadChecksum(entry, piece);
}

}  // namespace loupe
