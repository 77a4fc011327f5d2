// New files from a checkpoint. A plan says what would be written. A job is begun, is asked for
// blocks until its last file has ended, and is then ended; several may be under way.
#include <map>
#include <memory>

#include "api/open_checkpoint.h"
#include "api/query.h"
#include "checkpoint/array_copy.h"
#include "checkpoint/bundle_copy.h"
#include "checkpoint/object_path.h"
#include "tensor/npy.h"

namespace loupe {
namespace {

constexpr size_t kMostListed = 200;
constexpr size_t kStepsPerBlock = 4096;
constexpr size_t kMostJobs = 8;  // A tab of the launcher may close without ending its job.

struct OutputRequest {
  Cut cut;
  std::vector<std::string> keys;      // If any, these tensors instead. Needs a format.
  std::optional<ArrayFormat> format;  // None for a checkpoint.
  LOUPE_FIELDS(OutputRequest, cut, keys, format)
};

struct PlannedTensor {
  std::string key;
  std::string former_key;
  LOUPE_FIELDS(PlannedTensor, key, former_key)
};

struct SavePlan {
  uint32_t tensors = 0;  // Without the object graph.
  uint32_t renamed = 0;
  uint32_t objects = 0;
  uint64_t bytes = 0;  // Exact for a checkpoint and for safetensors; NumPy's framing is left out.
  std::vector<PlannedTensor> first;
  std::vector<Survivor> survivors;
  std::vector<std::string> notes;
  LOUPE_FIELDS(SavePlan, tensors, renamed, objects, bytes, first, survivors, notes)
};

struct PreparedSave {
  SavePlan plan;
  std::vector<std::string> names;
  std::unique_ptr<Output> output;
};

void List(const std::vector<KeptTensor>& tensors, SavePlan& plan) {
  plan.tensors = static_cast<uint32_t>(tensors.size());
  for (const auto& [entry, key] : tensors) {
    if (key != entry->key) ++plan.renamed;
    if (plan.first.size() < kMostListed) plan.first.push_back({key, entry->key});
  }
}

Result<Remainder> Choose(const Checkpoint& checkpoint, const OutputRequest& request) {
  if (request.keys.empty()) return ApplyCut(checkpoint, request.cut);
  if (!request.format) return BadRequest("A checkpoint is made of objects, not of chosen keys.");
  Remainder remainder;
  for (const std::string& key : request.keys) {
    const Result<const BundleEntry*> entry = EntryOf(checkpoint, key);
    if (!entry) return entry.problem();
    if (key == kObjectGraphKey && request.keys.size() > 1) continue;
    remainder.tensors.push_back({*entry, (*entry)->key});
  }
  return remainder;
}

Result<PreparedSave> Prepare(const Scope& scope, const OutputRequest& request) {
  const Result<const Checkpoint*> opened = CheckpointOf(scope);
  if (!opened) return opened.problem();
  const Checkpoint& checkpoint = **opened;
  const Result<Remainder> remainder = Choose(checkpoint, request);
  if (!remainder) return remainder.problem();
  PreparedSave save{{.survivors = remainder->survivors, .notes = remainder->notes}};
  if (!request.format) {
    Result<BundleLayout> layout = LayOutBundle(checkpoint, *remainder);
    if (!layout) return layout.problem();
    List(remainder->tensors, save.plan);
    save.plan.objects = remainder->objects;
    save.plan.bytes = layout->data_bytes + layout->index.size();
    save.output = std::make_unique<BundleCopy>(checkpoint.bundle, std::move(*layout));
    return save;
  }
  Result<ArrayPlan> arrays = PlanArrays(checkpoint.bundle, remainder->tensors, *request.format);
  if (!arrays) return arrays.problem();
  List(arrays->arrays, save.plan);
  for (const std::string& note : arrays->notes) save.plan.notes.push_back(note);
  save.plan.bytes = arrays->header.size();
  for (const auto& [entry, name] : arrays->arrays) {
    const bool is_widened =
        request.format != ArrayFormat::kSafetensors && NumPyLacksFloat(entry->dtype);
    save.plan.bytes += is_widened ? entry->elements * sizeof(float) : entry->bytes;
    if (request.format == ArrayFormat::kNpz) save.names.push_back(name);
  }
  save.output = std::make_unique<ArrayCopy>(checkpoint.bundle, std::move(*arrays));
  return save;
}

Result<SavePlan> PlanSave(const Scope& scope, const OutputRequest& request) {
  Result<PreparedSave> save = Prepare(scope, request);
  if (!save) return save.problem();
  return std::move(save->plan);
}

struct SaveJobs {
  struct Job {
    std::unique_ptr<Output> output;
    std::string block;  // What was made before a read had to wait.
  };
  std::map<uint32_t, Job> by_id;

  static std::map<uint32_t, Job>& Of(const Scope& scope) {
    std::optional<SaveJobs>& jobs = scope.unit().Kept<SaveJobs>();
    if (!jobs) jobs = SaveJobs{};
    return jobs->by_id;
  }
};

struct BegunSave {
  uint32_t job = 0;
  std::vector<std::string> names;  // Of the arrays of a .npz file.
  LOUPE_FIELDS(BegunSave, job, names)
};

Result<BegunSave> BeginSave(const Scope& scope, const OutputRequest& request) {
  static uint32_t last_id = 0;  // Never used again, even when a unit's jobs are forgotten.
  Result<PreparedSave> save = Prepare(scope, request);
  if (!save) return save.problem();
  auto& jobs = SaveJobs::Of(scope);
  if (jobs.size() == kMostJobs) jobs.erase(jobs.begin());
  jobs[++last_id].output = std::move(save->output);
  return BegunSave{last_id, std::move(save->names)};
}

struct SaveJob {
  uint32_t job = 0;
  LOUPE_FIELDS(SaveJob, job)
};

struct SavedBlock {
  Uint8Array bytes;  // May be empty.
  bool ends_file = false;
  LOUPE_FIELDS(SavedBlock, bytes, ends_file)
};

Result<SavedBlock> NextBlock(const Scope& scope, const SaveJob& request) {
  auto& jobs = SaveJobs::Of(scope);
  const auto found = jobs.find(request.job);
  if (found == jobs.end()) {
    return Problem{"changed", scope.unit().plan().name, 0,
                   "the checkpoint changed, or many other saves began meanwhile. Save it again."};
  }
  auto& [output, block] = found->second;
  bool ends_file = false;
  for (size_t i = 0; i < kStepsPerBlock && !ends_file && block.size() < kOutputBlockBytes; ++i) {
    const Result<bool> step = output->Step(block);
    if (!step) return step.problem();
    ends_file = *step;
  }
  return SavedBlock{{std::exchange(block, {})}, ends_file};
}

Result<Nothing> EndSave(const Scope& scope, const SaveJob& request) {
  SaveJobs::Of(scope).erase(request.job);
  return Nothing{};
}

struct BranchRequest {
  std::string path;
  LOUPE_FIELDS(BranchRequest, path)
};

Result<Branches> ListBranches(const Scope& scope, const BranchRequest& request) {
  const Result<const Checkpoint*> opened = CheckpointOf(scope);
  if (!opened) return opened.problem();
  return BranchesOf(**opened, request.path, kMostListed);
}

const QueryGroup kQueries([](QueryTable& table) {
  table.Add("checkpoint.save_branches", ListBranches);
  table.Add("checkpoint.plan_save", PlanSave);
  table.Add("checkpoint.begin_save", BeginSave);
  table.Add("checkpoint.save_block", NextBlock);
  table.Add("checkpoint.end_save", EndSave);
});

}  // namespace
}  // namespace loupe
