// What the views of histograms, images, audio, text, PR curves and meshes ask.
#include <cmath>

#include "features/runs/series_lookup.h"
#include "features/summaries/distribution_cache.h"
#include "features/summaries/histogram_chart.h"
#include "features/summaries/media.h"
#include "features/summaries/mesh.h"
#include "features/summaries/points.h"
#include "features/summaries/pr_curve.h"
#include "features/summaries/text_page.h"
#include "model/training/config.h"
#include "workspace/scope.h"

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
    AddNeighbours(SeriesOf(scope, id), request.purge, request.step.value_or(HUGE_VAL), neighbours);
  }
  return neighbours;
}

Result<PointList> Points(const Scope& scope, const PointListRequest& request) {
  return ListPoints(SeriesOf(scope, request.series), request);
}

// Reads the histograms that no earlier job has read. Only the last step has a chart.
class HistogramJob final : public Job<std::optional<HistogramChart>> {
 public:
  HistogramJob(const Scope& scope, const HistogramRequest& request)
      : scope_(scope), request_(request) {}

  Result<JobStep<std::optional<HistogramChart>>> Step() override {
    const Series& series = SeriesOf(scope_, request_.series);
    std::optional<DistributionCache>& cache = scope_.workspace.Cached<DistributionCache>();
    if (!cache) cache.emplace();
    DistributionSeries& distributions =
        cache->Use(scope_.unit_id, scope_.address, request_.series, series.size());
    if (const auto problem = distributions.Advance(scope_.run(), series)) return *problem;
    JobStep<std::optional<HistogramChart>> step{std::nullopt,
                                                ShareOf(distributions.size(), series.size()),
                                                distributions.size() == series.size()};
    if (step.is_done) step.value = DrawHistograms(series, distributions, request_);
    return step;
  }

  bool survives_reading() const override { return true; }

 private:
  Scope scope_;
  HistogramRequest request_;
};

NewJob<std::optional<HistogramChart>> BeginHistograms(const Scope& scope,
                                                      const HistogramRequest& request) {
  return {std::make_unique<HistogramJob>(scope, request)};
}

struct MediaRequest {
  SeriesPoint of;
  uint64_t first = 0;
  uint32_t count = 1;
  LOUPE_FIELDS(MediaRequest, of, first, count)
};

Result<MediaBatch> Images(const Scope& scope, const MediaRequest& request) {
  ASSIGN_OR_RETURN(const Tensor tensor, SummaryTensor(scope, request.of));
  return ReadImages(tensor, request.first, request.count);
}

Result<MediaBatch> Audio(const Scope& scope, const MediaRequest& request) {
  ASSIGN_OR_RETURN(const Tensor tensor, SummaryTensor(scope, request.of));
  return ReadClips(tensor, request.first, request.count);
}

struct TextPageRequest {
  SeriesPoint of;
  TextCursor from;
  LOUPE_FIELDS(TextPageRequest, of, from)
};

Result<TextPage> Text(const Scope& scope, const TextPageRequest& request) {
  ASSIGN_OR_RETURN(const Tensor tensor, SummaryTensor(scope, request.of));
  if (tensor.dtype() != DType::kString || tensor.size() != 1) {
    return ReadTextPage(tensor, request.from);
  }
  std::optional<std::string> masked =
      scope.configs().MaskedSummary(SeriesOf(scope, request.of.series).tag(), tensor.Element(0));
  if (!masked) return ReadTextPage(tensor, request.from);
  ASSIGN_OR_RETURN(const Tensor shown, Tensor::OfStrings(tensor.shape(), {*std::move(masked)}));
  return ReadTextPage(shown, request.from);
}

Result<PrCurve> PrCurveOf(const Scope& scope, const SeriesPoint& at) {
  ASSIGN_OR_RETURN(const Tensor tensor, SummaryTensor(scope, at));
  return ReadPrCurve(tensor);
}

struct MeshRequest {
  SeriesPoint of;  // Of the vertices.
  uint64_t member = 0;
  LOUPE_FIELDS(MeshRequest, of, member)
};

Result<MeshGeometry> Mesh(const Scope& scope, const MeshRequest& request) {
  const Series& series = SeriesOf(scope, request.of.series);
  const uint32_t point = Scope::Checked(request.of.point, series.size(), "point");
  return ReadMesh(scope.run(), series, point, request.member);
}

const QueryGroup kSummaryQueries([](QueryTable& table) {
  table.Add("summary.steps", Steps, kForPages);
  table.Add("summary.points", Points, kForPages);
  table.AddJob("summary.histograms", BeginHistograms, kForPages);
  table.Add("summary.images", Images, kForPages);
  table.Add("summary.audio", Audio, kForPages);
  table.Add("summary.text", Text, kForPages);
  table.Add("summary.pr_curve", PrCurveOf, kForPages);
  table.Add("summary.mesh", Mesh, kForPages);
});

}  // namespace
}  // namespace loupe
