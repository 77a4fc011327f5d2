#include "api/query.h"

namespace loupe {

void AddHparamQueries(QueryTable& /*table*/) {}

}  // namespace loupe
