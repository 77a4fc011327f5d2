// A log's scalars as rows of a table, a piece at a time: tag after tag in order of first
// appearance, and each tag's points in reading order. The caller keeps the place, so any number of
// exports may be under way. A text log leaves out the tags that its training takes from another
// log.
#include <cmath>

#include "base/csv_cell.h"
#include "features/export/export.h"
#include "model/series/kept_points.h"
#include "model/series/run.h"
#include "model/training/training.h"
#include "workspace/scope.h"

namespace loupe {
namespace {

constexpr size_t kPieceBytes = 1 << 20;

struct TableCursor {
  uint32_t series = 0;
  uint32_t point = 0;
  LOUPE_FIELDS(TableCursor, series, point)
};

struct TableRequest {
  TableCursor from;
  bool purge = true;
  std::string run_name;  // For the first cell of CSV rows.
  SeriesChoice series;
  LOUPE_FIELDS(TableRequest, from, purge, run_name, series)
};

struct TableRow {
  const Series& series;
  uint32_t point;
  bool is_new_tag;
  bool is_superseded;
};

// Calls `add(row)` for each row until it returns false, which means that the
// piece is now full. Returns where the next piece begins, or nothing at the end.
template <typename Adder>
std::optional<TableCursor> WalkRows(const Scope& scope, const TableRequest& request, Adder add) {
  const TrainingLog& log = scope.log();
  const Run& run = *log.run;
  for (TableCursor at = request.from; at.series < run.series.size(); at = {at.series + 1, 0}) {
    const Series& series = run.series[at.series];
    if (!series.is_scalar() || !IsChosen(request.series, at.series)) continue;
    if (log.is_text && !scope.trainings().FateOf(log, series.tag()).is_shown) continue;
    const SupersededPoints superseded(scope.trainings(), log, series);
    const KeptPoints kept(series, request.purge);
    for (bool is_new_tag = true; at.point < series.size(); ++at.point) {
      if (!series.IsNumber(at.point) || !kept.Has(at.point)) continue;
      if (!add(TableRow{series, at.point, std::exchange(is_new_tag, false),
                        superseded.Has(at.point)})) {
        return TableCursor{at.series, at.point + 1};
      }
    }
  }
  return std::nullopt;
}

void AppendNumber(std::string& out, double number) {
  if (std::isfinite(number)) {
    AppendDouble(out, number);
  } else {
    out += SpellNonFinite(number);
  }
}

struct CsvPiece {
  Uint8Array text;
  std::optional<TableCursor> next;
  LOUPE_FIELDS(CsvPiece, text, next)
};

Result<CsvPiece> CsvRows(const Scope& scope, const TableRequest& request) {
  const bool is_text = scope.log().is_text;
  const std::string run_cell = CsvCell(request.run_name);
  CsvPiece piece;
  std::string& out = piece.text.bytes;
  std::string names;
  piece.next = WalkRows(scope, request, [&](const TableRow& row) {
    const auto& [series, point, is_new_tag, is_superseded] = row;
    if (is_new_tag) names = run_cell + ',' + CsvCell(series.tag()) + ',';
    out.append(names).append(std::to_string(series.step(point))) += ',';
    if (!is_text || !std::isnan(series.wall_time(point)))
      AppendNumber(out, series.wall_time(point));
    out += ',';
    if (const std::optional<WideInteger> integer = series.ExactInteger(point)) {
      out += SpellWideInteger(*integer);
    } else {
      AppendNumber(out, series.number(point));
    }
    out += is_superseded ? ",true\n" : ",false\n";
    return out.size() < kPieceBytes;
  });
  return piece;
}

struct TagRows {
  std::string tag;
  uint32_t rows = 0;
  LOUPE_FIELDS(TagRows, tag, rows)
};

struct ColumnsPiece {
  std::vector<TagRows> tags;
  Uint8Array steps;  // Little-endian int64.
  Float64Array wall_times;
  Float64Array values;
  Uint8Array superseded;  // 0 or 1.
  std::optional<TableCursor> next;
  LOUPE_FIELDS(ColumnsPiece, tags, steps, wall_times, values, superseded, next)
};

Result<ColumnsPiece> Columns(const Scope& scope, const TableRequest& request) {
  constexpr size_t kPieceRows = 1 << 15;
  ColumnsPiece piece;
  const auto add = [&piece](const TableRow& row) {
    const auto& [series, point, is_new_tag, is_superseded] = row;
    if (is_new_tag) piece.tags.push_back({series.tag()});
    ++piece.tags.back().rows;
    AppendRaw(piece.steps.bytes, series.step(point));
    piece.wall_times.push_back(series.wall_time(point));
    piece.values.push_back(series.number(point));
    piece.superseded.bytes += static_cast<char>(is_superseded);
    return piece.values.size() < kPieceRows;
  };
  piece.next = WalkRows(scope, request, add);
  return piece;
}

const QueryGroup kTableQueries([](QueryTable& table) {
  table.Add("run.csv", CsvRows, kForPages);
  table.Add("run.columns", Columns, kForPages);
});

}  // namespace
}  // namespace loupe
