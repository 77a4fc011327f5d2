// The health scan: one pass over a checkpoint's bytes that verifies checksums and computes
// statistics together.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/reflect.h"
#include "features/checkpoints/tally.h"
#include "features/checkpoints/tree.h"
#include "model/tensor/integer_range.h"
#include "model/weights/weights.h"

namespace loupe {

// In order of severity. A tensor gets the worst that applies, and kUnchecked if it may hold
// floats that cannot be read. kBookkeeping is a NaN or an infinity that says nothing of the model,
// such as a best loss so far.
enum class ScanVerdict {
  kHealthy,
  kAllZero,
  kBookkeeping,
  kUnchecked,
  kInf,
  kNan,
  kBadChecksum,
  kUnreadable
};
LOUPE_ENUM(ScanVerdict,
           "healthy, all_zero, bookkeeping, unchecked, inf, nan, bad_checksum, unreadable")

struct TensorFinding {
  std::string key;
  std::string dtype;
  Shape shape;
  uint64_t elements = 0;
  uint64_t bytes = 0;
  ScanVerdict status = ScanVerdict::kHealthy;
  uint64_t nan = 0;
  uint64_t pos_inf = 0;
  uint64_t neg_inf = 0;
  uint64_t zeros = 0;
  std::optional<double> min;  // These four cover the finite elements of a real dtype.
  std::optional<double> max;
  std::optional<double> mean;
  std::optional<double> norm;
  std::optional<IntegerDigits> digits;  // The exact range of 64-bit integers.
  std::optional<Problem> problem;
  std::string path;  // These three as in TensorLabel.
  uint32_t item = 0;
  TensorRole role = TensorRole::kParameter;
  bool has_checksum = false;
  LOUPE_FIELDS(TensorFinding, key, path, dtype, shape, elements, bytes, status, nan, pos_inf,
               neg_inf, zeros, min, max, mean, norm, digits, problem, item, role, has_checksum)
};

// Scans `entries` in the order in which they lie in the files. Borrows the tree's Weights, to which
// they must belong.
class WeightsScan {
 public:
  WeightsScan(const CheckpointTree& tree, const std::vector<const WeightEntry*>& entries);

  // Scans a few tens of megabytes more, and returns the tensors that it finished. The only problem
  // is a pending read, after which a second call goes on where the first stopped. A tensor that is
  // damaged or unreadable is a finding.
  Result<std::vector<TensorFinding>> Step();

  bool is_done() const { return next_entry_ == entries_.size(); }
  uint64_t bytes_done() const { return bytes_before_entry_ + bytes_of_entry_; }
  uint64_t bytes() const { return bytes_; }

 private:
  std::optional<Problem> ReadBlock(const WeightEntry& entry);
  void FinishEntry(std::optional<Problem> unreadable);

  const Weights* weights_;
  std::vector<const WeightEntry*> entries_;
  std::vector<TensorLabel> labels_;  // Of each of them.
  uint64_t bytes_ = 0;
  uint64_t bytes_before_entry_ = 0;
  uint64_t bytes_of_step_ = 0;  // With those that were read only for a shared checksum.
  size_t next_entry_ = 0;
  std::vector<TensorFinding> of_step_;

  // Of the entry under way.
  uint64_t bytes_of_entry_ = 0;
  std::unique_ptr<TensorStream> stream_;
  ValueTally tally_;
  IntegerRange integers_;
};

}  // namespace loupe
