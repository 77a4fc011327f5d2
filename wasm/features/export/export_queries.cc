// The job behind `tensorloupe export --format json`, for one unit, or one log of a training.
#include "features/export/export.h"

namespace loupe {
namespace {

struct ExportOptions {
  bool purge = true;
  SeriesChoice series;
  LOUPE_FIELDS(ExportOptions, purge, series)
};

// Each step gives the next piece of the unit's JSON. The last piece is empty.
struct ExportJob final : Job<Uint8Array> {
  Result<JobStep<Uint8Array>> Step() override {
    constexpr size_t kPieceBytes = 1 << 20;
    std::optional<std::string> piece = stream.Drain(kPieceBytes);
    if (!piece) return Pending();
    const bool is_done = piece->empty();
    return JobStep<Uint8Array>{{std::move(*piece)}, 0, is_done};
  }

  JsonStream stream;
};

NewJob<Uint8Array> BeginExport(const Scope& scope, const ExportOptions& options) {
  Unit& unit = scope.unit();
  auto job = std::make_unique<ExportJob>();
  if (unit.contents().trainings() != nullptr) {
    ExportLog(scope, options.purge, options.series, job->stream);
  } else if (unit.contents().dump() != nullptr) {
    ExportDump(scope, job->stream);
  } else {
    ASSIGN_OR_RETURN(const Weights* weights, scope.weights());
    ExportCheckpoint(unit, *weights, job->stream);
  }
  return {std::move(job)};
}

const QueryGroup kExportQueries([](QueryTable& table) {
  table.AddJob("unit.export", BeginExport);
});

}  // namespace
}  // namespace loupe
