#include "api/query.h"
#include "events/incidents.h"

namespace loupe {
namespace {

struct IncidentsRequest {
  bool purge = true;
  LOUPE_FIELDS(IncidentsRequest, purge)
};

Result<Incidents> IncidentsOf(const Scope& scope, const IncidentsRequest& request) {
  return FindIncidents(scope.run(), request.purge);
}

const QueryGroup kQueries([](QueryTable& table) { table.Add("run.incidents", IncidentsOf); });

}  // namespace
}  // namespace loupe
