#pragma once

#include "api/scope.h"
#include "checkpoint/checkpoint.h"

namespace loupe {

// The checkpoint of a unit, opened on first use; may be pending. It lives as long as anything else
// in the unit's Kept(). Throws for a unit of another kind.
Result<const Checkpoint*> CheckpointOf(Unit& unit);
inline Result<const Checkpoint*> CheckpointOf(const Scope& scope) {
  return CheckpointOf(scope.unit());
}

// The entry of a key that a reply gave, in which invalid UTF-8 is spelled as ToUtf8() does.
Result<const BundleEntry*> EntryOf(const Checkpoint& checkpoint, const std::string& key);

// Adds damage that was found in a tensor's bytes to the unit's notices, once however often it is.
void ReportDamage(Unit& unit, const Problem& problem);

}  // namespace loupe
