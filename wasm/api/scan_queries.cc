// The health scan of a checkpoint, in steps. A caller cancels it by asking no more.
#include <list>

#include "api/open_checkpoint.h"
#include "api/query.h"
#include "checkpoint/scan.h"

namespace loupe {
namespace {

// Of one checkpoint. A scan that has been pushed out begins again.
constexpr size_t kMostScans = 8;

struct ScanRequest {
  uint32_t scan = 0;                             // A number that is new begins a scan.
  std::optional<std::vector<std::string>> keys;  // All tensors, if absent.
  LOUPE_FIELDS(ScanRequest, scan, keys)
};

struct ScanStep {
  uint32_t first = 0;  // How many tensors came before these.
  std::vector<TensorFinding> tensors;
  uint64_t bytes_done = 0;
  uint64_t bytes = 0;
  bool is_done = false;
  bool is_index_whole = true;
  LOUPE_FIELDS(ScanStep, first, tensors, bytes_done, bytes, is_done, is_index_whole)
};

struct NumberedScan {
  uint32_t number;
  BundleScan scan;
};

Result<BundleScan> Begin(const Checkpoint& checkpoint, const ScanRequest& request) {
  std::vector<const BundleEntry*> entries;
  if (!request.keys) {
    for (const BundleEntry& entry : checkpoint.bundle.entries) entries.push_back(&entry);
  }
  for (size_t i = 0; request.keys && i < request.keys->size(); ++i) {
    const Result<const BundleEntry*> entry = EntryOf(checkpoint, (*request.keys)[i]);
    if (!entry) return entry.problem();
    entries.push_back(*entry);
  }
  return BundleScan(checkpoint.bundle, std::move(entries));
}

Result<ScanStep> Scan(const Scope& scope, const ScanRequest& request) {
  const Result<const Checkpoint*> checkpoint = CheckpointOf(scope);
  if (!checkpoint) return checkpoint.problem();
  auto& scans = scope.unit().Kept<std::list<NumberedScan>>();
  if (!scans) scans.emplace();
  auto own = std::find_if(scans->begin(), scans->end(),
                          [&](const NumberedScan& other) { return other.number == request.scan; });
  if (own == scans->end()) {
    Result<BundleScan> begun = Begin(**checkpoint, request);
    if (!begun) return begun.problem();
    if (scans->size() == kMostScans) scans->pop_front();
    own = scans->insert(scans->end(), {request.scan, std::move(*begun)});
  }

  BundleScan& scan = own->scan;
  Result<std::vector<TensorFinding>> tensors = scan.Step();
  if (!tensors) return tensors.problem();
  for (const TensorFinding& tensor : *tensors) {
    if (tensor.problem) ReportDamage(scope.unit(), *tensor.problem);
  }
  ScanStep step{static_cast<uint32_t>(scan.finished() - tensors->size()),
                std::move(*tensors),
                scan.bytes_done(),
                scan.bytes(),
                scan.is_done(),
                (*checkpoint)->bundle.is_index_whole};
  if (step.is_done) scans->erase(own);
  return step;
}

const QueryGroup kQueries([](QueryTable& table) { table.Add("checkpoint.scan", Scan); });

}  // namespace
}  // namespace loupe
