// What the queries of checkpoints share.
#pragma once

#include <string>

#include "features/checkpoints/tree.h"
#include "model/weights/weights.h"
#include "workspace/scope.h"

namespace loupe {

// Finds the entry for a key in a request. Replies spell invalid UTF-8 as ToUtf8() does, so that
// spelling is accepted too. Fails with "bad_request" if there is no such tensor.
Result<const WeightEntry*> EntryOf(const Weights& weights, const std::string& key);

// The unit's tree, which is made on first use. It is valid until the query returns.
Result<const CheckpointTree*> TreeOf(const Scope& scope);

// Adds damage that was found in a tensor's bytes to the unit's problems, unless it is already
// there.
void ReportDamage(Unit& unit, const Weights& weights, const Problem& problem);

}  // namespace loupe
