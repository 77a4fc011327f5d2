// Finding, reading, exporting and closing units of any kind.
#include "api/export.h"
#include "api/open_checkpoint.h"
#include "api/query.h"

namespace loupe {
namespace {

constexpr size_t kExportPieceBytes = 1 << 20;

Result<Discovery> DiscoverUnits(const Scope& /*scope*/, const Listing& listing) {
  return Discover(listing);
}

Result<OpenedUnit> Open(const Scope& scope, const UnitPlan& plan) {
  return scope.workspace.Open(plan);
}

// Replies with the id of the first file that is new.
Result<uint32_t> Extend(const Scope& scope, const UnitPlan& plan) {
  const UnitPlan& old = scope.unit().plan();
  if (plan.kind != old.kind || plan.files.size() < old.files.size() ||
      !std::equal(old.files.begin(), old.files.end(), plan.files.begin())) {
    return BadRequest("A unit can only gain files, after those that it has.");
  }
  return scope.workspace.Extend(scope.unit(), plan);
}

Result<Nothing> Close(const Scope& scope, const Nothing& /*arguments*/) {
  scope.memo.selection.reset();
  scope.memo.tensor.reset();
  scope.memo.summary_tensor.reset();
  scope.memo.histograms = {};
  if (scope.memo.export_stream && scope.memo.export_stream->unit == scope.unit_id) {
    scope.memo.export_stream.reset();
  }
  scope.workspace.Close(scope.unit_id);
  return Nothing{};
}

struct FilePass {
  uint32_t file = 0;
  uint64_t size = 0;
  LOUPE_FIELDS(FilePass, file, size)
};

// Replies with the offset from which to feed.
Result<uint64_t> BeginFile(const Scope& scope, const FilePass& pass) {
  // It borrows from what the unit keeps, which a file of another size makes it forget.
  if (scope.memo.export_stream && scope.memo.export_stream->unit == scope.unit_id) {
    scope.memo.export_stream.reset();
  }
  return scope.unit().BeginFile(pass.file, pass.size);
}

struct PassEnd {
  uint32_t file = 0;
  std::optional<Problem> interruption;  // Why the host stopped before the end of the file.
  LOUPE_FIELDS(PassEnd, file, interruption)
};

Result<Nothing> EndFile(const Scope& scope, const PassEnd& end) {
  if (end.interruption) {
    scope.unit().InterruptFile(end.file, *end.interruption);
  } else {
    scope.unit().EndFile(end.file);
  }
  return Nothing{};
}

Result<std::vector<Problem>> Problems(const Scope& scope, const Nothing& /*arguments*/) {
  std::vector<Problem> problems = scope.unit().Problems();
  if (const std::optional<Checkpoint>& checkpoint = scope.unit().Kept<Checkpoint>()) {
    problems.insert(problems.begin(), checkpoint->problems.begin(), checkpoint->problems.end());
  }
  return problems;
}

struct ExportOptions {
  bool purge = true;
  LOUPE_FIELDS(ExportOptions, purge)
};

// Replies with the next piece of the unit's JSON. An empty piece ends it.
Result<Uint8Array> Export(const Scope& scope, const ExportOptions& options) {
  Unit& unit = scope.unit();
  auto& memo = scope.memo.export_stream;
  if (!memo || memo->unit != scope.unit_id || memo->key != options.purge) {
    JsonStream stream;
    if (unit.run() != nullptr) {
      ExportRun(unit, options.purge, stream);
    } else if (unit.dump() != nullptr) {
      ExportDump(unit, stream);
    } else {
      const Result<const Checkpoint*> checkpoint = CheckpointOf(unit);
      if (!checkpoint) return checkpoint.problem();
      ExportCheckpoint(unit, **checkpoint, stream);
    }
    memo = {scope.unit_id, options.purge, std::move(stream)};
  }
  std::optional<std::string> piece = memo->value.Drain(kExportPieceBytes);
  if (!piece) return Pending();
  if (piece->empty()) memo.reset();
  return Uint8Array{std::move(*piece)};
}

const QueryGroup kQueries([](QueryTable& table) {
  table.Add("discover", DiscoverUnits);
  table.Add("unit.open", Open);
  table.Add("unit.extend", Extend);
  table.Add("unit.close", Close);
  table.Add("unit.begin_file", BeginFile);
  table.Add("unit.end_file", EndFile);
  table.Add("unit.problems", Problems);
  table.Add("unit.export", Export);
});

}  // namespace
}  // namespace loupe
