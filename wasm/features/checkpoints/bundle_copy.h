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

// Where everything goes in the new bundle. Points into the checkpoint, which must outlive it.
struct BundleLayout {
  struct Source {
    const BundleEntry* entry;
    const StoredPiece* piece;
  };
  const Bundle* bundle = nullptr;
  std::vector<Source> sources;  // In the order of the new data file.
  std::string graph;            // The encoded object graph, which follows the sources.
  uint64_t data_bytes = 0;
  std::string index;  // The whole .index file.
};

// Whether `weights` is a TensorFlow checkpoint. No other kind can be copied as a bundle.
bool CanCopyAsBundle(const Weights& weights);

// Plans the copy of what ApplyCut() left, and reads nothing. Fails if the copy would lack
// something, or if TensorFlow could not restore it.
Result<BundleLayout> LayOutBundle(const Weights& weights, const Remainder& remainder);

// Writes the two files of a layout. A tensor that fails its checksum is a problem of Step().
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
