// The history of a training's metric as the library gives it: unreduced, and by range.
#include "base/text.h"
#include "features/library/library_tensor.h"
#include "model/training/training.h"
#include "workspace/scope.h"

namespace loupe {
namespace {

constexpr uint32_t kPageOfHistory = 1 << 18;

struct HistoryRange {
  std::string metric;
  IndexRange range;  // Among all its points, in order of writing.
  LOUPE_FIELDS(HistoryRange, metric, range)
};

struct HistoryColumns {
  Float64Array steps;
  Float64Array wall_times;
  Float64Array values;
  Float64Array attempts;
  Float64Array writers;
  Uint8Array superseded;
  LOUPE_FIELDS(HistoryColumns, steps, wall_times, values, attempts, writers, superseded)
};

Result<HistoryColumns> HistoryOfMetric(const Scope& scope, const HistoryRange& request) {
  const std::vector<Metric> metrics = MetricsOf(scope.training());
  const auto metric =
      std::ranges::find_if(metrics, [&](const Metric& m) { return m.name == request.metric; });
  if (metric == metrics.end())
    return BadRequest("There is no metric " + Quoted(request.metric) + ".");
  const Series& series = metric->series;
  const uint32_t end = PageEnd(request.range, series.size(), kPageOfHistory);
  HistoryColumns columns;
  uint32_t row = 0;
  for (const JudgedStretch& stretch : series.Course()) {
    for (uint32_t point = stretch.begin; point < stretch.end && row < end; ++point) {
      if (row++ < request.range.begin) continue;
      if (!series.IsNumber(point)) {
        return Problem{.code = "not_scalar",
                       .message = "Metric " + Quoted(request.metric) +
                                  " is not one number at step " +
                                  std::to_string(series.step(point)) + "."};
      }
      columns.steps.push_back(static_cast<double>(series.step(point)));
      columns.wall_times.push_back(series.wall_time(point));
      columns.values.push_back(series.number(point));
      columns.attempts.push_back(stretch.attempt);
      columns.writers.push_back(stretch.writer);
      columns.superseded.bytes += static_cast<char>(stretch.Supersedes(series.step(point)));
    }
  }
  return columns;
}

const QueryGroup kLibraryTrainingQueries([](QueryTable& table) {
  table.Add("library.history", HistoryOfMetric);
});

}  // namespace
}  // namespace loupe
