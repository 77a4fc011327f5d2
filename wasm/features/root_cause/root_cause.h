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
  Harm harm = Harm::kNone;    // Of its last link.
  bool is_left_over = false;  // No op on record took that link.
  bool is_skipped = false;    // The program saw it, and left out the update.
};

// A bad value that came to nothing.
struct HarmlessOrigin {
  Link origin;
  std::optional<Value> absorber;
  bool is_skipped = false;
};

struct RootCause {
  Coverage coverage;
  std::optional<CandidateCause> main;  // Absent if no bad value did harm.
  std::vector<CandidateCause>
      others;  // With other origins, up to the step in which the NaN took hold.
  std::vector<HarmlessOrigin> harmless;

  // A selection, such as tf.where, kept the main origin's op from doing harm going forward, and the
  // harm came through its gradient.
  bool is_masked_forward = false;

  // The main origin's value was left in eager code, and a like one came in later as data.
  bool left_and_returned = false;

  // Eager code was given the main cause's value, and training went on with sound variables.
  bool may_be_skipped = false;

  // The bad values, of any of the causes, that the first call to spoil a variable wrote.
  std::vector<Value> first_written;

  // There were too many bad values to follow each one back. Past the limit, only those that did
  // worse harm than any before were followed.
  bool is_cut_short = false;
};

// Whether finite inputs gave the origin a result too large to hold.
bool IsOverflow(const DataFlow& flow, const Lineage& lineage);

// Reads no file, and cannot fail. VerdictOn() puts the result into words.
RootCause FindRootCause(const DataFlow& flow);

}  // namespace loupe
