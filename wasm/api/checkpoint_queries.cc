// What a checkpoint holds.
#include "api/open_checkpoint.h"
#include "api/query.h"

namespace loupe {
namespace {

struct CheckpointSummary {
  uint32_t tensors = 0;     // The object graph's own entry is one of them.
  uint64_t bytes = 0;       // Of the tensors, as stored.
  uint64_t parameters = 0;  // The elements of the tensors that hold numbers.
  uint32_t unreadable = 0;  // Tensors whose bytes are missing or wrongly described.
  uint32_t shards = 0;
  std::optional<uint32_t> objects;  // None without an object graph.
  SeriesPlace place;
  LOUPE_FIELDS(CheckpointSummary, tensors, bytes, parameters, unreadable, shards, objects, place)
};

Result<CheckpointSummary> Summary(const Scope& scope, const Nothing& /*arguments*/) {
  const Result<const Checkpoint*> opened = CheckpointOf(scope);
  if (!opened) return opened.problem();
  const Checkpoint& checkpoint = **opened;
  CheckpointSummary summary{.shards = checkpoint.bundle.shard_count, .place = checkpoint.place};
  for (const BundleEntry& entry : checkpoint.bundle.entries) {
    ++summary.tensors;
    summary.bytes += entry.bytes;
    if (InfoOf(entry.dtype).bytes > 0) summary.parameters += entry.elements;
    if (entry.problem) ++summary.unreadable;
  }
  if (!checkpoint.nodes.empty()) summary.objects = checkpoint.nodes.size();
  return summary;
}

const QueryGroup kQueries([](QueryTable& table) { table.Add("checkpoint.summary", Summary); });

}  // namespace
}  // namespace loupe
