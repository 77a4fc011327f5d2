#include "workspace/unit.h"

#include <algorithm>
#include <utility>

#include "archive/packing.h"
#include "debug/dump_reader.h"
#include "events/run_reader.h"

namespace loupe {

Unit::Unit(UnitPlan plan, BlockCache& cache, uint32_t first_file_id) {
  if (plan.kind == UnitKind::kRun) {
    run_ = std::make_unique<Run>();
    reader_ = std::make_unique<RunReader>(*run_, diagnostics_);
  } else if (plan.kind == UnitKind::kDump) {
    dump_ = std::make_unique<Dump>();
    reader_ = std::make_unique<DumpReader>(*dump_, diagnostics_);
  }
  Extend(std::move(plan), cache, first_file_id);
}

void Unit::Extend(UnitPlan plan, BlockCache& cache, uint32_t first_file_id) {
  plan_ = std::move(plan);
  for (auto i = static_cast<uint32_t>(files_.size()); i < plan_.files.size(); ++i) {
    // The reader of a dump tells its files apart by their endings.
    const std::string_view path = dump_ ? WithoutGz(plan_.files[i]) : plan_.files[i];
    const File& file = files_.emplace_back(cache, first_file_id++, std::string(path));
    if (!reader_) continue;
    (run_ ? run_->files : dump_->files).Add(file);
    scanners_.emplace_back(i, plan_.files[i], *reader_, diagnostics_);
  }
}

const DataFlow& Unit::flow() {
  if (!flow_ || flow_record_count_ != dump_->record_count) {
    flow_.reset();
    flow_ = std::make_unique<DataFlow>(*dump_);
    flow_record_count_ = dump_->record_count;
  }
  return *flow_;
}

uint64_t Unit::BeginFile(uint32_t file, uint64_t size) {
  if (files_.at(file).size() != size) kept_.clear();
  files_.at(file).set_size(size);
  interruptions_.erase(file);
  return reader_ ? scanners_.at(file).Begin(size) : size;
}

void Unit::Feed(uint32_t file, Bytes block) {
  kept_.clear();
  scanners_.at(file).Feed(block);
}

void Unit::EndFile(uint32_t file) {
  if (reader_) scanners_.at(file).End();
}

void Unit::InterruptFile(uint32_t file, Problem problem) {
  interruptions_[file] = std::move(problem);
}

void Unit::ReportOnce(Problem problem) {
  const auto is_alike = [&problem](const Problem& known) {
    return known.code == problem.code && known.path == problem.path;
  };
  if (std::ranges::none_of(diagnostics_.problems(), is_alike)) Report(std::move(problem));
}

std::vector<Problem> Unit::Problems() const {
  Diagnostics all;
  for (const auto* problems : {&plan_.problems, &diagnostics_.problems()}) {
    for (const Problem& problem : *problems) all.Report(problem);
  }
  for (const auto& [file, problem] : interruptions_) all.Report(problem);
  for (const RecordScanner& scanner : scanners_) {
    if (const auto& tail = scanner.tail()) all.Report(*tail);
  }
  if (dump_ && !files_.empty()) {
    for (Problem& problem : FindMissingRecords(*dump_)) all.Report(std::move(problem));
  }
  return all.problems();
}

}  // namespace loupe
