// What deserves attention in the scalars of one training: values that are not finite, diverging
// losses, spikes and restarts.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/interval.h"
#include "base/reflect.h"
#include "model/training/training.h"

namespace loupe {

// A place on a chart.
struct ChartSpot {
  std::string run;  // The name of a part of the training.
  std::string tag;
  std::string metric;
  std::string line;  // As ScalarLine::name.
  double step = 0;
  double x = 0;                    // On the axis of steps: see CurveLine::order.
  std::optional<Interval> around;  // The x to zoom to, unless the whole curve is short.
  LOUPE_FIELDS(ChartSpot, run, tag, metric, line, step, x, around)
};

// A tag that holds NaN or an infinity.
struct Breakdown {
  ChartSpot first;
  double value = 0;
  std::optional<double> first_nan_step;
  uint32_t count = 0;
  uint32_t points = 0;
  bool ends_finite = false;  // For every writer.
  bool is_loss = false;
  bool is_routine =
      false;  // The tag is neither a loss nor a gradient, so this often means nothing.
  LOUPE_FIELDS(Breakdown, first, value, first_nan_step, count, points, ends_finite, is_loss,
               is_routine)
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
  ChartSpot rise;  // The last point that is no higher than the start.
  ChartSpot end;
  double first = 0;
  double last = 0;
  LOUPE_FIELDS(Runaway, rise, end, first, last)
};

// The job went back to an earlier step, as when it resumes from a checkpoint.
struct Restart {
  ChartSpot resumed;
  std::optional<double> reached_step;

  // The first NaN or infinity of a loss or a gradient among the points that it superseded.
  std::optional<ChartSpot> broke;
  double broken_value = 0;
  LOUPE_FIELDS(Restart, resumed, reached_step, broke, broken_value)
};

// Each list holds at most the number of items that was asked for. The count after it covers all
// that were found.
struct Incidents {
  std::vector<Breakdown> breakdowns;  // The earliest first, and routine ones last.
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
Incidents FindIncidents(const Training& training, bool purge, uint32_t most_listed);

}  // namespace loupe
