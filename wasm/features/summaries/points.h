// Finds the points of a series by step.
//
// Steps are doubles here, as they are in the page. Those beyond 2^53 that round to one number
// count as repeats of one step, so each point stays within reach.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/reflect.h"
#include "base/result.h"
#include "model/series/run.h"
#include "model/tensor/tensor.h"

namespace loupe {

// Where a step lies among the logged ones. All are absent when nothing is logged.
struct StepNeighbours {
  std::optional<double> first;
  std::optional<double> last;
  std::optional<double> previous;
  std::optional<double> next;
  bool is_logged = false;
  LOUPE_FIELDS(StepNeighbours, first, last, previous, next, is_logged)
};

// Updates `neighbours` with the shown points of one more series. Start from an empty one.
void AddNeighbours(const Series& series, bool purge, double step, StepNeighbours& neighbours);

struct LoggedPoint {
  uint32_t point = 0;
  double step = 0;
  double wall_time = 0;
  LOUPE_FIELDS(LoggedPoint, point, step, wall_time)
};

struct PointListRequest {
  uint32_t series = 0;
  bool purge = true;
  std::optional<double> step;  // The latest that is wanted. Absent for no limit.
  uint32_t skip = 0;
  uint32_t count = 1;
  LOUPE_FIELDS(PointListRequest, series, purge, step, skip, count)
};

struct PointList {
  std::vector<LoggedPoint> points;   // Latest first.
  uint32_t total = 0;                // Of the shown points up to the step.
  uint32_t repeats = 0;              // How many of those have the step of the latest.
  std::optional<double> first_step;  // Of all shown points.
  LOUPE_FIELDS(PointList, points, total, repeats, first_step)
};

// Pages backwards through the shown points, from `request.step`. Returns 10,000 at most.
PointList ListPoints(const Series& series, const PointListRequest& request);

}  // namespace loupe
