#include "api/query.h"

#include <cstdlib>

namespace loupe {

void QueryTable::Insert(const char* name, const Query& query) {
  if (!queries_.emplace(name, query).second) std::abort();  // Two queries have this name.
}

QueryTable& AllQueries() {
  static QueryTable table;
  return table;
}

}  // namespace loupe
