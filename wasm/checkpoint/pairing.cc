#include "checkpoint/pairing.h"

#include <map>
#include <utility>

#include "base/text.h"
#include "checkpoint/renames.h"

namespace loupe {
namespace {

PairMethod MethodFor(const TensorOutline& before, const TensorOutline& after) {
  if (before.shape != after.shape) return PairMethod::kNone;
  const auto old_type = static_cast<DType>(before.dtype_number);
  const auto new_type = static_cast<DType>(after.dtype_number);
  if (InfoOf(old_type).bytes > 0 && InfoOf(new_type).bytes > 0) return PairMethod::kNumbers;
  if (old_type != new_type) return PairMethod::kNone;
  return old_type == DType::kString ? PairMethod::kStrings : PairMethod::kChecksums;
}

// The tensors of one dtype and shape that only one side has.
struct Leftovers {
  std::vector<const TensorOutline*> removed;
  std::vector<const TensorOutline*> added;
};

std::vector<RenameSide> SidesOf(const std::vector<const TensorOutline*>& tensors) {
  std::vector<RenameSide> sides;
  sides.reserve(tensors.size());
  for (const TensorOutline* tensor : tensors) {
    sides.push_back({tensor->key, tensor->checksum, tensor->elements});
  }
  return sides;
}

}  // namespace

bool IsPlain(const Bundle& bundle, const BundleEntry& entry) {
  return !entry.problem && !entry.is_sliced && !bundle.is_big_endian && entry.elements > 0 &&
         InfoOf(entry.dtype).bytes > 0;
}

std::vector<TensorOutline> OutlinesOf(const Bundle& bundle) {
  std::vector<TensorOutline> outlines;
  outlines.reserve(bundle.entries.size());
  for (const BundleEntry& entry : bundle.entries) {
    uint32_t checksum = 0;
    for (const StoredPiece& piece : entry.pieces) checksum = checksum * 31 + piece.checksum;
    outlines.push_back({ToUtf8(entry.key), NameOf(entry.dtype), static_cast<int32_t>(entry.dtype),
                        entry.shape, entry.elements, entry.bytes, checksum,
                        IsPlain(bundle, entry)});
  }
  return outlines;
}

std::vector<TensorPairing> PairTensors(const std::vector<TensorOutline>& before,
                                       const std::vector<TensorOutline>& after) {
  std::vector<TensorPairing> pairs;
  const auto add = [&pairs](const TensorOutline* old, const TensorOutline* now) {
    TensorPairing& pair = pairs.emplace_back();
    if (old != nullptr) pair.before = *old;
    if (now != nullptr) pair.after = *now;
    if (old != nullptr && now != nullptr) pair.method = MethodFor(*old, *now);
  };
  std::map<std::string, Leftovers> by_form;
  const auto leftovers_like = [&by_form](const TensorOutline& tensor) -> Leftovers& {
    return by_form[tensor.dtype + FormatShape(tensor.shape)];
  };

  std::map<Bytes, const TensorOutline*> unpaired;
  for (const TensorOutline& tensor : before) unpaired[tensor.key] = &tensor;
  for (const TensorOutline& tensor : after) {
    if (const auto old = unpaired.extract(tensor.key)) {
      add(old.mapped(), &tensor);
    } else {
      leftovers_like(tensor).added.push_back(&tensor);
    }
  }
  for (const auto& [key, tensor] : unpaired) leftovers_like(*tensor).removed.push_back(tensor);

  for (auto& [form, left] : by_form) {
    for (const auto& [from, to] : GuessRenames(SidesOf(left.removed), SidesOf(left.added))) {
      add(std::exchange(left.removed[from], nullptr), std::exchange(left.added[to], nullptr));
    }
    for (const TensorOutline* tensor : left.removed) {
      if (tensor != nullptr) add(tensor, nullptr);
    }
    for (const TensorOutline* tensor : left.added) {
      if (tensor != nullptr) add(nullptr, tensor);
    }
  }
  return pairs;
}

}  // namespace loupe
