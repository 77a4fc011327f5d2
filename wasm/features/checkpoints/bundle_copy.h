// Writes what a cut leaves as a new bundle: first the data file, then the index. Tensors are copied
// as stored, slice by slice, and their checksums are verified on the way.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "features/checkpoints/cut.h"
#include "features/checkpoints/output.h"
#include "formats/tf_bundle/piece_reader.h"

namespace loupe {

// Borrows the checkpoint.
struct BundleLayout {
  struct Source {
    const BundleEntry* entry;
    const StoredPiece* piece;
  };
  const Bundle* bundle = nullptr;
  std::vector<Source> sources;  // In the order of the new data file.
  std::string graph;            // As stored, after them.
  uint64_t data_bytes = 0;
  std::string index;
};

// Only a bundle can be copied as one.
bool CanCopyAsBundle(const Weights& weights);

// Reads nothing. Fails if the result would lack something, or could not be restored.
Result<BundleLayout> LayOutBundle(const Weights& weights, const Remainder& remainder);

class BundleCopy final : public Output {
 public:
  explicit BundleCopy(BundleLayout layout) : layout_(std::move(layout)) {}

  Result<bool> Step(std::string& out) override;
  bool is_done() const override { return next_ == layout_.sources.size() + 2; }

 private:
  BundleLayout layout_;
  size_t next_ = 0;
  std::optional<PieceReader> reader_;
};

}  // namespace loupe
