// Lists a file of torch.save. Since version 1.6 that is a zip of FOLDER/data.pkl and a member
// FOLDER/data/KEY for each storage. Before, it was five pickles and then the storages.
#pragma once

#include "formats/weight_files/tensor_listing.h"
#include "formats/weight_files/zip_directory.h"

namespace loupe::pytorch {

class TorchLister final : public TensorLister {
 public:
  explicit TorchLister(const File& file) : file_(file), directory_(file) {}

  Result<TensorListing> List() override;

 private:
  Result<TensorListing> ListZip();
  Result<TensorListing> ListLegacy();

  const File& file_;
  ZipDirectory directory_;
  uint64_t legacy_bytes_ = 256 << 10;  // Nothing tells how long the pickles are, so this grows.
};

}  // namespace loupe::pytorch
