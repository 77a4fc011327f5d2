#include "model/weights/weights.h"

#include <algorithm>

#include "base/limits.h"
#include "base/text.h"

namespace loupe {
namespace {

class EntrySource final : public TensorSource {
 public:
  EntrySource(const Weights& weights, const WeightEntry& entry)
      : weights_(weights), entry_(entry) {}

  DType dtype() const override { return entry_.dtype; }
  const Shape& shape() const override { return entry_.shape; }

  uint64_t bytes_per_element() const override {
    if (dtype() != DType::kString) return info().bytes;
    return sizeof(std::string) + entry_.bytes / std::max<uint64_t>(entry_.elements, 1);
  }

  Result<Tensor> Read(uint64_t first, uint64_t count) const override {
    return weights_.ReadElements(entry_, first, count);
  }

  Result<uint64_t> LongestString() const override { return weights_.LongestString(entry_); }

 private:
  const Weights& weights_;
  const WeightEntry& entry_;
};

// Has nothing to give of a dtype without a fixed width.
class ElementStream final : public TensorStream {
 public:
  ElementStream(const Weights& weights, const WeightEntry& entry)
      : weights_(weights), entry_(entry), width_(InfoOf(entry.dtype).bytes) {}

  bool is_done() const override { return width_ == 0 || next_ == entry_.elements; }

  Result<SharedBytes> Next(size_t most) override {
    ASSIGN_OR_RETURN(const Tensor block, weights_.ReadElements(entry_, next_, most / width_));
    next_ += block.size();
    return ElementBytesOf(block);
  }

 private:
  const Weights& weights_;
  const WeightEntry& entry_;
  size_t width_;
  uint64_t next_ = 0;
};

}  // namespace

std::optional<uint64_t> ElementsIn(const Shape& shape) {
  uint64_t elements = 1;
  for (const int64_t extent : shape) {
    if (static_cast<uint64_t>(extent) > kMaxExactInteger ||
        __builtin_mul_overflow(elements, static_cast<uint64_t>(extent), &elements) ||
        elements > kMaxExactInteger) {
      return std::nullopt;
    }
  }
  return elements;
}

const WeightEntry* Weights::Find(Bytes key) const {
  const auto found = std::partition_point(entries.begin(), entries.end(),
                                          [key](const WeightEntry& e) { return e.key < key; });
  return found != entries.end() && found->get().key == key ? &found->get() : nullptr;
}

Result<Tensor> Weights::ReadElements(const WeightEntry& entry, uint64_t first,
                                     uint64_t count) const {
  if (auto problem = WhyNoValues(entry)) return *problem;
  first = std::min(first, entry.elements);
  count = std::min(count, entry.elements - first);
  const size_t width = InfoOf(entry.dtype).bytes;
  constexpr size_t kStringOverheadBytes = 32;
  if (count > kMaxReadBytes / (width > 0 ? width : kStringOverheadBytes)) return TooLarge(entry);
  return ReadRange(entry, first, count);
}

Result<std::shared_ptr<const TensorSource>> Weights::Open(const WeightEntry& entry) const {
  if (auto problem = WhyNoValues(entry)) return *problem;
  return {std::make_shared<EntrySource>(*this, entry)};
}

std::unique_ptr<TensorStream> Weights::Stream(const WeightEntry& entry) const {
  return std::make_unique<ElementStream>(*this, entry);
}

Problem Weights::TooLarge(const WeightEntry& entry) const {
  return {"too_large", path, 0,
          "over 1 GiB of tensor " + Quoted(entry.key) + " cannot be held at once."};
}

std::optional<Problem> Weights::WhyNoValues(const WeightEntry& entry) const {
  if (entry.problem || entry.has_values()) return entry.problem;
  return Problem{"no_values", path, 0,
                 "tensor " + Quoted(entry.key) + " is of type " + entry.dtype_name() +
                     ", which has no plain values."};
}

TensorCheck::TensorCheck(const Weights& weights, const WeightEntry& entry)
    : entry_(&entry),
      stream_(weights.HasChecksum(entry) && !entry.problem ? weights.Stream(entry) : nullptr) {}

Result<bool> TensorCheck::Advance(uint64_t budget) {
  if (entry_->problem) return *entry_->problem;
  for (uint64_t spent = 0; stream_;) {
    if (auto damage = stream_->damage()) return *damage;
    if (stream_->is_done() || stream_->has_verdict()) break;
    if (spent >= budget) return false;
    ASSIGN_OR_RETURN(const SharedBytes block, stream_->Next(kStreamBlockBytes));
    checked_bytes_ += block.bytes.size();
    spent += block.bytes.empty() ? kStreamBlockBytes : block.bytes.size();
  }
  return true;
}

}  // namespace loupe
