// The filtered list of a dump's traces or executions.
#include "features/debugger/digest.h"
#include "features/debugger/tallies.h"
#include "features/debugger/value_lookup.h"
#include "workspace/scope.h"

namespace loupe {
namespace {

constexpr uint32_t kMostRowsPerPage = 10'000;

const Selection& Select(const Scope& scope, const RecordFilter& filter) {
  struct Last {
    uint32_t unit;
    uint64_t record_count;
    Selection selection;
  };
  const Dump& dump = scope.dump();
  std::optional<Last>& last = scope.workspace.Cached<Last>();
  if (!last || last->unit != scope.unit_id || last->record_count != dump.record_count ||
      last->selection.filter() != filter) {
    last.reset();
    last.emplace(Last{scope.unit_id, dump.record_count, {dump, filter}});
  }
  return last->selection;
}

// An execution is represented by its worst output.
Value ValueAt(const Dump& dump, const Selection& selection, uint32_t row) {
  if (selection.filter().list == RecordList::kTraces) return TraceValue(selection[row]);
  Value worst = EagerValue(selection[row], 0);
  for (uint32_t position = 1; position < dump.executions[worst.index].stored.size(); ++position) {
    const Value value = EagerValue(worst.index, position);
    if (ConditionOf(FaultsOf(dump, value)) > ConditionOf(FaultsOf(dump, worst))) worst = value;
  }
  return worst;
}

struct PageRequest {
  RecordFilter filter;
  uint32_t begin = 0;
  uint32_t end = 0;
  bool with_calls = false;  // Costs a pass over all traces whenever more have been read.
  LOUPE_FIELDS(PageRequest, filter, begin, end, with_calls)
};

struct ListRow {
  Digest digest;
  double wall_time = 0;
  std::optional<CallReport> call;
  bool starts_call = false;  // The trace in the row above belongs to another call.
  LOUPE_FIELDS(ListRow, digest, wall_time, call, starts_call)
};

struct ListPage {
  uint32_t total = 0;
  uint32_t begin = 0;
  std::vector<ListRow> rows;
  LOUPE_FIELDS(ListPage, total, begin, rows)
};

Result<ListPage> Page(const Scope& scope, const PageRequest& request) {
  const Dump& dump = scope.dump();
  const Selection& selection = Select(scope, request.filter);
  ListPage page{selection.size(), request.begin};
  const uint32_t end = std::min(request.end, selection.size());
  for (uint32_t row = request.begin; row < end && page.rows.size() < kMostRowsPerPage; ++row) {
    const Value value = ValueAt(dump, selection, row);
    ListRow& added =
        page.rows.emplace_back(ListRow{DigestOf(dump, value), WallTimeOf(dump, value)});
    if (!request.with_calls) continue;
    const DataFlow& flow = FlowOf(scope);
    added.call = CallReportOf(flow, value);
    added.starts_call =
        value.is_trace() &&
        (row == 0 || flow.CallOf(value) != flow.CallOf(TraceValue(selection[row - 1])));
  }
  return page;
}

struct LocateRequest {
  RecordFilter filter;
  uint32_t record = 0;
  LOUPE_FIELDS(LocateRequest, filter, record)
};

// Replies with the record's row, or null if the filter hides it.
Result<std::optional<uint32_t>> Locate(const Scope& scope, const LocateRequest& request) {
  const Selection& selection = Select(scope, request.filter);
  const uint32_t row = selection.RowAtOrAfter(request.record);
  const bool is_shown = row < selection.size() && selection[row] == request.record;
  return is_shown ? std::optional(row) : std::nullopt;
}

struct SeekRequest {
  RecordFilter filter;
  std::optional<uint32_t> from_record;  // If absent, from the end at which the search starts.
  bool backwards = false;
  HealthFilter health = HealthFilter::kAlerts;
  LOUPE_FIELDS(SeekRequest, filter, from_record, backwards, health)
};

// Replies with the nearest other record in the list that has such health.
Result<std::optional<Value>> Seek(const Scope& scope, const SeekRequest& request) {
  const Selection& selection = Select(scope, request.filter);
  const uint32_t step = request.backwards ? UINT32_MAX : 1;  // Wraps round, to beyond size().
  uint32_t row = request.backwards ? selection.size() - 1 : 0;
  if (request.from_record) {
    row = selection.RowAtOrAfter(*request.from_record);
    const bool is_on_it = row < selection.size() && selection[row] == *request.from_record;
    if (request.backwards || is_on_it) row += step;
  }
  for (; row < selection.size(); row += step) {
    if (Passes(request.health, selection.FaultsAt(row))) {
      return std::optional(ValueAt(scope.dump(), selection, row));
    }
  }
  return std::optional<Value>();
}

struct StripRequest {
  RecordFilter filter;
  uint32_t pixels = 0;
  LOUPE_FIELDS(StripRequest, filter, pixels)
};

Result<HealthStrip> Strip(const Scope& scope, const StripRequest& request) {
  return DrawHealthStrip(Select(scope, request.filter), request.pixels);
}

const QueryGroup kListQueries([](QueryTable& table) {
  table.Add("list.page", Page, kForPages);
  table.Add("list.locate", Locate, kForPages);
  table.Add("list.seek", Seek, kForPages);
  table.Add("list.strip", Strip, kForPages);
});

}  // namespace
}  // namespace loupe
