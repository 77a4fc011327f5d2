// The UnitReader of every format of checkpoints.
#pragma once

#include <memory>
#include <vector>

#include "formats/format.h"
#include "model/weights/weights.h"

namespace loupe {

// Takes the unit's files, of which there is at least one. Reads only what lists the tensors, and
// may be pending.
using WeightsOpener = Result<std::unique_ptr<Weights>> (*)(const std::vector<const File*>& files);

// Opens the checkpoint with `kOpen` on first use, and again after a file has changed its size.
template <WeightsOpener kOpen>
class WeightsReader final : public RangeReader {
 public:
  using RangeReader::RangeReader;

  Result<const Weights*> weights() override {
    if (!weights_ && !files().empty()) {
      ASSIGN_OR_RETURN(weights_, kOpen(files()));
    }
    return weights_.get();
  }

  void Reset() override { weights_.reset(); }

  std::vector<Problem> Problems() const override {
    return weights_ ? weights_->problems : std::vector<Problem>();
  }

 private:
  std::unique_ptr<Weights> weights_;
};

}  // namespace loupe
