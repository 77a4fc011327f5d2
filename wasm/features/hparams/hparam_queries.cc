// What runs are compared by: their hyperparameters, and statistics of their metrics.
#include "features/hparams/metric_stats.h"
#include "features/runs/series_lookup.h"
#include "model/training/secrets.h"
#include "workspace/scope.h"

namespace loupe {
namespace {

// Whether the run has the tag, and nothing in it to compare.
bool IsOnlyReserved(const Run& run, const std::string& tag) {
  const uint32_t id = tag == "hp_metric" ? run.series.Find(tag) : kNone;
  return id != kNone && !StatsOf(run.series[id], /*purge=*/false).last;
}

Result<RunHparams> HparamsOf(const Scope& scope, const Nothing& /*arguments*/) {
  const Run& run = scope.run();
  RunHparams hparams = run.ReadHparams(run.series);
  for (Setting& setting : hparams.settings) {
    MaskSecrets(setting.key, setting);
    hparams.values.push_back({setting.key, setting.Spelled()});
    if (setting.kind == Setting::Kind::kNumber) hparams.values.back().number = setting.number;
  }
  std::erase_if(hparams.declared_metrics, [&run](const HparamDeclaration& metric) {
    return IsOnlyReserved(run, metric.name);
  });
  return hparams;
}

struct MetricStatsRequest {
  std::vector<uint32_t> series;
  bool purge = true;
  LOUPE_FIELDS(MetricStatsRequest, series, purge)
};

Result<std::vector<MetricStats>> Stats(const Scope& scope, const MetricStatsRequest& request) {
  std::vector<MetricStats> stats;
  stats.reserve(request.series.size());
  for (const uint32_t id : request.series) {
    stats.push_back(StatsOf(SeriesOf(scope, id), request.purge));
  }
  return stats;
}

const QueryGroup kHparamQueries([](QueryTable& table) {
  table.Add("run.hparams", HparamsOf, kForPages);
  table.Add("run.metric_stats", Stats, kForPages);
});

}  // namespace
}  // namespace loupe
