#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "base/column.h"
#include "base/string_pool.h"
#include "io/record.h"
#include "model/dump/graphs.h"
#include "model/dump/health.h"
#include "model/dump/place_column.h"
#include "model/dump/records.h"

namespace loupe {

// What the traces of one graph tensor have in common from call to call.
struct TraceSite {
  uint32_t op;
  int32_t slot;
  DebugMode mode;
  std::string device;
  uint32_t trace_count = 0;
  uint32_t usual_successor = 0;  // A graph runs in much the same order every time.
};

// What is kept in memory of each trace, 25 to 35 bytes, for all hosts in reading order.
// Dump::ReadTrace() gives the rest.
class Traces {
 public:
  // Returns the index in sites() for a record that is about to be appended. A new site is added,
  // and so is its op if `graphs` lacks it.
  uint32_t InternSite(const TraceRecord& record, Graphs& graphs);
  void Append(uint32_t site, double wall_time, const Health& health, const RecordPlace& place);

  // Append() for a trace with the health of the earlier trace `alike`, which takes less memory.
  void AppendLike(uint32_t site, double wall_time, uint32_t alike, const RecordPlace& place);

  // A guess at the next trace's site: the one that followed the last trace's site the time before.
  // Requires size() > 0.
  uint32_t ExpectedSite() const { return sites_[site_ids_.back()].usual_successor; }

  uint32_t size() const { return site_ids_.size(); }
  double wall_time(uint32_t trace) const { return wall_times_[trace]; }
  RecordPlace place(uint32_t trace) const { return places_[trace]; }
  uint32_t site_id(uint32_t trace) const { return site_ids_[trace]; }
  const TraceSite& site(uint32_t trace) const { return sites_[site_ids_[trace]]; }
  const std::vector<TraceSite>& sites() const { return sites_; }
  const HealthColumn& healths() const { return healths_; }

  // The traces that hold a NaN or an infinity.
  const Column<uint32_t>& alerts() const { return alerts_; }

 private:
  void AppendRest(uint32_t site, double wall_time, Faults faults, const RecordPlace& place);

  Column<double> wall_times_;
  PlaceColumn places_;
  Column<uint32_t> site_ids_;
  HealthColumn healths_;
  Column<uint32_t> alerts_;
  std::vector<TraceSite> sites_;
  StringPool site_keys_;
  std::string key_;  // Reused, to spare an allocation per lookup.
};

}  // namespace loupe
