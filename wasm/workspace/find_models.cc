#include "workspace/finders.h"

namespace loupe {

void FindModels(const Paths& /*paths*/, const Heads& /*heads*/, Discovery& /*found*/) {}

}  // namespace loupe
