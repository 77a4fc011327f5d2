#include <algorithm>
#include <tuple>

#include "base/sort.h"
#include "features/findings/first_layer.h"
#include "features/findings/incidents.h"
#include "features/findings/interruptions.h"
#include "workspace/scope.h"

namespace loupe {
namespace {

struct FindingsRequest {
  bool purge = true;
  uint32_t most_of_a_kind = 20;
  LOUPE_FIELDS(FindingsRequest, purge, most_of_a_kind)
};

std::vector<const Training*> AttemptsOf(const Scope& scope, const Training& training) {
  std::vector<const Training*> attempts;
  const auto has_restarted = [](const Attempt& attempt) {
    return attempt.restart_step.has_value();
  };
  if (training.split_from || std::ranges::none_of(training.attempts, has_restarted))
    return attempts;
  for (const Training& piece : scope.trainings().List(SplitBy::kAttempts)) {
    if (piece.split_from == training.name) attempts.push_back(&piece);
  }
  return attempts;
}

Result<Findings> FindingsOf(const Scope& scope, const FindingsRequest& request) {
  const Training& training = scope.training();
  const std::vector<CastMetric> cast = CastOf(training);
  Findings found = FindIncidents(cast, request.purge);
  std::vector<Finding>& findings = found.findings;
  for (std::vector<Finding> more :
       {FindStallsIn(training, cast), FindRestarts(training, cast, AttemptsOf(scope, training))}) {
    std::ranges::move(more, std::back_inserter(findings));
  }
  // Restarts stay in order of time.
  Sort(findings, {}, [](const Finding& finding) {
    return std::tuple(!finding.is_error, finding.kind,
                      finding.kind == FindingKind::kRestart ? 0 : finding.lead.spot.step);
  });
  std::map<FindingKind, uint32_t> counts;
  found.unlisted = std::erase_if(findings, [&](const Finding& finding) {
    return ++counts[finding.kind] > request.most_of_a_kind && !finding.is_error;
  });
  return found;
}

struct LayerRequest {
  double step = 0;
  LOUPE_FIELDS(LayerRequest, step)
};

Result<std::optional<Clue>> FirstLayer(const Scope& scope, const LayerRequest& request) {
  return FirstLayerToMove(scope.training(), request.step);
}

const QueryGroup kFindingQueries([](QueryTable& table) {
  table.Add("training.findings", FindingsOf, kForPages);
  table.Add("training.first_layer", FirstLayer, kForPages);
});

}  // namespace
}  // namespace loupe
