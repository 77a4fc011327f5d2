// Counts over a whole dump, for finding one's way in it.
#pragma once

#include <cstdint>
#include <vector>

#include "base/reflect.h"
#include "features/debugger/selection.h"

namespace loupe {

// The minimap beside the list. It divides a selection's rows into equal shares, at most one for
// each pixel, and counts the bad records in each.
struct HealthStrip {
  Float64Array rows;  // How many rows each share has.
  Float64Array nan;   // Includes those with an unspecified fault.
  Float64Array inf;   // Those without a NaN.
  LOUPE_FIELDS(HealthStrip, rows, nan, inf)
};

HealthStrip DrawHealthStrip(const Selection& selection, uint32_t pixels);

// The alerts (values with a NaN or an infinity) of one Site and one kind.
struct AlertGroup {
  Value first;
  uint32_t count = 0;
  Faults faults = 0;
};

// In order of their first alerts' times. A tensor with both kinds counts as NaN.
std::vector<AlertGroup> GroupAlerts(const Dump& dump);

// Counts of the ops and records whose stack passes through one line of source.
struct LineTally {
  int32_t line = 0;
  uint32_t graph_ops = 0;
  uint32_t traces = 0;
  uint32_t executions = 0;
  uint32_t alerts = 0;
  LOUPE_FIELDS(LineTally, line, graph_ops, traces, executions, alerts)
};

// In order of line, for the lines of `file` that some stack passes through.
std::vector<LineTally> TallyLines(const Dump& dump, uint32_t file);

}  // namespace loupe
