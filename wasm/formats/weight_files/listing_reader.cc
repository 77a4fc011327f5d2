#include "formats/weight_files/listing_reader.h"

#include "base/text.h"
#include "formats/weight_files/limits.h"
#include "io/plain_text.h"

namespace loupe {

Result<const Weights*> ListingReader::weights() {
  if (weights_ || files().empty()) return weights_.get();
  auto opened = HasShardIndexName(files().front()->path()) ? OpenSharded() : OpenOne();
  if (opened || !IsPending(opened.problem())) progress_.clear();
  if (!opened) return opened.problem();
  weights_ = opened.Take();
  weights_->Finish();
  return weights_.get();
}

void ListingReader::Reset() {
  weights_.reset();
  progress_.clear();
}

std::vector<Problem> ListingReader::Problems() const {
  return weights_ ? weights_->problems : std::vector<Problem>();
}

// False while a read is pending. Several files are at work at once, so that they share rounds.
bool ListingReader::ListFiles(size_t first) {
  constexpr size_t kMostFilesAtOnce = 32;
  progress_.resize(files().size());
  size_t pending = 0;
  for (size_t i = first; i < files().size() && pending < kMostFilesAtOnce; ++i) {
    auto& [lister, listing] = progress_[i];
    if (listing) continue;
    if (!lister) lister = make_lister_(*files()[i]);
    Result<TensorListing> listed = lister->List();
    if (!listed && IsPending(listed.problem())) {
      ++pending;
    } else {
      listing.emplace(std::move(listed));
      lister.reset();
    }
  }
  return pending == 0;
}

Result<std::unique_ptr<StoredWeights>> ListingReader::OpenOne() {
  const File& file = *files().front();
  if (files().size() > 1) {
    return Problem{"missing_file", file.path(), 0, "the index of its shards cannot be read."};
  }
  if (!ListFiles(0)) return Pending();
  ASSIGN_OR_RETURN(TensorListing listing, *std::move(progress_[0].listing));
  auto only = std::make_unique<StoredWeights>(file);
  only->Add(std::move(listing), file);
  only->shard_count = 1;
  return only;
}

Result<std::unique_ptr<StoredWeights>> ListingReader::OpenSharded() {
  const File& file = *files().front();
  if (!ListFiles(1)) return Pending();
  ASSIGN_OR_RETURN(const std::string text, ReadText(file, kMaxShardIndexBytes));
  const std::optional<ShardIndex> index = ParseShardIndex(file.path(), text);
  if (!index)
    return Problem{"bad_index", file.path(), 0,
                   "it is not JSON, or has no weight_map. Copy it again."};

  std::map<std::string, size_t> positions;
  for (size_t i = 1; i < files().size(); ++i) positions[files()[i]->path()] = i;
  auto shards = std::make_unique<StoredWeights>(file);
  Paths unread;
  for (const std::string& path : index->shards) {
    const auto position = positions.find(path);
    if (position == positions.end()) {
      unread.insert(path);
      shards->Report({"missing_file", path, 0,
                      "this shard is missing or is in another format, so its tensors are not "
                      "listed. Open the whole folder, or copy it again."});
    } else if (Result<TensorListing>& listing = *progress_[position->second].listing) {
      shards->Add(listing.Take(), *files()[position->second], index->map);
    } else {
      unread.insert(path);
      shards->Report(listing.problem());
    }
    ++shards->shard_count;
  }
  if (!unread.empty()) {
    shards->why_incomplete = WithCommas(unread.size()) + " of " +
                             Counted(index->shards.size(), "shard") + " cannot be read";
  }
  for (const auto& [key, shard] : index->map) {
    if (unread.contains(shard) || shards->Has(key)) continue;
    if (!shards->why_incomplete)
      shards->why_incomplete = "the index names tensors that no shard has";
    shards->Report({"bad_index", file.path(), 0,
                    "it names tensor " + Quoted(key) + ", which " + Quoted(shard) +
                        " lacks. The files may be of different saves; copy them all again."});
  }
  return shards;
}

}  // namespace loupe
