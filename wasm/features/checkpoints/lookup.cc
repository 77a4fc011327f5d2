#include "features/checkpoints/lookup.h"

#include <set>

#include "base/text.h"

namespace loupe {
namespace {

struct ReportedDamage {
  std::set<std::string> messages;
};

}  // namespace

Result<const WeightEntry*> EntryOf(const Weights& weights, const std::string& key) {
  if (const WeightEntry* entry = weights.Find(key)) return entry;
  for (const WeightEntry& entry : weights.entries) {
    if (!IsUtf8(entry.key) && ToUtf8(entry.key) == key) return &entry;
  }
  return BadRequest("This checkpoint has no tensor " + Quoted(key) + ".");
}

Result<const CheckpointTree*> TreeOf(const Scope& scope) {
  ASSIGN_OR_RETURN(const Weights* weights, scope.weights());
  std::optional<CheckpointTree>& tree = scope.Cached<CheckpointTree>();
  if (!tree) tree.emplace(*weights);
  return &*tree;
}

void ReportDamage(Unit& unit, const Weights& weights, const Problem& problem) {
  std::optional<ReportedDamage>& reported = unit.Cached<ReportedDamage>();
  if (!reported) {
    reported.emplace();
    for (const Problem& known : weights.problems) {
      reported->messages.insert(known.path + known.message);
    }
  }
  if (reported->messages.insert(problem.path + problem.message).second) unit.Report(problem);
}

}  // namespace loupe
