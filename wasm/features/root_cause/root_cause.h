// Finds the op that first turned healthy inputs into the bad value that did harm.
// docs/root-cause.md describes the method and its limits.
#pragma once

#include <optional>
#include <vector>

#include "features/root_cause/coverage.h"
#include "features/root_cause/impact.h"
#include "features/root_cause/lineage.h"

namespace loupe {

struct CandidateCause {
  Lineage lineage;
  Harm harm = Harm::kNone;  // Of its last link.
};

// A bad value that came to nothing.
struct HarmlessOrigin {
  Link origin;
  std::optional<Value> absorber;
};

struct RootCause {
  Coverage coverage;
  std::optional<CandidateCause> main;
  std::vector<CandidateCause>
      others;  // With other origins, up to the step in which the NaN took hold.
  std::vector<HarmlessOrigin> harmless;

  // A bad value that was absorbed, but of whose op the main origin is the gradient.
  std::optional<Value> hidden_forward;

  // There were too many bad values to follow each back, so only graver ones than before were.
  bool is_cut_short = false;
};

RootCause FindRootCause(const DataFlow& flow);

}  // namespace loupe
