#include "formats/weight_files/stored_weights.h"

#include <algorithm>
#include <set>

#include "base/text.h"
#include "formats/weight_files/signs.h"
#include "formats/weight_files/zip_member.h"

namespace loupe {
namespace {

// Reading a tensor that fills the rest of its member adds up the checksum too. For any other, the
// member is verified first, and only once for all tensors in it.
class StoredStream final : public TensorStream {
 public:
  StoredStream(const StoredTensor& tensor, ElementReader& reader)
      : tensor_(tensor),
        reader_(reader),
        member_(tensor.member != nullptr && tensor.member->crc() ? tensor.member : nullptr),
        width_(InfoOf(tensor.dtype).bytes),
        is_dense_(tensor.IsDense()) {
    if (member_ == nullptr) return;
    const bool fills = width_ > 0 && is_dense_ && tensor.source == member_ &&
                       tensor.offset + tensor.bytes == member_->size();
    lead_bytes_ = fills ? tensor.offset : member_->size();
  }

  bool is_done() const override { return !is_leading() && (width_ == 0 || left() == 0); }

  bool has_verdict() const override {
    return member_ == nullptr || member_->summed_bytes() == member_->size();
  }

  Result<SharedBytes> Next(size_t most) override {
    if (is_leading()) {
      const uint64_t at = member_->summed_bytes();
      Result<SharedBytes> read = member_->Read(at, std::min<uint64_t>(most, lead_bytes_ - at));
      if (!read) return read;
      return SharedBytes{""};
    }
    if (is_done()) return SharedBytes{""};
    const uint64_t count = std::min<uint64_t>(left(), most / width_);
    ASSIGN_OR_RETURN(SharedBytes block, is_dense_ ? ReadStoredOrder(tensor_, next_, count)
                                                  : reader_.Read(tensor_, next_, count));
    next_ += count;
    return block;
  }

  std::optional<Problem> damage() const override {
    return member_ == nullptr ? std::nullopt : member_->damage();
  }

 private:
  bool is_leading() const { return member_ != nullptr && member_->summed_bytes() < lead_bytes_; }
  uint64_t left() const { return tensor_.elements - next_; }

  const StoredTensor& tensor_;
  ElementReader& reader_;
  const ZipMember* member_;
  size_t width_;
  bool is_dense_;
  uint64_t lead_bytes_ = 0;
  uint64_t next_ = 0;
};

std::optional<uint32_t> FingerprintOf(const StoredTensor& tensor) {
  const bool is_whole = tensor.source == tensor.member && tensor.offset == 0 &&
                        tensor.bytes == tensor.member->size() && tensor.strides.empty();
  const bool is_plain = tensor.has_values() && !tensor.is_negated && !tensor.is_conjugated;
  return is_whole && is_plain ? tensor.member->crc() : std::nullopt;
}

}  // namespace

void StoredWeights::Add(TensorListing listing, const File& file, const WeightMap& map) {
  separator = listing.separator;
  may_be_data_ = listing.may_be_data;
  metadata.merge(listing.metadata);
  std::ranges::move(listing.sources, std::back_inserter(sources_));
  std::ranges::move(listing.plain_values, std::back_inserter(plain_values));
  omitted_plain_values += listing.omitted_plain_values;
  for (const PickleGlobal& global : listing.globals) globals_[global.name] = global.is_understood;
  if (!why_incomplete) why_incomplete = listing.why_incomplete;
  for (Problem& problem : listing.problems) Report(std::move(problem));
  for (StoredTensor& tensor : listing.tensors) {
    tensor.file = &file;
    tensor.shard = shard_count;
    const auto [place, is_new] = stored_.try_emplace(tensor.key, tensor);
    if (is_new) continue;
    const auto named = map.find(tensor.key);
    const std::string other = place->second.file->path();
    if (named != map.end() && named->second == file.path()) place->second = tensor;
    Report({"duplicate_key", file.path(), 0,
            "tensor " + Quoted(tensor.key) + " is in " + Quoted(other) + " too. That of " +
                Quoted(place->second.file->path()) + " is shown."});
  }
}

// Keys are distinct, so with none of the readable names there is no clash.
void StoredWeights::DropClashingNames() {
  std::set<Bytes> names;
  for (const auto& [key, tensor] : stored_) names.insert(tensor.name());
  if (names.size() == stored_.size()) return;
  for (auto& [key, tensor] : stored_) tensor.readable_name.clear();
}

void StoredWeights::Finish() {
  DropClashingNames();
  for (auto& [key, tensor] : stored_) {
    entries.emplace_back(tensor);
    const bool has_crc = tensor.member != nullptr && tensor.member->crc();
    has_checksums |= has_crc;
    if (has_crc) tensor.fingerprint = FingerprintOf(tensor);
    tensor.lacks_checksum = !has_crc && tensor.bytes > 0;
    if (tensor.why_no_values.empty() && tensor.has_unknown_dtype() && !tensor.cannot_hold_nan) {
      tensor.why_no_values = "has unsupported dtype " + tensor.dtype_name();
    }
    if (tensor.problem) {
      Report(*tensor.problem);
    } else if (!tensor.why_no_values.empty()) {
      Report({"unsupported_dtype", tensor.file->path(), 0,
              "tensor " + Quoted(key) + " " + tensor.why_no_values +
                  ". Its shape is shown without values."});
    }
  }
  for (auto& [key, tensor] : stored_) tensor.lacks_checksum &= has_checksums;
  for (const auto& [name, is_understood] : globals_) globals.push_back({name, is_understood});
  looks_like_data = may_be_data_ && shard_count == 1 && LooksLikeData(*this);
  problems = diagnostics_.problems();
}

std::unique_ptr<TensorStream> StoredWeights::Stream(const WeightEntry& entry) const {
  return std::make_unique<StoredStream>(static_cast<const StoredTensor&>(entry), reader_);
}

TensorStorage StoredWeights::StorageOf(const WeightEntry& entry) const {
  const auto& tensor = static_cast<const StoredTensor&>(entry);
  const uint64_t base = tensor.member == nullptr ? 0 : tensor.member->place();
  return {.files = {tensor.file}, .start = {tensor.shard, base + tensor.offset}};
}

Result<Tensor> StoredWeights::ReadRange(const WeightEntry& entry, uint64_t first,
                                        uint64_t count) const {
  ASSIGN_OR_RETURN(SharedBytes elements,
                   reader_.Read(static_cast<const StoredTensor&>(entry), first, count));
  return Tensor::OfFixedWidth(entry.dtype, {static_cast<int64_t>(count)}, std::move(elements));
}

}  // namespace loupe
