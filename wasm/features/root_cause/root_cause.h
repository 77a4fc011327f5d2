// Finds the op that first turned healthy inputs into the bad value that did harm.
// docs/root-cause.md describes the method and its limits.
#pragma once

#include <optional>
#include <vector>

#include "features/root_cause/coverage.h"
#include "features/root_cause/impact.h"
#include "features/root_cause/lineage.h"

namespace loupe {

// A bad value that did harm, with the chain back to its origin.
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
  std::optional<CandidateCause> main;  // Absent if no bad value did harm.
  std::vector<CandidateCause>
      others;  // With other origins, up to the step in which the NaN took hold.
  std::vector<HarmlessOrigin> harmless;

  // A bad value of the forward pass that was absorbed, as by tf.where, but whose op's gradient is
  // the main origin.
  std::optional<Value> hidden_forward;

  // There were too many bad values to follow each one back. Past the limit, only those that did
  // worse harm than any before were followed.
  bool is_cut_short = false;
};

// Reads no file, and cannot fail. VerdictOn() puts the result into words.
RootCause FindRootCause(const DataFlow& flow);

}  // namespace loupe
