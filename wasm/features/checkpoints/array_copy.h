// Writes the arrays of a plan: one safetensors file, or one .npy file for each. A tensor's
// checksums are verified before its elements are written.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "features/checkpoints/array_plan.h"
#include "features/checkpoints/output.h"
#include "model/weights/weights.h"

namespace loupe {

// Writes the arrays of a plan: one safetensors file, or one .npy file for each array. A tensor's
// checksums are verified before its elements are written, and a mismatch is a problem of Step().
// Borrows `weights`, from which the plan must have been made.
class ArrayCopy final : public Output {
 public:
  ArrayCopy(const Weights& weights, ArrayPlan plan) : weights_(weights), plan_(std::move(plan)) {}

  Result<bool> Step(std::string& out) override;
  bool is_done() const override { return next_ == plan_.arrays.size(); }

 private:
  struct Progress {
    TensorCheck check;
    bool is_sound = false;
    uint64_t measured = 0;  // How many strings have been seen. The longest sets `width`.
    size_t width = 1;
    bool has_header = false;
    uint64_t written = 0;
  };

  std::optional<Problem> Measure(const WeightEntry& entry, Progress& progress) const;
  // Says whether the array is now complete.
  Result<bool> Advance(const WeightEntry& entry, Progress& progress, std::string& out) const;

  const Weights& weights_;
  ArrayPlan plan_;
  size_t next_ = 0;
  std::optional<Progress> progress_;
};

}  // namespace loupe
