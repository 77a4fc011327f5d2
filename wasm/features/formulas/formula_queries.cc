// What a formula needs beside the queries of charts, which compute it.
#include "features/formulas/derived.h"
#include "features/formulas/formula.h"
#include "workspace/scope.h"

namespace loupe {
namespace {

struct FormulaText {
  std::string formula;
  std::vector<std::string> known;  // The metrics of all open runs. If empty, any name passes.
  LOUPE_FIELDS(FormulaText, formula, known)
};

struct FormulaCheck {
  std::vector<std::string> metrics;
  std::vector<std::string> baseline_metrics;
  std::optional<FormulaMistake> mistake;
  LOUPE_FIELDS(FormulaCheck, metrics, baseline_metrics, mistake)
};

Result<FormulaCheck> CheckFormula(const Scope& /*scope*/, const FormulaText& request) {
  Formula formula = ParseFormula(request.formula, request.known);
  return FormulaCheck{std::move(formula.metrics), std::move(formula.baseline_metrics),
                      std::move(formula.mistake)};
}

struct MetricRequest {
  std::string metric;
  bool purge = true;
  LOUPE_FIELDS(MetricRequest, metric, purge)
};

Result<MetricPoints> BaselinePoints(const Scope& scope, const MetricRequest& request) {
  return PointsOfMetric(scope.training(), request.metric, request.purge);
}

const QueryGroup kFormulaQueries([](QueryTable& table) {
  table.Add("formula.check", CheckFormula, kForPages);
  table.Add("training.points", BaselinePoints, kForPages);
});

}  // namespace
}  // namespace loupe
