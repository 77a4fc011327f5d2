// A second pass over a run that has been read, since a Run keeps neither the form of a value nor
// the order of events across tags.
#include "formats/tfevents/inspector.h"
#include "io/record_scanner.h"
#include "model/series/run.h"
#include "model/training/training.h"
#include "workspace/scope.h"

namespace loupe {
namespace {

constexpr uint64_t kBlockBytes = 4 << 20;

struct InspectRequest {
  std::string tag;
  LOUPE_FIELDS(InspectRequest, tag)
};

using Kinds = std::vector<EventKindSummary>;

// Reads one block at each step, so that memory stays small. Only the last step has a value.
class InspectJob final : public Job<Kinds> {
 public:
  InspectJob(Unit& unit, TrainingLog log, std::string tag)
      : unit_(unit), log_(std::move(log)), inspector_(std::move(tag)) {}

  Result<JobStep<Kinds>> Step() override {
    if (file_ == log_.files.size()) return JobStep<Kinds>{inspector_.Kinds(), 1, true};
    const File& file = log_.run->files[log_.files[file_]];
    if (!scanner_) {
      scanner_.emplace(file_, file.path(), inspector_, repeated_);
      offset_ = scanner_->Begin(file.size());
    }
    if (offset_ < file.size()) {
      const auto size = static_cast<size_t>(std::min(kBlockBytes, file.size() - offset_));
      const Result<SharedBytes> block = file.Read(offset_, size);
      if (block) {
        scanner_->Feed(block->bytes);
        offset_ += size;
        return JobStep<Kinds>{};
      }
      if (IsPending(block.problem())) return block.problem();
      unit_.Report(block.problem());
    }
    scanner_->End();
    scanner_.reset();
    ++file_;
    return JobStep<Kinds>{};
  }

 private:
  Unit& unit_;
  TrainingLog log_;
  EventInspector inspector_;
  Diagnostics repeated_;  // The first pass has reported all of these.
  uint32_t file_ = 0;
  uint64_t offset_ = 0;
  std::optional<RecordScanner> scanner_;
};

NewJob<Kinds> BeginInspect(const Scope& scope, const InspectRequest& request) {
  return {std::make_unique<InspectJob>(scope.unit(), scope.log(), request.tag)};
}

const QueryGroup kInspectQueries([](QueryTable& table) {
  table.AddJob("run.inspect", BeginInspect);
});

}  // namespace
}  // namespace loupe
