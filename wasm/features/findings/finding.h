// What went wrong in a training, told from its curves. docs/findings.md gives the method.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/interval.h"
#include "base/reflect.h"

namespace loupe {

// In order of gravity.
enum class FindingKind {
  kNonFinite,
  kDiverged,
  kCollapsed,
  kSpike,
  kOverfitting,
  kStall,
  kRestart
};
LOUPE_ENUM(FindingKind, "non_finite, diverged, collapsed, spike, overfitting, stall, restart")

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

// One sentence about one curve.
struct Clue {
  std::string text;
  ChartSpot spot;
  LOUPE_FIELDS(Clue, text, spot)
};

// One incident, however many tags show it.
struct Finding {
  FindingKind kind = FindingKind::kNonFinite;
  bool is_error = false;
  Clue lead;  // The sign that gives it its kind.

  // Its earliest sign, and the last step of that tag at which all was well. A checkpoint is from
  // before the trouble if it is no later. Absent if the trouble was there from the first point, or
  // steps cannot order the points.
  ChartSpot began;
  std::optional<double> sound_step;

  // The first few of its other signs, and what the learning rate did, in order of time. Those that
  // came before the lead are marked by `leading_clues`.
  std::vector<Clue> clues;
  uint32_t leading_clues = 0;
  uint32_t tags = 1;  // How many show it.

  std::string advice;
  LOUPE_FIELDS(Finding, kind, is_error, lead, began, sound_step, clues, leading_clues, tags, advice)
};

struct Findings {
  std::vector<Finding> findings;  // Errors first, then by kind, then by step.
  uint32_t unlisted = 0;          // Further spikes, stalls and restarts, past the number asked for.

  // NaN or an infinity in tags that are neither losses nor gradients, where it is often routine.
  std::vector<Clue> routine;  // The first few.
  uint32_t routine_tags = 0;

  // Whether any curve is a loss or a score with enough points to judge. If not, no finding is no
  // news.
  bool could_judge = false;
  LOUPE_FIELDS(Findings, findings, unlisted, routine, routine_tags, could_judge)
};

}  // namespace loupe
