// Comparing two checkpoints, which different engines may own. The owner of the earlier one gives
// metadata and blocks of elements, and the owner of the later one sets them against its own.
#include "features/checkpoints/difference.h"
#include "features/checkpoints/lookup.h"
#include "features/checkpoints/pairing.h"
#include "io/crc32c.h"
#include "model/weights/weights.h"
#include "workspace/scope.h"

namespace loupe {
namespace {

constexpr size_t kPairsAStep = 1000;

Result<Uint8Array> OwnTensors(const Scope& scope, const Nothing& /*arguments*/) {
  ASSIGN_OR_RETURN(const CheckpointTree* tree, TreeOf(scope));
  return Uint8Array{PackMetadata(ListTensorMetadata(*tree))};
}

struct PairingRequest {
  Uint8Array before;               // From "compare.tensors".
  std::optional<TensorRole> role;  // Leaves the other tensors out.
  LOUPE_FIELDS(PairingRequest, before, role)
};

// As TensorPair.
struct TensorPairing {
  std::optional<TensorMetadata> before;
  std::optional<TensorMetadata> after;
  PairMethod method = PairMethod::kNone;
  std::optional<PrefixChange> prefix;
  LOUPE_FIELDS(TensorPairing, before, after, method, prefix)
};

struct SomePairs {
  std::vector<TensorPairing> pairs;
  uint64_t bytes = 0;  // How many it takes to scan and to compare those of all steps.
  LOUPE_FIELDS(SomePairs, pairs, bytes)
};

// Each step gives the next pairs.
class PairingJob final : public Job<SomePairs> {
 public:
  PairingJob(std::vector<TensorMetadata> before, std::vector<TensorMetadata> after,
             std::optional<TensorRole> role)
      : before_(std::move(before)), after_(std::move(after)), pairs_(PairTensors(before_, after_)) {
    std::erase_if(pairs_, [role](const TensorPair& pair) {
      return role && (pair.after != nullptr ? pair.after : pair.before)->role != role;
    });
    for (const TensorPair& pair : pairs_) {
      if (pair.method == PairMethod::kNone) continue;
      for (const TensorMetadata* side : {pair.before, pair.after})
        bytes_ += side->needs_scan ? 2 * side->bytes : side->bytes;
    }
  }

  Result<JobStep<SomePairs>> Step() override {
    SomePairs some{.bytes = bytes_};
    for (; next_ < pairs_.size() && some.pairs.size() < kPairsAStep; ++next_) {
      const auto& [before, after, method, prefix] = pairs_[next_];
      TensorPairing& pair = some.pairs.emplace_back(TensorPairing{{}, {}, method, prefix});
      if (before != nullptr) pair.before = *before;
      if (after != nullptr) pair.after = *after;
    }
    return JobStep<SomePairs>{std::move(some), 0, next_ == pairs_.size()};
  }

  bool survives_reading() const override { return true; }
  uint64_t held_bytes() const override { return uint64_t{500} * pairs_.size(); }

