#include "workspace/finders.h"

namespace loupe {

void FindCheckpoints(const Paths& /*paths*/, const Heads& /*heads*/, Discovery& /*found*/) {}

}  // namespace loupe
