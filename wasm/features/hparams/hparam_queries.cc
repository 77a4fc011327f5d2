// What runs are compared by: their hyperparameters, and figures of their metrics.
#include "features/hparams/figures.h"
#include "features/runs/series_lookup.h"
#include "workspace/scope.h"

namespace loupe {
namespace {

// Whether the run has the tag, and nothing in it to compare.
bool IsOnlyReserved(const Run& run, const std::string& tag) {
  const uint32_t id = tag == "hp_metric" ? run.series.Find(tag) : kNone;
  return id != kNone && !FiguresOf(run.series[id], /*purge=*/false).last;
}

Result<RunHparams> HparamsOf(const Scope& scope, const Nothing& /*arguments*/) {
  const Run& run = scope.run();
  RunHparams hparams = run.ReadHparams();
  std::erase_if(hparams.declared_metrics, [&run](const HparamDeclaration& metric) {
    return IsOnlyReserved(run, metric.name);
  });
  return hparams;
}

struct MetricFiguresRequest {
  std::vector<uint32_t> series;
  bool purge = true;
  LOUPE_FIELDS(MetricFiguresRequest, series, purge)
};

Result<std::vector<MetricFigures>> Figures(const Scope& scope,
                                           const MetricFiguresRequest& request) {
  std::vector<MetricFigures> figures;
  figures.reserve(request.series.size());
  for (const uint32_t id : request.series) {
    figures.push_back(FiguresOf(SeriesOf(scope, id), request.purge));
  }
  return figures;
}

const QueryGroup kHparamQueries([](QueryTable& table) {
  table.Add("run.hparams", HparamsOf, kForPages);
  table.Add("run.figures", Figures, kForPages);
});

}  // namespace
}  // namespace loupe
