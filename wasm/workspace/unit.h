#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <memory>
#include <optional>
#include <vector>

#include "base/diagnostics.h"
#include "debug/dump.h"
#include "events/run.h"
#include "flow/data_flow.h"
#include "io/block_cache.h"
#include "io/record_scanner.h"
#include "workspace/discovery.h"

namespace loupe {

// One unit with its files. Those of a run or a dump are scanned from end to end. Those of the other
// kinds are only read by range, when a query needs them.
class Unit {
 public:
  // The files get the ids `first_file_id`, `first_file_id + 1`, ... in `cache`, which is borrowed.
  Unit(UnitPlan plan, BlockCache& cache, uint32_t first_file_id);
  Unit(const Unit&) = delete;
  Unit& operator=(const Unit&) = delete;

  // Takes a newer plan of the same unit, whose files begin with the present ones.
  void Extend(UnitPlan plan, BlockCache& cache, uint32_t first_file_id);

  const UnitPlan& plan() const { return plan_; }

  // Null for a unit of another kind.
  const Run* run() const { return run_.get(); }
  const Dump* dump() const { return dump_.get(); }

  // In the order of the plan. Their sizes are known once a pass over each has begun.
  const std::deque<CachedFile>& files() const { return files_; }

  // Where queries keep what they have worked out from the files, one value of each type. It is
  // emptied when more has been read.
  template <typename T>
  std::optional<T>& Kept() {
    std::shared_ptr<void>& slot = kept_[&kKeyOf<T>];
    if (!slot) slot = std::make_shared<std::optional<T>>();
    return *static_cast<std::optional<T>*>(slot.get());
  }

  // Requires dump(). Built on first use, and again once more records have been read.
  const DataFlow& flow();

  // A pass over one file, as in RecordScanner. Files count from 0 within the unit.
  uint64_t BeginFile(uint32_t file, uint64_t size);
  void Feed(uint32_t file, Bytes block);
  void EndFile(uint32_t file);

  // Ends a pass early. The problem stands until the next pass over the file.
  void InterruptFile(uint32_t file, Problem problem);

  void Report(Problem problem) { diagnostics_.Report(std::move(problem)); }

  // For what a query meets each time that it is asked.
  void ReportOnce(Problem problem);

  std::vector<Problem> Problems() const;

 private:
  template <typename T>
  static constexpr char kKeyOf = 0;

  UnitPlan plan_;
  Diagnostics diagnostics_;
  std::deque<CachedFile> files_;
  std::unique_ptr<Run> run_;
  std::unique_ptr<Dump> dump_;
  std::unique_ptr<RecordSink> reader_;
  std::deque<RecordScanner> scanners_;
  std::map<uint32_t, Problem> interruptions_;
  std::unique_ptr<DataFlow> flow_;
  uint64_t flow_record_count_ = 0;
  std::map<const char*, std::shared_ptr<void>> kept_;  // Last, since it may borrow the rest.
};

}  // namespace loupe
