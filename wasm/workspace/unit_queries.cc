// Finding, reading and closing units of any kind, and ending their jobs.
#include "workspace/scope.h"

namespace loupe {
namespace {

Result<Discovery> DiscoverUnits(const Scope& /*scope*/, const Listing& listing) {
  return Discover(listing);
}

Result<Companions> DiscoverCompanions(const Scope& /*scope*/, const Choice& choice) {
  return FindCompanions(choice);
}

Result<OpenedUnit> Open(const Scope& scope, const UnitPlan& plan) {
  return scope.workspace.Open(plan);
}

// Replies with the id of the first file that is new.
Result<uint32_t> Extend(const Scope& scope, const UnitPlan& plan) {
  const UnitPlan& old = scope.unit().plan();
  if (plan.format != old.format || plan.files.size() < old.files.size() ||
      !std::equal(old.files.begin(), old.files.end(), plan.files.begin())) {
    return BadRequest("A unit can only gain files, after those that it has.");
  }
  scope.workspace.jobs().OnUnitRead(scope.unit_id);
  return scope.workspace.Extend(scope.unit(), plan);
}

Result<Nothing> Close(const Scope& scope, const Nothing& /*arguments*/) {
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
  if (scope.unit().files().at(pass.file).size() != pass.size) {
    scope.workspace.jobs().OnUnitRead(scope.unit_id);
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
    if (scope.unit().was_fed()) scope.workspace.jobs().OnUnitRead(scope.unit_id);
    scope.unit().EndFile(end.file);
  }
  return Nothing{};
}

Result<std::vector<Problem>> Problems(const Scope& scope, const Nothing& /*arguments*/) {
  return scope.unit().Problems();
}

struct JobNumber {
  uint64_t job = 0;
  LOUPE_FIELDS(JobNumber, job)
};

// For a job that is given up before it is done.
Result<Nothing> EndJob(const Scope& scope, const JobNumber& request) {
  scope.workspace.jobs().End({scope.unit_id, request.job});
  return Nothing{};
}

const QueryGroup kUnitQueries([](QueryTable& table) {
  table.Add("discover", DiscoverUnits);
  table.Add("discover.companions", DiscoverCompanions);
  table.Add("unit.open", Open);
  table.Add("unit.extend", Extend);
  table.Add("unit.close", Close);
  table.Add("unit.begin_file", BeginFile);
  table.Add("unit.end_file", EndFile);
  table.Add("unit.problems", Problems, kForPages);
  table.Add("job.end", EndJob, kForPages);
});

}  // namespace
}  // namespace loupe
