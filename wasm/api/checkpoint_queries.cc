// What a checkpoint holds.
#include "api/open_checkpoint.h"
#include "api/query.h"
#include "checkpoint/piece_reader.h"

namespace loupe {
namespace {

struct CheckpointSummary {
  uint32_t tensors = 0;     // The object graph's own entry is one of them.
  uint64_t bytes = 0;       // Of the tensors, as stored.
  uint64_t elements = 0;    // Of the tensors that hold numbers.
  uint32_t unreadable = 0;  // Tensors whose bytes are missing or wrongly described.
  uint32_t matrices = 0;    // Of floats, and at least 2 by 2: what could be embeddings.
  uint32_t shards = 0;
  std::optional<uint32_t> objects;  // None without an object graph.
  SeriesPlace place;
  LOUPE_FIELDS(CheckpointSummary, tensors, bytes, elements, unreadable, matrices, shards, objects,
               place)
};

Result<CheckpointSummary> Summary(const Scope& scope, const Nothing& /*arguments*/) {
  const Result<const Checkpoint*> opened = CheckpointOf(scope);
  if (!opened) return opened.problem();
  const Checkpoint& checkpoint = **opened;
  CheckpointSummary summary{.shards = checkpoint.bundle.shard_count, .place = checkpoint.place};
  for (const BundleEntry& entry : checkpoint.bundle.entries) {
    ++summary.tensors;
    summary.bytes += entry.bytes;
    if (InfoOf(entry.dtype).bytes > 0) summary.elements += entry.elements;
    if (entry.problem) ++summary.unreadable;
    const bool is_matrix = entry.shape.size() == 2 && entry.shape[0] > 1 && entry.shape[1] > 1;
    if (is_matrix && InfoOf(entry.dtype).kind == DTypeKind::kFloat) ++summary.matrices;
  }
  if (!checkpoint.nodes.empty()) summary.objects = checkpoint.nodes.size();
  return summary;
}

struct ListedTensor {
  std::string key;
  std::string dtype;
  Shape shape;
  uint64_t bytes = 0;
  LOUPE_FIELDS(ListedTensor, key, dtype, shape, bytes)
};

struct TensorListRequest {
  uint32_t from = 0;
  LOUPE_FIELDS(TensorListRequest, from)
};

// The next few thousand, in order of key. None are left when the reply is empty.
Result<std::vector<ListedTensor>> Tensors(const Scope& scope, const TensorListRequest& request) {
  constexpr size_t kPage = 4096;
  const Result<const Checkpoint*> checkpoint = CheckpointOf(scope);
  if (!checkpoint) return checkpoint.problem();
  const std::vector<BundleEntry>& entries = (*checkpoint)->bundle.entries;
  std::vector<ListedTensor> page;
  for (size_t i = request.from; i < entries.size() && page.size() < kPage; ++i) {
    page.push_back({entries[i].key, NameOf(entries[i].dtype), entries[i].shape, entries[i].bytes});
  }
  return page;
}

struct TensorKey {
  std::string key;
  LOUPE_FIELDS(TensorKey, key)
};

struct CheckUnderWay {
  const BundleEntry* entry;
  TensorCheck check;
};

// Verifies a little more of one tensor, and replies with the share that is done. Damage is the
// query's problem, and one of the unit's notices from then on.
Result<double> CheckTensor(const Scope& scope, const TensorKey& tensor) {
  const Result<const Checkpoint*> checkpoint = CheckpointOf(scope);
  if (!checkpoint) return checkpoint.problem();
  const Result<const BundleEntry*> entry = EntryOf(**checkpoint, tensor.key);
  if (!entry) return entry.problem();
  if ((*entry)->problem) return *(*entry)->problem;
  std::optional<CheckUnderWay>& kept = scope.unit().Kept<CheckUnderWay>();
  if (!kept || kept->entry != *entry) kept = {*entry, {(*checkpoint)->bundle, **entry}};
  const Result<bool> is_done = kept->check.Advance(kStreamBlockBytes);
  if (!is_done && !IsPending(is_done.problem())) ReportDamage(scope.unit(), is_done.problem());
  if (!is_done) return is_done.problem();
  if (*is_done) return 1.0;
  return static_cast<double>(kept->check.checked_bytes()) / static_cast<double>((*entry)->bytes);
}

const QueryGroup kQueries([](QueryTable& table) {
  table.Add("checkpoint.summary", Summary);
  table.Add("checkpoint.tensors", Tensors);
  table.Add("checkpoint.check_tensor", CheckTensor);
});

}  // namespace
}  // namespace loupe
