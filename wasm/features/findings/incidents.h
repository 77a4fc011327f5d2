// What deserves attention in the scalars of one run: values that are not finite, diverging losses,
// spikes and restarts.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/interval.h"
#include "base/reflect.h"
#include "model/series/run.h"

namespace loupe {

// A place on a chart.
struct ChartSpot {
  std::string tag;
  double step = 0;
  std::optional<Interval> around;  // The steps to zoom to, unless the whole curve is short.
  LOUPE_FIELDS(ChartSpot, tag, step, around)
};

// A tag that holds NaN or an infinity.
struct Breakdown {
  ChartSpot first;
  double value = 0;
  std::optional<double> first_nan_step;
  uint32_t count = 0;
  uint32_t points = 0;
  bool ends_finite = false;
  LOUPE_FIELDS(Breakdown, first, value, first_nan_step, count, points, ends_finite)
};

struct SpikeReport {
  ChartSpot peak;  // Of the tag's highest spike.
  double value = 0;
  double before = 0;
  bool comes_back = false;
  uint32_t count = 0;
  LOUPE_FIELDS(SpikeReport, peak, value, before, comes_back, count)
};

// A loss that stays finite, and ends far above where it began.
struct Runaway {
  ChartSpot end;
  double first = 0;
  double last = 0;
  LOUPE_FIELDS(Runaway, end, first, last)
};

// A point at which the steps go back, as when training resumes from a checkpoint.
struct Restart {
  ChartSpot resumed;
  double reached_step = 0;
  bool was_finite = true;  // Whether the last value before it was finite.
  LOUPE_FIELDS(Restart, resumed, reached_step, was_finite)
};

// Each list holds at most four items. The count after it covers all that were found.
struct Incidents {
  std::vector<Breakdown> breakdowns;  // Those that never recover first, and then the earliest.
  uint32_t broken_tags = 0;
  std::vector<Runaway> runaways;  // The highest come first.
  uint32_t runaway_tags = 0;
  std::vector<SpikeReport> spikes;  // Losses come first.
  uint32_t spiking_tags = 0;
  std::vector<Restart> restarts;
  uint32_t restart_count = 0;
  LOUPE_FIELDS(Incidents, breakdowns, broken_tags, runaways, runaway_tags, spikes, spiking_tags,
               restarts, restart_count)
};

// Looks at the points that charts show, and reads no file. Spikes are sought only in tags that are
// named like losses, errors or gradients, since a schedule or a timing jumps by design.
Incidents FindIncidents(const Run& run, bool purge);

}  // namespace loupe
