#include "workspace/unit.h"

#include <algorithm>
#include <stdexcept>
#include <utility>

namespace loupe {
namespace {

const Format& FormatOf(const UnitPlan& plan) {
  const Format* format = FindFormat(plan.format);
  if (format == nullptr) throw std::out_of_range("no such format");
  return *format;
}

}  // namespace

Unit::Unit(UnitPlan plan, BlockCache& blocks, uint32_t first_file_id)
    : format_(FormatOf(plan)), reader_(format_.open(diagnostics_)) {
  Extend(std::move(plan), blocks, first_file_id);
}

void Unit::Extend(UnitPlan plan, BlockCache& blocks, uint32_t first_file_id) {
  plan_ = std::move(plan);
  caches_.clear();
  reader_->SetPlan(plan_);
  for (size_t i = files_.size(); i < plan_.files.size(); ++i) {
    const File& file = files_.emplace_back(blocks, first_file_id++, plan_.files[i]);
    streams_.push_back(reader_->AddFile(file));
  }
}

uint64_t Unit::BeginFile(uint32_t file, uint64_t size) {
  if (files_.at(file).size() != size) ForgetDerived();
  files_[file].set_size(size);
  interruptions_.erase(file);
  return streams_[file] ? streams_[file]->Begin(size) : size;
}

void Unit::Feed(uint32_t file, Bytes block) {
  if (!streams_.at(file)) throw std::out_of_range("no such stream");
  ForgetDerived();
  was_fed_ = true;
  streams_[file]->Feed(block);
}

void Unit::EndFile(uint32_t file) {
  if (!streams_.at(file)) return;
  if (std::exchange(was_fed_, false)) ForgetDerived();
  streams_[file]->End();
}

void Unit::ForgetDerived() {
  caches_.clear();
  reader_->Reset();
}

void Unit::InterruptFile(uint32_t file, Problem problem) {
  interruptions_[file] = std::move(problem);
}

void Unit::ReportOnce(Problem problem) {
  const auto is_alike = [&problem](const Problem& known) {
    return known.code == problem.code && known.path == problem.path;
  };
  if (std::ranges::none_of(Problems(), is_alike)) Report(std::move(problem));
}

std::vector<Problem> Unit::Problems() const {
  Diagnostics all;
  for (const auto* problems : {&plan_.problems, &diagnostics_.problems()}) {
    for (const Problem& problem : *problems) all.Report(problem);
  }
  for (const auto& [file, problem] : interruptions_) all.Report(problem);
  for (const auto& stream : streams_) {
    if (stream && stream->tail()) all.Report(*stream->tail());
  }
  for (Problem& problem : reader_->Problems()) all.Report(std::move(problem));
  return all.problems();
}

}  // namespace loupe
