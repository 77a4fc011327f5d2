// Filters the list of a dump's traces or executions.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/reflect.h"
#include "model/dump/value.h"

namespace loupe {

enum class HealthFilter { kAny, kAlerts, kNan, kInf, kHealthy };
LOUPE_ENUM(HealthFilter, "any, alerts, nan, inf, healthy")

// kUnspecified, which may be a NaN or an infinity, passes both kNan and kInf.
bool Passes(HealthFilter filter, Faults faults);

// A record must meet every condition that is set.
struct RecordFilter {
  RecordList list = RecordList::kTraces;
  std::string text;     // Part of the op's type or name, in either case.
  std::string op_type;  // Exactly.
  std::string device;   // Exactly.
  std::optional<uint32_t> graph;
  std::optional<uint32_t> file;  // A source file anywhere on the op's stack,
  std::optional<int32_t> line;   // and a line in it.
  HealthFilter health = HealthFilter::kAny;

  bool operator==(const RecordFilter&) const = default;
  LOUPE_FIELDS(RecordFilter, list, text, op_type, device, graph, file, line, health)
};

// The traces or the executions that pass a filter, numbered as rows. Borrows `dump`, and does not
// see records that are read after its construction.
class Selection {
 public:
  Selection(const Dump& dump, RecordFilter filter);

  const RecordFilter& filter() const { return filter_; }
  uint32_t size() const { return size_; }

  // The index of a row's trace or execution.
  uint32_t operator[](uint32_t row) const { return is_everything_ ? row : records_[row]; }

  // The first row whose record is not before this one. May be size().
  uint32_t RowAtOrAfter(uint32_t record) const;

  Faults FaultsAt(uint32_t row) const;

 private:
  void SelectTraces();
  void SelectExecutions();
  bool MatchesOp(const std::string& type, const std::string& name) const;
  std::vector<bool> MatchingStacks() const;

  const Dump& dump_;
  RecordFilter filter_;
  bool is_everything_;
  uint32_t size_;
  std::vector<uint32_t> records_;
};

// The name of the device that held the record's output, or "" if that is not recorded.
std::string DeviceOf(const Dump& dump, Value value);

}  // namespace loupe
