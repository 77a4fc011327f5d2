#include "features/findings/incidents.h"
#include "workspace/scope.h"

namespace loupe {
namespace {

struct IncidentsRequest {
  bool purge = true;
  uint32_t most_listed = 4;
  LOUPE_FIELDS(IncidentsRequest, purge, most_listed)
};

Result<Incidents> IncidentsOf(const Scope& scope, const IncidentsRequest& request) {
  return FindIncidents(scope.training(), request.purge, request.most_listed);
}

const QueryGroup kIncidentQueries([](QueryTable& table) {
  table.Add("training.incidents", IncidentsOf, kForPages);
});

}  // namespace
}  // namespace loupe
