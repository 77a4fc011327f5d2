// What the views of histograms, images, audio, text, PR curves and meshes ask.
#include <cmath>

#include "api/query.h"
#include "plugins/histogram_chart.h"
#include "plugins/media.h"
#include "plugins/mesh.h"
#include "plugins/points.h"
#include "plugins/pr_curve.h"
#include "plugins/text_page.h"

namespace loupe {
namespace {

struct StepNeighboursRequest {
  std::vector<uint32_t> series;
  bool purge = true;
  std::optional<double> step;  // Absent for one beyond all others.
  LOUPE_FIELDS(StepNeighboursRequest, series, purge, step)
};

Result<StepNeighbours> Steps(const Scope& scope, const StepNeighboursRequest& request) {
  StepNeighbours neighbours;
  for (const uint32_t id : request.series) {
    AddNeighbours(scope.series(id), request.purge, request.step.value_or(HUGE_VAL), neighbours);
  }
  return neighbours;
}

Result<PointList> Points(const Scope& scope, const PointListRequest& request) {
  return ListPoints(scope.series(request.series), request);
}

// A long series takes many queries to read. Ask again until there is a chart.
struct HistogramProgress {
  double share_read = 1;
  std::optional<HistogramChart> chart;
  LOUPE_FIELDS(HistogramProgress, share_read, chart)
};

Result<HistogramProgress> Histograms(const Scope& scope, const HistogramRequest& request) {
  const Series& series = scope.series(request.series);
  HistogramDigest& digest = scope.memo.histograms.Use(scope.unit_id, request.series, series.size());
  if (const auto problem = digest.Advance(scope.run(), series)) return *problem;
  if (digest.size() < series.size()) {
    return HistogramProgress{static_cast<double>(digest.size()) / series.size()};
  }
  return HistogramProgress{1, DrawHistograms(series, digest, request)};
}

struct MediaRequest {
  SeriesPoint of;
  uint64_t first = 0;
  uint32_t count = 1;
  LOUPE_FIELDS(MediaRequest, of, first, count)
};

Result<MediaBatch> Images(const Scope& scope, const MediaRequest& request) {
  const Result<Tensor> tensor = SummaryTensor(scope, request.of);
  if (!tensor) return tensor.problem();
  return ReadImages(*tensor, request.first, request.count);
}

Result<MediaBatch> Audio(const Scope& scope, const MediaRequest& request) {
  const Result<Tensor> tensor = SummaryTensor(scope, request.of);
  if (!tensor) return tensor.problem();
  return ReadClips(*tensor, request.first, request.count);
}

struct TextPageRequest {
  SeriesPoint of;
  TextCursor from;
  LOUPE_FIELDS(TextPageRequest, of, from)
};

Result<TextPage> Text(const Scope& scope, const TextPageRequest& request) {
  const Result<Tensor> tensor = SummaryTensor(scope, request.of);
  if (!tensor) return tensor.problem();
  return ReadTextPage(*tensor, request.from);
}

Result<PrCurve> PrCurveOf(const Scope& scope, const SeriesPoint& at) {
  const Result<Tensor> tensor = SummaryTensor(scope, at);
  if (!tensor) return tensor.problem();
  return ReadPrCurve(*tensor);
}

struct MeshRequest {
  SeriesPoint of;  // Of the vertices.
  uint64_t member = 0;
  LOUPE_FIELDS(MeshRequest, of, member)
};

Result<MeshGeometry> Mesh(const Scope& scope, const MeshRequest& request) {
  const Series& series = scope.series(request.of.series);
  const uint32_t point = Scope::Checked(request.of.point, series.size(), "point");
  return ReadMesh(scope.run(), series, point, request.member);
}

const QueryGroup kQueries([](QueryTable& table) {
  table.Add("summary.steps", Steps);
  table.Add("summary.points", Points);
  table.Add("summary.histograms", Histograms);
  table.Add("summary.images", Images);
  table.Add("summary.audio", Audio);
  table.Add("summary.text", Text);
  table.Add("summary.pr_curve", PrCurveOf);
  table.Add("summary.mesh", Mesh);
});

}  // namespace
}  // namespace loupe
