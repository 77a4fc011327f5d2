// What the queries of checkpoints share.
#pragma once

#include <string>

#include "model/weights/weights.h"
#include "workspace/scope.h"

namespace loupe {

// The entry of a key that a reply gave, in which invalid UTF-8 is spelled as ToUtf8() does.
Result<const WeightEntry*> EntryOf(const Weights& weights, const std::string& key);

// Adds damage that was found in a tensor's bytes to the unit's notices, once however often it is.
void ReportDamage(Unit& unit, const Weights& weights, const Problem& problem);

}  // namespace loupe
