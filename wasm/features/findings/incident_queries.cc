#include "features/findings/incidents.h"
#include "model/series/run.h"
#include "workspace/scope.h"

namespace loupe {
namespace {

struct IncidentsRequest {
  bool purge = true;
  LOUPE_FIELDS(IncidentsRequest, purge)
};

Result<Incidents> IncidentsOf(const Scope& scope, const IncidentsRequest& request) {
  return FindIncidents(scope.run(), request.purge);
}

const QueryGroup kIncidentQueries([](QueryTable& table) {
  table.Add("run.incidents", IncidentsOf, kForPages);
});

}  // namespace
}  // namespace loupe
