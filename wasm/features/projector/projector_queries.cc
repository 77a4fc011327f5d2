// A projector's config, and the labels of its embeddings. The points are in embedding_queries.cc,
// since they may belong to a checkpoint in another engine.
#include "base/text.h"
#include "features/projector/label_uses.h"
#include "features/projector/vectors.h"
#include "io/plain_text.h"
#include "model/embedding/projector.h"
#include "workspace/scope.h"

namespace loupe {
namespace {

constexpr size_t kMostListed = 500;
constexpr size_t kMostLabelBytes = 2000;

Result<ProjectorConfig> Summary(const Scope& scope, const Nothing& /*arguments*/) {
  ASSIGN_OR_RETURN(const Projector* projector, scope.projector());
  return projector->config;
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
  ASSIGN_OR_RETURN(const Projector* projector, scope.projector());
  std::optional<KeptLabels>& kept = scope.Cached<KeptLabels>();
  if (kept && kept->source.Fields() == source.Fields()) return &kept->labels;
  ASSIGN_OR_RETURN(const std::string text,
                   ReadText(*projector->files.at(source.path), kMaxLabelFileBytes));
  kept = {source, Labels::Parse(text, source.points)};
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
  ASSIGN_OR_RETURN(const Labels* labels, LabelsOf(scope, source));
  LabelOverview overview{labels->columns(), ColumnToNameBy(*labels), ColumnToColourBy(*labels)};
  if (labels->size() != source.points) {
    overview.problem = {"bad_labels", source.path, 0,
                        "has " + Counted(labels->size(), "label") + " for " +
                            Counted(source.points, "point") +
                            ". They are paired from the top, which may be wrong. A file of several "
                            "columns needs a header, and a file of one must have none."};
  } else if (labels->overfull_rows() > 0) {
    overview.problem = {"bad_labels", source.path, 0,
                        "has " + Counted(labels->overfull_rows(), "line") + " with more than its " +
                            Counted(labels->columns().size(), "column") +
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
  ASSIGN_OR_RETURN(const Labels* labels, LabelsOf(scope, request.source));
  const size_t first = request.column.value_or(0);
  const size_t end = request.column ? first + 1 : labels->columns().size();
  std::vector<std::vector<std::string>> rows;
  for (const uint32_t point : request.points) {
    std::vector<std::string>& cells = rows.emplace_back();
    for (size_t column = first; column < end; ++column) {
      cells.push_back(ToUtf8(labels->At(point, column).substr(0, kMostLabelBytes)));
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
  ASSIGN_OR_RETURN(const Labels* labels, LabelsOf(scope, request.source));
  return ColourByColumn(*labels, request.column, request.source.points);
}

struct LabelMatches {
  uint32_t count = 0;
  std::vector<uint32_t> best;
  Uint8Array mask;  // For each point, 1 if it matches.
  LOUPE_FIELDS(LabelMatches, count, best, mask)
};

Result<LabelMatches> Search(const Scope& scope, const LabelColumn& request) {
  ASSIGN_OR_RETURN(const Labels* labels, LabelsOf(scope, request.source));
  LabelMatches matches;
  matches.best = SearchLabels(*labels, request.column, request.source.points, request.text);
  matches.count = matches.best.size();
  matches.mask.bytes.resize(request.source.points);
  for (const uint32_t point : matches.best) matches.mask.bytes[point] = 1;
  matches.best.resize(std::min(matches.best.size(), kMostListed));
  return matches;
}

const QueryGroup kProjectorQueries([](QueryTable& table) {
  table.Add("projector.summary", Summary, kForPages);
  table.Add("projector.labels", Overview, kForPages);
  table.Add("projector.rows", Rows, kForPages);
  table.Add("projector.colours", Colours, kForPages);
  table.Add("projector.search", Search, kForPages);
});

}  // namespace
}  // namespace loupe
