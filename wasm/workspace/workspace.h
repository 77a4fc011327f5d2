// Everything that one engine holds: its units, their jobs, and the bytes fetched for them.
#pragma once

#include <cstdint>
#include <map>
#include <utility>

#include "io/block_cache.h"
#include "rpc/job.h"
#include "workspace/unit.h"

namespace loupe {

struct OpenedUnit {
  uint32_t unit = 0;
  uint32_t first_file = 0;  // The id by which a ByteRange names its first file.
  LOUPE_FIELDS(OpenedUnit, unit, first_file)
};

class Workspace {
 public:
  // Creates a unit, and reads nothing. Throws if the plan names no format.
  OpenedUnit Open(UnitPlan plan) {
    const OpenedUnit opened{next_unit_++, next_file_};
    next_file_ += static_cast<uint32_t>(plan.files.size());
    units_.try_emplace(opened.unit, std::move(plan), blocks_, opened.first_file);
    return opened;
  }

  // Returns the id of the first file that is new.
  uint32_t Extend(Unit& unit, UnitPlan plan) {
    const uint32_t first_file = next_file_;
    next_file_ += static_cast<uint32_t>(plan.files.size() - unit.plan().files.size());
    unit.Extend(std::move(plan), blocks_, first_file);
    return first_file;
  }

  // Destroys the unit, with its jobs and its cached blocks.
  void Close(uint32_t unit) {
    jobs_.OnUnitClosed(unit);
    cache_.Clear();
    units_.erase(unit);
  }

  // Null if there is none of that id.
  Unit* Find(uint32_t unit) {
    const auto found = units_.find(unit);
    return found == units_.end() ? nullptr : &found->second;
  }

  BlockCache& blocks() { return blocks_; }
  JobTable& jobs() { return jobs_; }

  // A cache slot that all units share, for something too large to keep in each of a thousand units.
  // What it holds must record which unit it belongs to. It is emptied when any unit is closed, but
  // not when one reads more.
  template <typename T>
  std::optional<T>& Cached() {
    return cache_.Slot<T>();
  }

 private:
  // Each of these may borrow from those above it.
  BlockCache blocks_;
  std::map<uint32_t, Unit> units_;
  Cache cache_;
  JobTable jobs_;

  uint32_t next_unit_ = 1;
  uint32_t next_file_ = 0;
};

}  // namespace loupe
