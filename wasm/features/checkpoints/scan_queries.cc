// The health scan of a checkpoint.
#include "features/checkpoints/lookup.h"
#include "features/checkpoints/scan.h"

namespace loupe {
namespace {

struct ScanRequest {
  std::optional<std::vector<std::string>> keys;  // All tensors, if absent.
  LOUPE_FIELDS(ScanRequest, keys)
};

struct ScanStep {
  std::vector<TensorFinding> tensors;  // Those that this step finished.
  uint64_t bytes_done = 0;
  uint64_t bytes = 0;
  std::optional<std::string> why_incomplete;
  LOUPE_FIELDS(ScanStep, tensors, bytes_done, bytes, why_incomplete)
};

class ScanJob final : public Job<ScanStep> {
 public:
  ScanJob(Unit& unit, const CheckpointTree& tree, const std::vector<const WeightEntry*>& entries)
      : unit_(unit), weights_(tree.weights()), scan_(tree, entries) {}

  Result<JobStep<ScanStep>> Step() override {
    ASSIGN_OR_RETURN(std::vector<TensorFinding> tensors, scan_.Step());
    for (const TensorFinding& tensor : tensors) {
      if (tensor.problem) ReportDamage(unit_, weights_, *tensor.problem);
    }
    return JobStep<ScanStep>{
        {std::move(tensors), scan_.bytes_done(), scan_.bytes(), weights_.why_incomplete},
        ShareOf(scan_.bytes_done(), scan_.bytes()),
        scan_.is_done()};
  }

 private:
  Unit& unit_;
  const Weights& weights_;
  WeightsScan scan_;
};

NewJob<ScanStep> BeginScan(const Scope& scope, const ScanRequest& request) {
  ASSIGN_OR_RETURN(const CheckpointTree* tree, TreeOf(scope));
  const Weights* weights = &tree->weights();
  std::vector<const WeightEntry*> entries;
  if (request.keys) {
    for (const std::string& key : *request.keys) {
      ASSIGN_OR_RETURN(entries.emplace_back(), EntryOf(*weights, key));
    }
  } else {
    for (const WeightEntry& entry : weights->entries) entries.push_back(&entry);
  }
  return {std::make_unique<ScanJob>(scope.unit(), *tree, entries)};
}

const QueryGroup kScanQueries([](QueryTable& table) {
  table.AddJob("checkpoint.scan", BeginScan, kForPages);
});

}  // namespace
}  // namespace loupe
