// A training's folder: its event files and text logs, each of which its own format reads.
#include "formats/format.h"

#include <algorithm>
#include <map>

#include "formats/config/config_reader.h"
#include "formats/text_log/text_log.h"
#include "formats/tfevents/event_run.h"
#include "formats/tfevents/run_reader.h"
#include "formats/training/grouping.h"
#include "io/record_scanner.h"
#include "model/training/training.h"

namespace loupe {
namespace {

class TrainingReader final : public UnitReader {
 public:
  explicit TrainingReader(Diagnostics& diagnostics) : diagnostics_(diagnostics) {}

  void SetPlan(const UnitPlan& plan) override {
    plan_ = &plan;
    Reset();
  }

  std::unique_ptr<StreamReader> AddFile(const File& file) override {
    if (std::ranges::count(plan_->configs, file.path()) > 0) {
      configs_.AddFile(file);
      return nullptr;
    }
    const auto is_this = [&file](const LogPlan& log) {
      return log.is_text && log.name == file.path();
    };
    if (std::ranges::any_of(plan_->logs, is_this)) {
      TextLog& log = text_logs_.try_emplace(file.path(), family_).first->second;
      log.file = family_->files.size();
      return ReadTextLog(file, log.run, diagnostics_);
    }
    EventLog& log = EventLogOf(FolderOf(file.path()));
    log.files.push_back(family_->files.Add(file));
    return std::make_unique<RecordScanner>(log.files.back(), file.path(), log.records,
                                           diagnostics_);
  }

  void Reset() override { is_current_ = false; }

  Trainings* trainings() override {
    if (!std::exchange(is_current_, true)) {
      trainings_.SetLogs(plan_->name, Logs(), plan_->are_files_loose);
    }
    return &trainings_;
  }

  Configs* configs() override { return &configs_; }

 private:
  struct EventLog {
    EventLog(const std::shared_ptr<RunFamily>& family, Diagnostics& diagnostics)
        : run(family), records(run, diagnostics) {}

    EventRun run;
    RunReader records;
    std::vector<uint32_t> files;
  };
  struct TextLog {
    explicit TextLog(const std::shared_ptr<RunFamily>& family) : run(family) {}

    Run run;
    uint32_t file = 0;
  };

  EventLog& EventLogOf(const std::string& folder) {
    return event_logs_.try_emplace(folder, family_, diagnostics_).first->second;
  }

  // A text log that could not be opened is in the plan, and is not among these.
  std::vector<TrainingLog> Logs() {
    std::vector<TrainingLog> logs;
    for (const LogPlan& plan : plan_->logs) {
      if (!plan.is_text) {
        const EventLog& log = EventLogOf(plan.name);
        logs.push_back({&log.run, plan.name, plan.part, false, plan.holds_results, log.files});
      } else if (const auto log = text_logs_.find(plan.name); log != text_logs_.end()) {
        logs.push_back({&log->second.run, plan.name, plan.part, true, false, {log->second.file}});
      }
    }
    return logs;
  }

  Diagnostics& diagnostics_;
  const UnitPlan* plan_ = nullptr;
  std::shared_ptr<RunFamily> family_ = std::make_shared<RunFamily>();
  std::map<std::string, EventLog> event_logs_;  // By folder.
  std::map<std::string, TextLog> text_logs_;    // By path.
  Trainings trainings_{family_};
  ConfigReader configs_{*this};
  bool is_current_ = false;
};

}  // namespace

extern const Format kTrainingFormat = {
    .name = "training",
    .looks_for =
        "event files, whose names contain \"tfevents\"; for text logs, such as metrics.csv and "
        "trainer_state.json",
    .find = FindTrainings,
    .add_companions = AddConfigsOfLog,
    .open = MakeReader<TrainingReader>,
    .has_checksummed_records = true,
    .is_shared_unasked = true};

}  // namespace loupe
