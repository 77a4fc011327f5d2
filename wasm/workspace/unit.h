// A unit is what one engine reads and answers for: a run, a dump, a checkpoint and so on.
#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <memory>
#include <optional>
#include <vector>

#include "base/diagnostics.h"
#include "formats/registry.h"
#include "io/block_cache.h"
#include "workspace/cache.h"

namespace loupe {

// Holds the unit's files, the reader that its format gives, and what is wrong with them.
class Unit {
 public:
  // The files get the ids `first_file_id`, `first_file_id + 1`, ... in `blocks`, which is borrowed.
  // Throws if the plan names no format.
  Unit(UnitPlan plan, BlockCache& blocks, uint32_t first_file_id);
  Unit(const Unit&) = delete;
  Unit& operator=(const Unit&) = delete;

  // Takes a newer plan of the same unit, whose files begin with the present ones.
  void Extend(UnitPlan plan, BlockCache& blocks, uint32_t first_file_id);

  const UnitPlan& plan() const { return plan_; }
  const Format& format() const { return format_; }
  Contents& contents() { return *reader_; }

  // In the order of the plan. Their sizes are known once a pass over each has begun.
  const std::deque<CachedFile>& files() const { return files_; }

  // A slot in which queries cache what they derive from the contents: see Cache. Each run of a
  // training has its own, by its address. All slots are destroyed when the unit reads more, or a
  // file changes its size.
  template <typename T>
  std::optional<T>& Cached(uint32_t address = 0) {
    return caches_[address].Slot<T>();
  }

  void ClearCache() { caches_.clear(); }

  // A pass over one file, as in StreamReader. Files count from 0 within the unit. For a file that
  // is read by range, BeginFile() returns `size`: there is nothing to feed.
  uint64_t BeginFile(uint32_t file, uint64_t size);
  void Feed(uint32_t file, Bytes block);
  void EndFile(uint32_t file);

  // Whether the present pass has had bytes. Its end may then add to the models too.
  bool was_fed() const { return was_fed_; }

  // Ends a pass early. The problem stands until the next pass over the file.
  void InterruptFile(uint32_t file, Problem problem);

  // Adds a problem that stands for as long as the unit is open.
  void Report(Problem problem) { diagnostics_.Report(std::move(problem)); }

  // For a problem that a query meets each time that it is asked. It is dropped if the unit already
  // has one of the same code and path.
  void ReportOnce(Problem problem);

  // All that is wrong with the unit now. Problems of one code and file are folded into one, with a
  // count.
  std::vector<Problem> Problems() const;

 private:
  void ForgetDerived();

  const Format& format_;
  UnitPlan plan_;
  Diagnostics diagnostics_;
  std::map<uint32_t, Problem> interruptions_;
  bool was_fed_ = false;  // In the present pass.

  // Each of these may borrow from those above it.
  std::deque<CachedFile> files_;
  std::unique_ptr<UnitReader> reader_;
  std::vector<std::unique_ptr<StreamReader>> streams_;  // By file. Null if it is read by range.
  std::map<uint32_t, Cache> caches_;
};

}  // namespace loupe
