// Writes what a cut leaves as a new bundle: first the data file, then the index. Tensors are copied
// as stored, slice by slice, and their checksums are verified on the way.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "checkpoint/cut.h"
#include "checkpoint/output.h"
#include "checkpoint/piece_reader.h"

namespace loupe {

// Borrows the checkpoint.
struct BundleLayout {
  struct Source {
    const BundleEntry* entry;
    const StoredPiece* piece;
  };
  std::vector<Source> sources;  // In the order of the new data file.
  std::string graph;            // As stored, after them.
  uint64_t data_bytes = 0;
  std::string index;
};

// Reads nothing. Fails if the result would lack something, or could not be restored.
Result<BundleLayout> LayOutBundle(const Checkpoint& checkpoint, const Remainder& remainder);

class BundleCopy final : public Output {
 public:
  BundleCopy(const Bundle& bundle, BundleLayout layout)
      : bundle_(bundle), layout_(std::move(layout)) {}

  Result<bool> Step(std::string& out) override;

 private:
  const Bundle& bundle_;
  BundleLayout layout_;
  size_t next_ = 0;
  std::optional<PieceReader> reader_;
};

}  // namespace loupe
