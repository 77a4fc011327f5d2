#include "api/query.h"

namespace loupe {

void AddSummaryQueries(QueryTable& /*table*/) {}

}  // namespace loupe