 private:
  std::vector<TensorMetadata> before_;
  std::vector<TensorMetadata> after_;
  std::vector<TensorPair> pairs_;
  uint64_t bytes_ = 0;
  size_t next_ = 0;
};

NewJob<SomePairs> BeginPairing(const Scope& scope, const PairingRequest& request) {
  ASSIGN_OR_RETURN(const CheckpointTree* tree, TreeOf(scope));
  auto before = UnpackMetadata(request.before.bytes);
  if (!before) return BadRequest("This is no list of tensors.");
  return {
      std::make_unique<PairingJob>(*std::move(before), ListTensorMetadata(*tree), request.role)};
}

struct ElementSpan {
  std::string key;
  uint64_t first = 0;
  uint32_t count = 0;
  LOUPE_FIELDS(ElementSpan, key, first, count)
};

// A tensor's spans must be asked for in order, so that its checksum can be followed.
struct SpanBatch {
  std::vector<ElementSpan> spans;
  uint32_t checksum = 0;  // From the previous batch, if the first span continues a tensor.
  LOUPE_FIELDS(SpanBatch, spans, checksum)
};

struct SpanBlock {
  int32_t dtype_number = 0;
  Uint8Array elements;  // A string is given as a hash, of dtype uint64.
  std::optional<Problem> problem;
  LOUPE_FIELDS(SpanBlock, dtype_number, elements, problem)
};

struct SpanBlocks {
  std::vector<SpanBlock> blocks;
  uint32_t checksum = 0;
  LOUPE_FIELDS(SpanBlocks, blocks, checksum)
};

struct ReadSpan {
  const WeightEntry* entry;
  DType dtype;
  SharedBytes elements;
  std::optional<Problem> problem;
};

SharedBytes HashesOf(const Tensor& strings) {
  std::string hashes;
  for (uint64_t i = 0; i < strings.size(); ++i) {
    uint64_t hash = 0xCBF29CE484222325;  // FNV-1a
    for (const unsigned char byte : strings.Element(i)) hash = (hash ^ byte) * 0x100000001B3;
    AppendRaw(hashes, hash);
  }
  return SharedBytes::Own(std::move(hashes));
}

ReadSpan Read(const Weights& weights, const WeightEntry& entry, const ElementSpan& span) {
  const Result<Tensor> tensor = weights.ReadElements(entry, span.first, span.count);
  if (!tensor) return {&entry, entry.dtype, {}, tensor.problem()};
  if (entry.dtype == DType::kString) return {&entry, DType::kUint64, HashesOf(*tensor)};
  return {&entry, entry.dtype, ElementBytesOf(*tensor)};
}

// Brings `checksum` up to the end of the batch.
Result<std::vector<ReadSpan>> ReadSpans(const Scope& scope, const std::vector<ElementSpan>& spans,
                                        uint32_t& checksum) {
  ASSIGN_OR_RETURN(const Weights* weights, scope.weights());
  std::vector<ReadSpan> all;
  bool is_pending = false;
  for (const ElementSpan& span : spans) {
    ASSIGN_OR_RETURN(const WeightEntry* entry, EntryOf(*weights, span.key));
    const ReadSpan& read = all.emplace_back(Read(*weights, *entry, span));
    is_pending |= read.problem && IsPending(*read.problem);
  }
  if (is_pending) return Pending();

  for (size_t i = 0; i < all.size(); ++i) {
    auto& [entry, dtype, elements, problem] = all[i];
    if (!problem && entry->has_crc32c) {
      checksum = Crc32c(elements.bytes, spans[i].first == 0 ? 0 : checksum);
      const bool is_last = spans[i].first + spans[i].count >= entry->elements;
      if (is_last) problem = weights->CheckCrc32c(*entry, checksum);
    }
    if (problem && entry->has_values()) ReportDamage(scope.unit(), *weights, *problem);
  }
  return all;
}

Result<SpanBlocks> Blocks(const Scope& scope, const SpanBatch& batch) {
  SpanBlocks reply{.checksum = batch.checksum};
  ASSIGN_OR_RETURN(const std::vector<ReadSpan> all, ReadSpans(scope, batch.spans, reply.checksum));
  for (const ReadSpan& read : all) {
    reply.blocks.push_back(
        {static_cast<int32_t>(read.dtype), {std::string(read.elements.bytes)}, read.problem});
  }
  return reply;
}

struct DifferenceRequest {
  SpanBatch batch;
  std::vector<SpanBlock> before;  // For each span.
  ValueDifference so_far;         // If the first span continues a tensor.
  LOUPE_FIELDS(DifferenceRequest, batch, before, so_far)
};

struct SpanDifference {
  ValueDifference so_far;
  double relative = 0;
  std::optional<Problem> problem;
  LOUPE_FIELDS(SpanDifference, so_far, relative, problem)
};

struct SpanDifferences {
  std::vector<SpanDifference> spans;
  uint32_t checksum = 0;
  LOUPE_FIELDS(SpanDifferences, spans, checksum)
};

Result<SpanDifferences> Differences(const Scope& scope, const DifferenceRequest& request) {
  const std::vector<ElementSpan>& spans = request.batch.spans;
  SpanDifferences reply{.checksum = request.batch.checksum};
  ASSIGN_OR_RETURN(const std::vector<ReadSpan> all, ReadSpans(scope, spans, reply.checksum));
  for (size_t i = 0; i < spans.size(); ++i) {
    const SpanBlock& old = request.before.at(i);
    const ReadSpan& now = all[i];
    SpanDifference& found = reply.spans.emplace_back();
    found.problem = old.problem ? old.problem : now.problem;
    if (found.problem) continue;
    const TypedBytes before{static_cast<DType>(old.dtype_number), old.elements.bytes};
    const TypedBytes after{now.dtype, now.elements.bytes};
    for (const auto& [dtype, elements] : {before, after}) {
      const uint64_t width = InfoOf(dtype).bytes;
      if (width == 0 || elements.size() != width * spans[i].count) {
        return BadRequest("A checkpoint changed while it was compared. Compare again.");
      }
    }
    if (spans[i].first > 0) found.so_far = request.so_far;
    found.so_far.Add(before, after);
    found.relative = found.so_far.Relative();
  }
  return reply;
}

const QueryGroup kCompareQueries([](QueryTable& table) {
  table.Add("compare.tensors", OwnTensors, kForPages);
  table.AddJob("compare.pairs", BeginPairing, kForPages);
  table.Add("compare.blocks", Blocks, {.is_for_pages = true, .handed_on = "blocks"});
  table.Add("compare.differences", Differences, kForPages);
});

}  // namespace
}  // namespace loupe
