#include "features/checkpoints/pairing.h"

#include <map>
#include <utility>

#include "base/text.h"
#include "io/wire.h"

namespace loupe {
namespace {

PairMethod MethodFor(const TensorMetadata& before, const TensorMetadata& after) {
  if (before.shape != after.shape) return PairMethod::kNone;
  const auto old_type = static_cast<DType>(before.dtype_number);
  const auto new_type = static_cast<DType>(after.dtype_number);
  if (InfoOf(old_type).bytes > 0 && InfoOf(new_type).bytes > 0) return PairMethod::kNumbers;
  if (before.dtype != after.dtype) return PairMethod::kNone;
  if (old_type == DType::kString) return PairMethod::kStrings;
  // Otherwise the attempt to read them says why they cannot be compared.
  return before.fingerprint && after.fingerprint ? PairMethod::kFingerprints : PairMethod::kNumbers;
}

// Tensors that only one side has.
struct Leftovers {
  std::vector<const TensorMetadata*> removed;
  std::vector<const TensorMetadata*> added;
};

std::vector<RenameSide> SidesOf(const std::vector<const TensorMetadata*>& tensors) {
  std::vector<RenameSide> sides;
  sides.reserve(tensors.size());
  for (const TensorMetadata* tensor : tensors) {
    sides.push_back({tensor->path, tensor->fingerprint, tensor->elements,
                     tensor->role == TensorRole::kOptimizerState, &tensor->shape});
  }
  return sides;
}

}  // namespace

std::vector<TensorMetadata> ListTensorMetadata(const CheckpointTree& tree) {
  const Weights& weights = tree.weights();
  std::vector<TensorMetadata> metadata;
  metadata.reserve(weights.entries.size());
  for (const WeightEntry& entry : weights.entries) {
    const bool needs_scan = entry.problem || (weights.HasChecksum(entry) && !entry.has_crc32c);
    const TensorLabel& label = tree.LabelOf(entry);
    metadata.push_back({ToUtf8(entry.key), label.path, entry.dtype_name(),
                        static_cast<int32_t>(entry.dtype), entry.shape, entry.elements, entry.bytes,
                        label.role, entry.fingerprint, needs_scan});
    // An impossible shape may hold more than JSON can bring back. Its entry's problem spells it
    // out.
    for (int64_t& extent : metadata.back().shape) {
      if (static_cast<uint64_t>(extent) > kMaxExactInteger) extent = -1;
    }
  }
  return metadata;
}

std::string PackMetadata(const std::vector<TensorMetadata>& tensors) {
  std::string packed;
  AppendRaw<uint64_t>(packed, tensors.size());
  for (const TensorMetadata& tensor : tensors) {
    const Bytes shape(reinterpret_cast<const char*>(tensor.shape.data()),
                      tensor.shape.size() * sizeof(int64_t));
    for (const Bytes text : {Bytes(tensor.key), Bytes(tensor.path), Bytes(tensor.dtype), shape}) {
      AppendRaw<uint32_t>(packed, text.size());
      packed += text;
    }
    AppendRaw(packed, tensor.dtype_number);
    AppendRaw(packed, tensor.elements);
    AppendRaw(packed, tensor.bytes);
    AppendRaw(packed, tensor.fingerprint.value_or(0));
    packed += {static_cast<char>(tensor.fingerprint.has_value()), static_cast<char>(tensor.role),
               static_cast<char>(tensor.needs_scan)};
  }
  return packed;
}

std::optional<std::vector<TensorMetadata>> UnpackMetadata(Bytes packed) {
  constexpr size_t kLeastBytesEach = 43;
  WireReader in(packed);
  const auto count = in.Fixed<uint64_t>();
  if (count > packed.size() / kLeastBytesEach) return std::nullopt;
  std::vector<TensorMetadata> tensors(count);
  for (TensorMetadata& tensor : tensors) {
    for (std::string* text : {&tensor.key, &tensor.path, &tensor.dtype})
      *text = in.Take(in.Fixed<uint32_t>());
    for (WireReader shape(in.Take(in.Fixed<uint32_t>())); shape.more();)
      tensor.shape.push_back(shape.Fixed<int64_t>());
    tensor.dtype_number = in.Fixed<int32_t>();
    tensor.elements = in.Fixed<uint64_t>();
    tensor.bytes = in.Fixed<uint64_t>();
    tensor.fingerprint = in.Fixed<uint32_t>();
    if (in.Fixed<uint8_t>() == 0) tensor.fingerprint.reset();
    tensor.role = static_cast<TensorRole>(in.Fixed<uint8_t>());
    if (tensor.role > TensorRole::kBookkeeping) in.Fail();
    tensor.needs_scan = in.Fixed<uint8_t>() != 0;
  }
  if (!in.ok() || in.more()) return std::nullopt;
  return tensors;
}

std::vector<TensorPair> PairTensors(const std::vector<TensorMetadata>& before,
                                    const std::vector<TensorMetadata>& after) {
  std::vector<TensorPair> pairs;
  const auto add = [&pairs](const TensorMetadata* old, const TensorMetadata* now) {
    TensorPair& pair = pairs.emplace_back(TensorPair{old, now});
    if (old != nullptr && now != nullptr) pair.method = MethodFor(*old, *now);
  };
  std::map<Bytes, const TensorMetadata*> unpaired;
  std::map<Bytes, const TensorMetadata*> added;
  for (const TensorMetadata& tensor : before) unpaired[tensor.path] = &tensor;
  for (const TensorMetadata& tensor : after) {
    if (const auto old = unpaired.extract(tensor.path)) {
      add(old.mapped(), &tensor);
    } else {
      added[tensor.path] = &tensor;
    }
  }
  Leftovers all;
  for (const auto& [path, tensor] : unpaired) all.removed.push_back(tensor);
  for (const auto& [path, tensor] : added) all.added.push_back(tensor);
  for (const auto& [rename, prefix] : FindPrefixRenames(SidesOf(all.removed), SidesOf(all.added))) {
    add(std::exchange(all.removed[rename.from], nullptr),
        std::exchange(all.added[rename.to], nullptr));
    pairs.back().prefix = prefix;
  }

  std::map<std::string, Leftovers> by_form;
  for (const auto side : {&Leftovers::removed, &Leftovers::added}) {
    for (const TensorMetadata* tensor : all.*side) {
      if (tensor != nullptr)
        (by_form[tensor->dtype + FormatShape(tensor->shape)].*side).push_back(tensor);
    }
  }
  for (auto& [form, left] : by_form) {
    for (const auto& [from, to] : GuessRenames(SidesOf(left.removed), SidesOf(left.added))) {
      add(std::exchange(left.removed[from], nullptr), std::exchange(left.added[to], nullptr));
    }
    for (const TensorMetadata* tensor : left.removed) {
      if (tensor != nullptr) add(tensor, nullptr);
    }
    for (const TensorMetadata* tensor : left.added) {
      if (tensor != nullptr) add(nullptr, tensor);
    }
  }
  return pairs;
}

}  // namespace loupe
