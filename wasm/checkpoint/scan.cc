#include "checkpoint/scan.h"

#include <algorithm>
#include <utility>

#include "base/text.h"

namespace loupe {
namespace {

// Small enough to be still in the processor's cache when the figures follow the checksum.
constexpr size_t kBlockBytes = 128 << 10;
constexpr uint64_t kStepBytes = 32 << 20;
constexpr size_t kStepTensors = 2000;

std::pair<uint32_t, uint64_t> PlaceOf(const BundleEntry* entry) {
  if (entry->pieces.empty()) return {};
  return {entry->pieces[0].shard, entry->pieces[0].offset};
}

std::string Swapped(DType dtype, Bytes elements) {
  const DTypeInfo& info = InfoOf(dtype);
  const size_t width = info.is_real() ? info.bytes : info.bytes / 2;
  std::string swapped(elements);
  for (auto at = swapped.begin(); at != swapped.end(); at += width) std::reverse(at, at + width);
  return swapped;
}

ScanVerdict VerdictOf(const ValueTally& tally) {
  if (tally.nan > 0) return ScanVerdict::kNan;
  if (tally.pos_inf + tally.neg_inf > 0) return ScanVerdict::kInf;
  const bool is_zero = tally.finite > 0 && tally.zeros == tally.finite;
  return is_zero ? ScanVerdict::kAllZero : ScanVerdict::kHealthy;
}

}  // namespace

BundleScan::BundleScan(const Bundle& bundle, std::vector<const BundleEntry*> entries)
    : bundle_(&bundle), entries_(std::move(entries)) {
  std::sort(entries_.begin(), entries_.end(), [](const BundleEntry* a, const BundleEntry* b) {
    return std::pair(PlaceOf(a), a) < std::pair(PlaceOf(b), b);
  });
  for (const BundleEntry* entry : entries_) bytes_ += entry->problem ? 0 : entry->bytes;
}

Result<std::vector<TensorFinding>> BundleScan::Step() {
  while (!is_done() && bytes_done() - bytes_before_step_ < kStepBytes &&
         of_step_.size() < kStepTensors) {
    const BundleEntry& entry = *entries_[next_entry_];
    if (entry.problem || next_piece_ == entry.pieces.size()) {
      FinishEntry(entry.problem);
    } else if (std::optional<Problem> problem = ReadBlock(entry)) {
      if (IsPending(*problem)) return *problem;
      FinishEntry(std::move(problem));
    }
  }
  bytes_before_step_ = bytes_done();
  return std::exchange(of_step_, {});
}

std::optional<Problem> BundleScan::ReadBlock(const BundleEntry& entry) {
  if (!reader_) reader_.emplace(*bundle_, entry, entry.pieces[next_piece_]);
  const Result<SharedBytes> block = reader_->Next(kBlockBytes);
  if (!block) return block.problem();
  bytes_of_entry_ += block->bytes.size();
  if (InfoOf(entry.dtype).bytes > 0) {
    tally_.Add(entry.dtype,
               bundle_->is_big_endian ? Bytes(Swapped(entry.dtype, block->bytes)) : block->bytes);
  }
  if (reader_->done()) {
    if (!damage_) damage_ = reader_->Verdict();
    reader_.reset();
    ++next_piece_;
  }
  return std::nullopt;
}

void BundleScan::FinishEntry(std::optional<Problem> unreadable) {
  const BundleEntry& entry = *entries_[next_entry_++];
  TensorFinding& tensor = of_step_.emplace_back(TensorFinding{
      ToUtf8(entry.key), NameOf(entry.dtype), entry.shape, entry.elements, entry.bytes});
  if (unreadable) {
    tensor.status = ScanVerdict::kUnreadable;
    tensor.problem = std::move(unreadable);
  } else {
    tensor.status = damage_ ? ScanVerdict::kBadChecksum : VerdictOf(tally_);
    tensor.problem = damage_;
    tensor.nan = tally_.nan;
    tensor.pos_inf = tally_.pos_inf;
    tensor.neg_inf = tally_.neg_inf;
    tensor.zeros = tally_.zeros;
    if (tally_.finite > 0 && InfoOf(entry.dtype).is_real()) {
      tensor.min = tally_.min;
      tensor.max = tally_.max;
      tensor.mean = tally_.Mean();
    }
  }
  bytes_before_entry_ += entry.problem ? 0 : entry.bytes;
  bytes_of_entry_ = 0;
  next_piece_ = 0;
  reader_.reset();
  damage_.reset();
  tally_ = {};
}

}  // namespace loupe
