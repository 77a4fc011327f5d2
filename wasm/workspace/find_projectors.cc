#include "workspace/finders.h"

namespace loupe {

void FindProjectors(const Paths& /*paths*/, const Heads& /*heads*/, Discovery& /*found*/) {}

}  // namespace loupe
