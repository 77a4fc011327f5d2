#include "workspace/scope.h"

namespace loupe {
namespace {

struct ModelSummary {
  uint64_t bytes = 0;
  LOUPE_FIELDS(ModelSummary, bytes)
};

// A frozen graph holds its weights, so it is parsed only once a view asks for it.
Result<ModelSummary> Summarise(const Scope& scope, const Nothing& /*arguments*/) {
  return ModelSummary{scope.unit().files().at(0).size()};
}

const QueryGroup kModelQueries([](QueryTable& table) {
  table.Add("model.summary", Summarise, kForPages);
});

}  // namespace
}  // namespace loupe
