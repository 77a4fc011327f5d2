// The Weights of one TensorListing, or of those of a checkpoint's shards.
#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "base/diagnostics.h"
#include "formats/weight_files/elements.h"
#include "formats/weight_files/shard_index.h"
#include "formats/weight_files/tensor_listing.h"

namespace loupe {

// Call Add() for each file that could be listed, and then Finish().
class StoredWeights final : public Weights {
 public:
  explicit StoredWeights(const File& first) { path = first.path(); }

  // The file is shard number `shard_count`. With a `map`, a key that several shards have is taken
  // from the one that it names.
  void Add(TensorListing listing, const File& file, const WeightMap& map = {});
  void Finish();

  bool Has(const std::string& key) const { return stored_.contains(key); }
  void Report(Problem problem) { diagnostics_.Report(std::move(problem)); }

  std::unique_ptr<TensorStream> Stream(const WeightEntry& entry) const override;
  TensorStorage StorageOf(const WeightEntry& entry) const override;

 private:
  Result<Tensor> ReadRange(const WeightEntry& entry, uint64_t first, uint64_t count) const override;
  void DropClashingNames();

  std::map<std::string, StoredTensor> stored_;
  std::vector<std::shared_ptr<const File>> sources_;
  std::map<std::string, bool> globals_;
  bool may_be_data_ = false;
  Diagnostics diagnostics_;
  mutable ElementReader reader_;
};

}  // namespace loupe
