// New files from a checkpoint: a plan that says what would be written, and the job that writes it.
#include <memory>

#include "features/checkpoints/array_copy.h"
#include "features/checkpoints/bundle_copy.h"
#include "features/checkpoints/lookup.h"
#include "features/checkpoints/object_path.h"
#include "formats/numpy/npy.h"
#include "workspace/scope.h"

namespace loupe {
namespace {

constexpr size_t kMostPreviewed = 200;
constexpr size_t kStepsPerBlock = 4096;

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
  for (const auto& [entry, key, path] : tensors) {
    if (key != entry->key) ++plan.renamed;
    if (plan.first.size() < kMostPreviewed) plan.first.push_back({key, entry->key});
  }
}

Result<Remainder> Choose(const CheckpointTree& tree, const OutputRequest& request) {
  if (request.keys.empty()) return ApplyCut(tree, request.cut);
  if (!request.format) return BadRequest("A checkpoint is made of objects, not of chosen keys.");
  Remainder remainder;
  for (const std::string& key : request.keys) {
    ASSIGN_OR_RETURN(const WeightEntry* entry, EntryOf(tree.weights(), key));
    if (key == kObjectGraphKey && request.keys.size() > 1) continue;
    remainder.tensors.push_back({entry, entry->key, tree.LabelOf(*entry).path});
  }
  return remainder;
}

Result<PreparedSave> Prepare(const Scope& scope, const OutputRequest& request) {
  ASSIGN_OR_RETURN(const CheckpointTree* tree, TreeOf(scope));
  const Weights* weights = &tree->weights();
  ASSIGN_OR_RETURN(const Remainder remainder, Choose(*tree, request));
  PreparedSave save{{.survivors = remainder.survivors, .notes = remainder.notes}};
  if (!request.format) {
    ASSIGN_OR_RETURN(BundleLayout layout, LayOutBundle(*weights, remainder));
    List(remainder.tensors, save.plan);
    save.plan.objects = remainder.objects;
    save.plan.bytes = layout.data_bytes + layout.index.size();
    save.output = std::make_unique<BundleCopy>(std::move(layout));
    return save;
  }
  if (weights->why_incomplete && request.keys.empty()) {
    return Problem{
        "incomplete", weights->path, 0,
        *weights->why_incomplete + ", so a copy could lack tensors. Copy the checkpoint again."};
  }
  ASSIGN_OR_RETURN(ArrayPlan arrays, PlanArrays(*weights, remainder.tensors, *request.format));
  List(arrays.arrays, save.plan);
  for (const std::string& note : arrays.notes) save.plan.notes.push_back(note);
  save.plan.bytes = arrays.header.size();
  for (const auto& [entry, name, path] : arrays.arrays) {
    const bool is_widened =
        request.format != ArrayFormat::kSafetensors && NumPyLacksFloat(entry->dtype);
    save.plan.bytes += is_widened ? entry->elements * sizeof(float) : entry->bytes;
    if (request.format == ArrayFormat::kNpz) save.names.push_back(name);
  }
  save.output = std::make_unique<ArrayCopy>(*weights, std::move(arrays));
  return save;
}

Result<SavePlan> PlanSave(const Scope& scope, const OutputRequest& request) {
  ASSIGN_OR_RETURN(PreparedSave save, Prepare(scope, request));
  return std::move(save.plan);
}

struct SavedBlock {
  Uint8Array bytes;                // May be empty.
  std::vector<uint32_t> ends;      // The places in it at which a file ends.
  std::vector<std::string> names;  // Of the arrays of a .npz file, with the first block alone.
  LOUPE_FIELDS(SavedBlock, bytes, ends, names)
};

// Each step gives the next block of the files, one file after another.
class SaveJob final : public Job<SavedBlock> {
 public:
  explicit SaveJob(PreparedSave save)
      : output_(std::move(save.output)), block_{.names = std::move(save.names)} {}

  Result<JobStep<SavedBlock>> Step() override {
    std::string& bytes = block_.bytes.bytes;
    for (size_t i = 0;
         i < kStepsPerBlock && !output_->is_done() && bytes.size() < kOutputBlockBytes; ++i) {
      ASSIGN_OR_RETURN(const bool ends_file, output_->Step(bytes));
      if (ends_file) block_.ends.push_back(bytes.size());
    }
    return JobStep<SavedBlock>{std::exchange(block_, {}), 0, output_->is_done()};
  }

 private:
  std::unique_ptr<Output> output_;
  SavedBlock block_;  // What was made before a read had to wait.
};

NewJob<SavedBlock> BeginSave(const Scope& scope, const OutputRequest& request) {
  ASSIGN_OR_RETURN(PreparedSave save, Prepare(scope, request));
  return {std::make_unique<SaveJob>(std::move(save))};
}

struct BranchRequest {
  std::string path;
  LOUPE_FIELDS(BranchRequest, path)
};

Result<Branches> ListBranches(const Scope& scope, const BranchRequest& request) {
  ASSIGN_OR_RETURN(const Weights* opened, scope.weights());
  return BranchesOf(*opened, request.path, kMostPreviewed);
}

const QueryGroup kSaveQueries([](QueryTable& table) {
  table.Add("checkpoint.save_branches", ListBranches, kForPages);
  table.Add("checkpoint.plan_save", PlanSave, kForPages);
  table.AddJob("checkpoint.save", BeginSave, kForPages);
});

}  // namespace
}  // namespace loupe
