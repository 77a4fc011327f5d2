// The UnitReader of a format that has a TensorLister.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "formats/format.h"
#include "formats/weight_files/stored_weights.h"

namespace loupe {

// The unit's files are one file of weights, or an index and those of its shards that exist. A shard
// that cannot be read costs only its tensors.
class ListingReader final : public RangeReader {
 public:
  ListingReader(Diagnostics& diagnostics, ListerMaker make_lister)
      : RangeReader(diagnostics), make_lister_(make_lister) {}

  Result<const Weights*> weights() override;
  void Reset() override;
  std::vector<Problem> Problems() const override;

 private:
  // Kept between the attempts at a query, so that nothing is read twice.
  struct Progress {
    std::unique_ptr<TensorLister> lister;
    std::optional<Result<TensorListing>> listing;
  };

  bool ListFiles(size_t first);
  Result<std::unique_ptr<StoredWeights>> OpenOne();
  Result<std::unique_ptr<StoredWeights>> OpenSharded();

  ListerMaker make_lister_;
  std::vector<Progress> progress_;  // By file.
  std::unique_ptr<StoredWeights> weights_;
};

// For Format::open.
template <typename Lister>
std::unique_ptr<UnitReader> MakeListingReader(Diagnostics& diagnostics) {
  return std::make_unique<ListingReader>(diagnostics, MakeLister<Lister>);
}

}  // namespace loupe
