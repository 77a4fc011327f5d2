// What a checkpoint holds.
#include "features/checkpoints/bundle_copy.h"
#include "features/checkpoints/lookup.h"
#include "features/checkpoints/series.h"
#include "model/weights/weights.h"
#include "workspace/scope.h"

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
  bool has_checksums = false;
  bool can_be_extracted = false;  // As a new checkpoint of its own format.
  SeriesPlace place;
  SeriesName series;
  uint32_t rank = 0;                          // As RankInFolder() gives it.
  std::optional<std::string> model;           // As ModelSignatureOf() gives it.
  std::optional<std::string> why_incomplete;  // As in Weights.
  TrainingProgress progress;                  // As it is stored.
  bool looks_like_data = false;
  LOUPE_FIELDS(CheckpointSummary, tensors, bytes, elements, unreadable, matrices, shards, objects,
               has_checksums, can_be_extracted, place, series, rank, model, why_incomplete,
               progress, looks_like_data)
};

Result<CheckpointSummary> Summary(const Scope& scope, const Nothing& /*arguments*/) {
  ASSIGN_OR_RETURN(const Weights* weights, scope.weights());
  ASSIGN_OR_RETURN(const TrainingProgress progress, StoredProgressOf(*weights));
  // A trainer's folder goes by its model's file, as one does in which nothing else was saved.
  const UnitPlan& plan = scope.unit().plan();
  const std::string& name = plan.parts.empty() ? plan.name : plan.parts[0].name;
  CheckpointSummary summary{.shards = weights->shard_count,
                            .has_checksums = weights->has_checksums,
                            .can_be_extracted = CanCopyAsBundle(*weights),
                            .place = weights->place,
                            .series = SeriesNameOf(name),
                            .rank = RankInFolder(weights->place),
                            .model = ModelSignatureOf(*weights),
                            .why_incomplete = weights->why_incomplete,
                            .progress = progress,
                            .looks_like_data = weights->looks_like_data};
  for (const WeightEntry& entry : weights->entries) {
    ++summary.tensors;
    const bool is_stored = entry.tied_to.empty();
    if (is_stored) summary.bytes += entry.bytes;
    if (is_stored && InfoOf(entry.dtype).bytes > 0) summary.elements += entry.elements;
    if (entry.problem) ++summary.unreadable;
    const bool is_matrix = entry.shape.size() == 2 && entry.shape[0] > 1 && entry.shape[1] > 1;
    if (is_matrix && InfoOf(entry.dtype).kind == DTypeKind::kFloat) ++summary.matrices;
  }
  if (!weights->nodes.empty()) summary.objects = weights->nodes.size();
  return summary;
}

// What was saved beside the tensors.
struct CheckpointExtras {
  std::vector<PlainValue> values;
  uint64_t omitted_values = 0;
  std::vector<PlainValue> metadata;
  std::vector<PickleGlobal> globals;
  LOUPE_FIELDS(CheckpointExtras, values, omitted_values, metadata, globals)
};

Result<CheckpointExtras> Extras(const Scope& scope, const Nothing& /*arguments*/) {
  ASSIGN_OR_RETURN(const Weights* weights, scope.weights());
  CheckpointExtras extras{
      weights->plain_values, weights->omitted_plain_values, {}, weights->globals};
  for (const auto& [key, text] : weights->metadata) extras.metadata.push_back({key, text});
  return extras;
}

struct ListedTensor {
  std::string key;
  std::string path;
  std::string dtype;
  Shape shape;
  uint64_t bytes = 0;
  LOUPE_FIELDS(ListedTensor, key, path, dtype, shape, bytes)
};

struct TensorListRequest {
  uint32_t from = 0;
  LOUPE_FIELDS(TensorListRequest, from)
};

// The next few thousand, in order of key. None are left when the reply is empty.
Result<std::vector<ListedTensor>> Tensors(const Scope& scope, const TensorListRequest& request) {
  constexpr size_t kPage = 4096;
  ASSIGN_OR_RETURN(const CheckpointTree* tree, TreeOf(scope));
  const auto& entries = tree->weights().entries;
  std::vector<ListedTensor> page;
  for (size_t i = request.from; i < entries.size() && page.size() < kPage; ++i) {
    const WeightEntry& entry = entries[i];
    page.push_back(
        {entry.key, tree->LabelOf(entry).path, entry.dtype_name(), entry.shape, entry.bytes});
  }
  return page;
}

struct TensorKey {
  std::string key;
  LOUPE_FIELDS(TensorKey, key)
};

// Verifies one tensor. Damage is the job's problem, and one of the unit's notices from then on.
class CheckJob final : public Job<Nothing> {
 public:
  CheckJob(Unit& unit, const Weights& weights, const WeightEntry& entry)
      : unit_(unit), weights_(weights), entry_(entry), check_(weights, entry) {}

  Result<JobStep<Nothing>> Step() override {
    const Result<bool> is_done = check_.Advance(kStreamBlockBytes);
    if (is_done)
      return JobStep<Nothing>{{}, ShareOf(check_.checked_bytes(), entry_.bytes), *is_done};
    if (!IsPending(is_done.problem())) ReportDamage(unit_, weights_, is_done.problem());
    return is_done.problem();
  }

 private:
  Unit& unit_;
  const Weights& weights_;
  const WeightEntry& entry_;
  TensorCheck check_;
};

NewJob<Nothing> BeginCheck(const Scope& scope, const TensorKey& tensor) {
  ASSIGN_OR_RETURN(const Weights* weights, scope.weights());
  ASSIGN_OR_RETURN(const WeightEntry* entry, EntryOf(*weights, tensor.key));
  if (entry->problem) return *entry->problem;
  return {std::make_unique<CheckJob>(scope.unit(), *weights, *entry)};
}

const QueryGroup kCheckpointQueries([](QueryTable& table) {
  table.Add("checkpoint.summary", Summary, kForPages);
  table.Add("checkpoint.extras", Extras, kForPages);
  table.Add("checkpoint.tensors", Tensors);
  table.AddJob("checkpoint.check_tensor", BeginCheck, kForPages);
});

}  // namespace
}  // namespace loupe
