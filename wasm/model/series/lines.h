// The lines that the scalars of one tag make on a chart. No line doubles back: writers whose points
// overlap each get their own, and a line whose steps cannot order it is in order of writing.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "model/series/kept_points.h"
#include "model/series/series.h"

namespace loupe {

// What puts the points of a line in order.
enum class LineOrder {
  kSteps,
  kStepsGoBack,  // Order of writing, for a counter that starts again or wraps round.
  kOneStep,      // Order of writing, for points that were logged without a step.
};
LOUPE_ENUM(LineOrder, "steps, steps_go_back, one_step")

struct ScalarLine {
  ShownPoints points;
  LineOrder order = LineOrder::kSteps;
  std::string name;  // Such as "writer 2". Empty if it is the only line.

  // Of the points that count, the one that a person calls the last: as LastOf(), for this line.
  std::optional<uint32_t> last;

  // Rising. Those of `points` that are superseded, which only a line along the clock has.
  std::vector<uint32_t> superseded;
};

// Along the clock, a job's attempts follow each other, so a line has the superseded points too.
enum class Along { kSteps, kClock };

// Of the points that are single numbers. With `purge` off, superseded points count. None is empty.
std::vector<ScalarLine> LinesOf(const Series& series, bool purge, Along along = Along::kSteps);

// A line for what each writer logged in vain in each attempt, in order of writing.
std::vector<ScalarLine> SupersededLinesOf(const Series& series);

// The last value of a scalar: of the points that count, the one written last at the highest step.
// Where steps go back within one event file it is the one written last of all, unless that is a
// lone value at step 0, which was logged without a step.
std::optional<uint32_t> LastOf(const Series& series, bool purge);

}  // namespace loupe
