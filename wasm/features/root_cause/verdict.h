// Puts a root cause into words.
#pragma once

#include <string>
#include <vector>

#include "base/reflect.h"
#include "features/root_cause/root_cause.h"

namespace loupe {

enum class Outcome {
  kFound,        // There is a culprit.
  kUntraceable,  // Something did harm, and its origin is not on record.
  kHarmless,     // There are NaNs or infinities, and none did harm.
  kHealthy,
  kNoHealth,  // The dump does not say whether values are finite, or what matters never ran.
};
LOUPE_ENUM(Outcome, "found, untraceable, harmless, healthy, no_health")

enum class Confidence { kCertain, kLikely, kUnsure };
LOUPE_ENUM(Confidence, "certain, likely, unsure")

struct Verdict {
  Outcome outcome = Outcome::kHealthy;
  Confidence confidence = Confidence::kCertain;
  std::string headline;
  std::string reason;
  std::string remedy;
  std::string harm;                  // A sentence on what the bad value reached, or empty.
  std::vector<std::string> caveats;  // Why it is not more certain.
  std::string rerun;                 // Python that records what is lacking, or empty.
  LOUPE_FIELDS(Verdict, outcome, confidence, headline, reason, remedy, harm, caveats, rerun)
};

// `cause` must be FindRootCause(flow).
Verdict VerdictOn(const DataFlow& flow, const RootCause& cause);

}  // namespace loupe
