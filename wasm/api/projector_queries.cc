// A projector's config, and the labels of its embeddings. The points are in embedding_queries.cc,
// since they may belong to a checkpoint in another engine.
#include "api/open_projector.h"
#include "api/query.h"
#include "base/download_mark.h"
#include "base/text.h"
#include "projector/config_paths.h"
#include "projector/label_uses.h"
#include "projector/plain_text.h"
#include "projector/vectors.h"

namespace loupe {

Result<const OpenProjector*> ProjectorOf(Unit& unit) {
  if (unit.plan().kind != UnitKind::kProjector) throw std::out_of_range("no such projector");
  std::optional<OpenProjector>& kept = unit.Kept<OpenProjector>();
  if (kept) return &*kept;
  if (unit.files().empty() ||
      !WithoutDownloadMark(unit.files()[0].path()).ends_with(kProjectorConfigName)) {
    return Problem{.code = "unreadable", .message = "its projector_config.pbtxt cannot be read."};
  }
  FilesByPath files;
  for (const File& file : unit.files()) files[file.path()] = &file;
  Result<ProjectorConfig> config = ReadProjectorConfig(unit.files()[0], files);
  if (!config) return config.problem();
  Diagnostics folded;
  for (const Problem& problem : config->problems) folded.Report(problem);
  for (const Problem& problem : folded.problems()) unit.ReportOnce(problem);
  kept = {std::move(files), std::move(*config)};
  return &*kept;
}

namespace {

constexpr size_t kMostListed = 500;
constexpr size_t kMostLabelBytes = 2000;

Result<ProjectorConfig> Summary(const Scope& scope, const Nothing& /*arguments*/) {
  const Result<const OpenProjector*> projector = ProjectorOf(scope.unit());
  if (!projector) return projector.problem();
  return (*projector)->config;
}

struct LabelSource {
  std::string path;
  uint32_t points = 0;  // Of the embedding.
  LOUPE_FIELDS(LabelSource, path, points)
};

struct KeptLabels {
  LabelSource source;
  Labels labels;
};

Result<const Labels*> LabelsOf(const Scope& scope, const LabelSource& source) {
  Scope::Checked(source.points, kMaxEmbeddingPoints + 1, "embedding");
  const Result<const OpenProjector*> projector = ProjectorOf(scope.unit());
  if (!projector) return projector.problem();
  std::optional<KeptLabels>& kept = scope.unit().Kept<KeptLabels>();
  if (kept && kept->source.Fields() == source.Fields()) return &kept->labels;
  const auto text = ReadText(*(*projector)->files.at(source.path), kMaxLabelFileBytes);
  if (!text) return text.problem();
  kept = {source, Labels::Parse(*text, source.points)};
  return &kept->labels;
}

struct LabelOverview {
  std::vector<std::string> columns;
  uint32_t name_by = 0;
  std::optional<uint32_t> colour_by;
  std::optional<Problem> problem;  // The labels are shown all the same.
  LOUPE_FIELDS(LabelOverview, columns, name_by, colour_by, problem)
};

Result<LabelOverview> Overview(const Scope& scope, const LabelSource& source) {
  const Result<const Labels*> found = LabelsOf(scope, source);
  if (!found) return found.problem();
  const Labels& labels = **found;
  LabelOverview overview{labels.columns(), ColumnToNameBy(labels), ColumnToColourBy(labels)};
  if (labels.size() != source.points) {
    overview.problem = {"bad_labels", source.path, 0,
                        "has " + Counted(labels.size(), "label") + " for " +
                            Counted(source.points, "point") +
                            ". They are paired from the top, which may be wrong. A file of several "
                            "columns needs a header, and a file of one must have none."};
  } else if (labels.overfull_rows() > 0) {
    overview.problem = {"bad_labels", source.path, 0,
                        "has " + Counted(labels.overfull_rows(), "line") + " with more than its " +
                            Counted(labels.columns().size(), "column") +
                            ". The extra cells are left out."};
  }
  if (overview.problem) scope.unit().ReportOnce(*overview.problem);
  return overview;
}

struct LabelRows {
  LabelSource source;
  std::vector<uint32_t> points;
  std::optional<uint32_t> column;  // All, if absent.
  LOUPE_FIELDS(LabelRows, source, points, column)
};

Result<std::vector<std::vector<std::string>>> Rows(const Scope& scope, const LabelRows& request) {
  const Result<const Labels*> labels = LabelsOf(scope, request.source);
  if (!labels) return labels.problem();
  const size_t first = request.column.value_or(0);
  const size_t end = request.column ? first + 1 : (*labels)->columns().size();
  std::vector<std::vector<std::string>> rows;
  for (const uint32_t point : request.points) {
    std::vector<std::string>& cells = rows.emplace_back();
    for (size_t column = first; column < end; ++column) {
      cells.push_back(ToUtf8((*labels)->At(point, column).substr(0, kMostLabelBytes)));
    }
  }
  return rows;
}

struct LabelColumn {
  LabelSource source;
  uint32_t column = 0;
  std::string text;  // To search for.
  LOUPE_FIELDS(LabelColumn, source, column, text)
};

Result<PointColours> Colours(const Scope& scope, const LabelColumn& request) {
  const Result<const Labels*> labels = LabelsOf(scope, request.source);
  if (!labels) return labels.problem();
  return ColourByColumn(**labels, request.column, request.source.points);
}

struct LabelMatches {
  uint32_t count = 0;
  std::vector<uint32_t> best;
  Uint8Array mask;  // For each point, 1 if it matches.
  LOUPE_FIELDS(LabelMatches, count, best, mask)
};

Result<LabelMatches> Search(const Scope& scope, const LabelColumn& request) {
  const Result<const Labels*> labels = LabelsOf(scope, request.source);
  if (!labels) return labels.problem();
  LabelMatches matches;
  matches.best = SearchLabels(**labels, request.column, request.source.points, request.text);
  matches.count = matches.best.size();
  matches.mask.bytes.resize(request.source.points);
  for (const uint32_t point : matches.best) matches.mask.bytes[point] = 1;
  matches.best.resize(std::min(matches.best.size(), kMostListed));
  return matches;
}

const QueryGroup kQueries([](QueryTable& table) {
  table.Add("projector.summary", Summary);
  table.Add("projector.labels", Overview);
  table.Add("projector.rows", Rows);
  table.Add("projector.colours", Colours);
  table.Add("projector.search", Search);
});

}  // namespace
}  // namespace loupe
