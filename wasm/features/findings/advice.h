// What to try next. Curves do not prove a cause, so advice says what to look at, and never why.
#pragma once

#include <string>

#include "features/findings/finding.h"

namespace loupe {

struct Symptoms {
  bool rate_moved = false;  // The learning rate leapt, peaked or was rising.
  bool grew_first = false;  // Something rose or leapt before the leading sign.
  bool has_loss = false;    // A training loss shows it.
  bool has_gradient = false;
  bool is_zero = false;  // A loss is stuck at 0.
  bool is_passing = true;
  bool is_from_start = false;
  bool is_of_score = false;
  bool is_slowdown = false;
};

// Empty for a restart.
std::string AdviceFor(FindingKind kind, const Symptoms& symptoms);

}  // namespace loupe
