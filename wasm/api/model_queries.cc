#include "api/query.h"
#include "graph/model_file.h"

namespace loupe {
namespace {

struct ModelSummary {
  ModelFormat format = ModelFormat::kGraphDef;
  uint64_t bytes = 0;
  LOUPE_FIELDS(ModelSummary, format, bytes)
};

// A frozen graph holds its weights, so it is parsed only once a view asks for it.
Result<ModelSummary> Summarise(const Scope& scope, const Nothing& /*arguments*/) {
  const File& file = scope.unit().files().at(0);
  const Result<ModelFormat> format = FormatOfModel(file);
  if (!format) return format.problem();
  return ModelSummary{*format, file.size()};
}

const QueryGroup kQueries([](QueryTable& table) { table.Add("model.summary", Summarise); });

}  // namespace
}  // namespace loupe
