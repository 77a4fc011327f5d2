#include "features/checkpoints/scan.h"

#include <algorithm>
#include <utility>

#include "base/sort.h"
#include "base/text.h"
#include "features/checkpoints/roles.h"

namespace loupe {
namespace {

// Small enough to be still in the processor's cache when the statistics follow the checksum.
constexpr size_t kBlockBytes = 128 << 10;
constexpr uint64_t kStepBytes = 32 << 20;
constexpr size_t kStepTensors = 2000;

ScanVerdict VerdictOf(const WeightEntry& entry, const TensorLabel& label, const ValueTally& tally) {
  const bool is_bookkeeping = label.role == TensorRole::kBookkeeping;
  if (entry.has_unknown_dtype() && !entry.cannot_hold_nan) return ScanVerdict::kUnchecked;
  if (tally.nan > 0) return is_bookkeeping ? ScanVerdict::kBookkeeping : ScanVerdict::kNan;
  if (tally.pos_inf + tally.neg_inf > 0) {
    return is_bookkeeping || IsMask(label.path) ? ScanVerdict::kBookkeeping : ScanVerdict::kInf;
  }
  const bool is_zero = tally.finite > 0 && tally.zeros == tally.finite;
  return is_zero ? ScanVerdict::kAllZero : ScanVerdict::kHealthy;
}

}  // namespace

WeightsScan::WeightsScan(const CheckpointTree& tree, const std::vector<const WeightEntry*>& entries)
    : weights_(&tree.weights()) {
  std::vector<std::pair<std::pair<uint32_t, uint64_t>, const WeightEntry*>> by_start;
  for (const WeightEntry* entry : entries) {
    by_start.emplace_back(weights_->StorageOf(*entry).start, entry);
    bytes_ += entry->problem ? 0 : entry->bytes;
  }
  Sort(by_start);
  for (const auto& [start, entry] : by_start) {
    entries_.push_back(entry);
    labels_.push_back(tree.LabelOf(*entry));
  }
}

Result<std::vector<TensorFinding>> WeightsScan::Step() {
  while (!is_done() && bytes_of_step_ < kStepBytes && of_step_.size() < kStepTensors) {
    const WeightEntry& entry = *entries_[next_entry_];
    if (!stream_ && !entry.problem) stream_ = weights_->Stream(entry);
    if (entry.problem || stream_->is_done()) {
      FinishEntry(entry.problem);
    } else if (std::optional<Problem> problem = ReadBlock(entry)) {
      if (IsPending(*problem)) return *problem;
      FinishEntry(std::move(problem));
    }
  }
  bytes_of_step_ = 0;
  return std::exchange(of_step_, {});
}

std::optional<Problem> WeightsScan::ReadBlock(const WeightEntry& entry) {
  ASSIGN_OR_RETURN(const SharedBytes block, stream_->Next(kBlockBytes));
  bytes_of_entry_ += block.bytes.size();
  bytes_of_step_ += block.bytes.empty() ? kBlockBytes : block.bytes.size();
  if (InfoOf(entry.dtype).bytes > 0) tally_.Add(entry.dtype, block.bytes);
  integers_.AddElements(entry.dtype, block.bytes);
  return std::nullopt;
}

void WeightsScan::FinishEntry(std::optional<Problem> unreadable) {
  const TensorLabel& label = labels_[next_entry_];
  const WeightEntry& entry = *entries_[next_entry_++];
  TensorFinding& tensor = of_step_.emplace_back(TensorFinding{
      ToUtf8(entry.key), entry.dtype_name(), entry.shape, entry.elements, entry.bytes});
  tensor.path = label.path;
  tensor.item = label.item;
  tensor.role = label.role;
  tensor.has_checksum = weights_->HasChecksum(entry);
  if (unreadable) {
    tensor.status = ScanVerdict::kUnreadable;
    tensor.problem = std::move(unreadable);
  } else {
    tensor.problem = stream_->damage();
    tensor.status = tensor.problem ? ScanVerdict::kBadChecksum : VerdictOf(entry, label, tally_);
    tensor.nan = tally_.nan;
    tensor.pos_inf = tally_.pos_inf;
    tensor.neg_inf = tally_.neg_inf;
    tensor.zeros = tally_.zeros;
    if (tally_.finite > 0 && InfoOf(entry.dtype).is_real()) {
      tensor.min = tally_.min;
      tensor.max = tally_.max;
      tensor.mean = tally_.Mean();
      tensor.norm = tally_.Norm();
      tensor.digits = integers_.Digits();
    }
  }
  bytes_before_entry_ += entry.problem ? 0 : entry.bytes;
  bytes_of_entry_ = 0;
  stream_.reset();
  tally_ = {};
  integers_ = {};
}

}  // namespace loupe
