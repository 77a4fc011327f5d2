// What is wrong with each curve, taken alone. findings.cc joins the signs into incidents.
#pragma once

#include <optional>
#include <vector>

#include "features/findings/finding.h"
#include "features/findings/roles.h"
#include "model/series/lines.h"

namespace loupe {

// When something happened: tags may count their steps differently, and some logs have no times.
struct Moment {
  double time = 0;
  double step = 0;
};

struct Sign {
  FindingKind kind = FindingKind::kNonFinite;
  const CastMetric* member = nullptr;
  Clue clue;
  ChartSpot began;
  std::optional<double> sound_step;

  Moment after;                 // That of the last sound point, or of the first of all.
  Moment from;                  // That of `began`.
  std::optional<Moment> until;  // Absent if the curve never recovers.

  bool is_enormous = false;  // It needs no other curve to bear it out.
  bool is_from_start = false;
  bool is_weak = false;  // It only bears out another.
  bool is_mild = false;  // The loss stays well below its first value.
  bool is_zero = false;  // It is stuck at exactly 0.
};

// One line of a metric, for saying where its rows are.
struct LineOfMetric {
  const CastMetric& member;
  const ScalarLine& line;

  double value(uint32_t row) const { return member.metric.series.number(line.points[row]); }
  Moment MomentAt(uint32_t row) const;
  ChartSpot SpotAt(uint32_t row) const;
  std::string name() const;
};

// Appends the signs of one line. `caution`, from 1, widens the margins where many tags are judged.
// A tag without a role can only give kNonFinite. A validation loss gives kOverfitting where it
// turns up, and the caller must see what the training loss did.
void AddSigns(const LineOfMetric& curve, double caution, std::vector<Sign>& signs);

}  // namespace loupe
