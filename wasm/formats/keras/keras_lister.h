// Lists an HDF5 file, or a .keras file: a zip that has one as model.weights.h5.
#pragma once

#include <optional>

#include "formats/keras/hdf5_lister.h"
#include "formats/weight_files/zip_directory.h"

namespace loupe::keras {

class KerasLister final : public TensorLister {
 public:
  explicit KerasLister(const File& file) : file_(file), directory_(file) {}

  Result<TensorListing> List() override;

 private:
  std::optional<Problem> FindHdf5();

  const File& file_;
  ZipDirectory directory_;
  const ZipMember* member_ = nullptr;
  std::optional<hdf5::Hdf5Lister> datasets_;
};

}  // namespace loupe::keras
