// Judges whether a bad value, one with a NaN or an infinity, did any harm.
#pragma once

#include <optional>

#include "features/data_flow/data_flow.h"

namespace loupe {

// What a bad value did by itself, apart from making later values bad. In order of severity.
enum class Harm {
  kNone,
  kLooseEnd,     // Nothing on record uses it: a gradient that nobody asked for, say.
  kInfEscapes,   // An infinity reached the user: a loss, a metric or another result.
  kInfPersists,  // An infinity reached a variable.
  kNaNEscapes,   // A NaN reached the user.
  kNaNPersists,  // A NaN reached a variable.
};

struct Impact {
  Harm harm = Harm::kNone;
  bool is_absorbed = false;       // An op took it and gave something finite.
  std::optional<Value> absorber;  // That op's output, if it is recorded.
  bool is_checked = false;        // The program tested it for NaN or infinity.
  bool is_left_over = false;      // No op on record took it.
};

// Looks only at the direct uses of the bad value `value`.
Impact ImpactOf(const DataFlow& flow, Value value);

// Whether an eager op of that family takes the value.
bool IsTakenBy(const DataFlow& flow, Value value, OpFamily family);

// Whether a recorder has marked the value as a loss, or a loss takes it.
bool IsTakenAsLoss(const DataFlow& flow, Value value);

// Whether the counts show that no element is finite. A mask always leaves some that are.
bool IsWhollyBad(const Health& health);

}  // namespace loupe
