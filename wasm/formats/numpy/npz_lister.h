// Lists an .npz file: a zip in which each member KEY.npy is one array.
#pragma once

#include <vector>

#include "formats/weight_files/tensor_listing.h"
#include "formats/weight_files/zip_directory.h"

namespace loupe {

class NpzLister final : public TensorLister {
 public:
  explicit NpzLister(const File& file) : file_(file), directory_(file) {}

  Result<TensorListing> List() override;

 private:
  std::optional<Problem> Begin();

  const File& file_;
  ZipDirectory directory_;
  TensorListing listing_;
  std::vector<size_t> unread_;  // The tensors whose headers have yet to be read, the first last.
};

}  // namespace loupe
