// The trainings of a unit, and the logs that they are made of.
#include <cmath>

#include "features/runs/run_summary.h"
#include "model/series/kept_points.h"
#include "model/series/lines.h"
#include "model/training/config.h"
#include "model/training/training.h"
#include "workspace/scope.h"

namespace loupe {
namespace {

std::optional<double> AsNumber(std::optional<int64_t> step) {
  return step ? std::optional(static_cast<double>(*step)) : std::nullopt;
}

std::optional<double> IfKnown(double time) {
  return std::isfinite(time) ? std::optional(time) : std::nullopt;
}

struct LogSummary {
  std::string name;
  uint32_t address = 0;
  bool is_text = false;
  std::optional<double> start_time;

  // The `run` of its rows in a table of scalars. A text log's is its training's name, unless the
  // event files of that name have rows of the same tags.
  std::string name_in_tables;
  LOUPE_FIELDS(LogSummary, name, address, is_text, start_time, name_in_tables)
};

struct PartSummary {
  std::string name;
  std::string label;
  uint32_t address = 0;
  bool holds_results = false;
  std::vector<uint32_t> logs;  // Positions in UnitTrainings::logs.
  RunSummary summary;
  LOUPE_FIELDS(PartSummary, name, label, address, holds_results, logs, summary)
};

struct AttemptSummary {
  std::optional<double> restart_step;
  std::optional<double> first_step;
  std::optional<double> highest_step;
  std::optional<double> began_at;
  std::optional<double> ended_at;
  LOUPE_FIELDS(AttemptSummary, restart_step, first_step, highest_step, began_at, ended_at)
};

struct TrainingSummary {
  std::string name;
  std::optional<std::string> split_from;
  std::vector<PartSummary> parts;
  std::vector<AttemptSummary> attempts;
  std::vector<std::string> writers;  // The paths of their files. "writer 1" is the first.
  bool can_split_attempts = false;
  bool can_split_writers = false;
  std::optional<std::string> leading_metric;  // In which steps are judged.
  std::optional<double> last_step;
  std::optional<double> duration;  // In seconds, without the time between attempts.
  std::string config_version;  // As Configs::VersionOf(): empty if there is no config to ask for.
  LOUPE_FIELDS(TrainingSummary, name, split_from, parts, attempts, writers, can_split_attempts,
               can_split_writers, leading_metric, last_step, duration, config_version)
};

struct UnitTrainings {
  std::vector<TrainingSummary> trainings;
  std::vector<LogSummary> logs;
  LOUPE_FIELDS(UnitTrainings, trainings, logs)
};

struct TrainingsRequest {
  SplitBy split = SplitBy::kNothing;
  LOUPE_FIELDS(TrainingsRequest, split)
};

std::string NameInTables(Trainings& trainings, const TrainingLog& log, const std::string& folder) {
  if (!log.is_text) return log.name;
  const std::vector<TrainingLog>& logs = trainings.logs();
  const auto events = std::ranges::find_if(
      logs, [&](const TrainingLog& other) { return !other.is_text && other.name == folder; });
  for (uint32_t id = 0; events != logs.end() && id < log.run->series.size(); ++id) {
    const std::string& tag = log.run->series[id].tag();
    if (events->run->series.Find(tag) != kNone && trainings.FateOf(log, tag).is_shown) {
      return log.name;
    }
  }
  return folder;
}

TrainingSummary SummariseTraining(const Training& training) {
  const auto can_split = [](size_t count) { return count > 1 && count <= Trainings::kMostPieces; };
  TrainingSummary summary{training.name, training.split_from};
  for (const TrainingPart& part : training.parts) {
    summary.parts.push_back({part.name, part.label, part.address, part.holds_results, part.logs,
                             SummaryOf(*part.run, part.metric_names)});
  }
  for (const Attempt& attempt : training.attempts) {
    summary.attempts.push_back({AsNumber(attempt.restart_step), AsNumber(attempt.first_step),
                                AsNumber(attempt.highest_step), IfKnown(attempt.began_at),
                                IfKnown(attempt.ended_at)});
    if (const std::optional<double> seconds = IfKnown(attempt.ended_at - attempt.began_at)) {
      summary.duration = summary.duration.value_or(0) + *seconds;
    }
  }
  const TrainingPart& part = training.parts[training.lead_part];
  for (const uint32_t file : training.writers)
    summary.writers.push_back(part.run->files.path(file));
  summary.can_split_attempts = !training.split_from && can_split(training.attempts.size());
  summary.can_split_writers = !training.split_from && can_split(training.writers.size());
  if (training.lead_series == kNone) return summary;
  const Series& lead = part.run->series[training.lead_series];
  summary.leading_metric = part.metric_names[training.lead_series];
  const std::optional<uint32_t> last = LastOf(lead, /*purge=*/true);
  summary.last_step = AsNumber(last ? lead.step(*last) : training.attempts.back().highest_step);
  return summary;
}

Result<UnitTrainings> ListTrainings(const Scope& scope, const TrainingsRequest& request) {
  Trainings& trainings = scope.trainings();
  UnitTrainings reply;
  for (const Training& training : trainings.List(request.split)) {
    reply.trainings.push_back(SummariseTraining(training));
    reply.trainings.back().config_version = scope.configs().VersionOf(training);
  }
  for (uint32_t i = 0; i < trainings.logs().size(); ++i) {
    const TrainingLog& log = trainings.logs()[i];
    reply.logs.push_back({log.name, trainings.AddressOfLog(i), log.is_text, log.run->start_time});
  }
  for (const Training& training : trainings.List()) {
    for (const TrainingPart& part : training.parts) {
      for (const uint32_t i : part.logs) {
        reply.logs[i].name_in_tables = NameInTables(trainings, trainings.logs()[i], part.name);
      }
    }
  }
  for (LogSummary& log : reply.logs) {
    if (log.name_in_tables.empty()) log.name_in_tables = log.name;
  }
  return reply;
}

struct MetricReport {
  std::string name;
  uint32_t count = 0;  // Of the points that count.
  uint32_t superseded = 0;
  std::optional<double> last;
  std::optional<std::string> last_step;  // In decimal, because a double does not hold every step.
  LOUPE_FIELDS(MetricReport, name, count, superseded, last, last_step)
};

Result<std::vector<MetricReport>> ReportMetrics(const Scope& scope, const Nothing& /*arguments*/) {
  std::vector<MetricReport> reports;
  for (const auto& [name, part, series] : MetricsOf(scope.training())) {
    const PointCounts counts = CountsOf(series);
    reports.push_back({name, counts.all - counts.superseded, counts.superseded});
    if (const std::optional<uint32_t> last = LastOf(series, /*purge=*/true)) {
      reports.back().last = series.number(*last);
      reports.back().last_step = std::to_string(series.step(*last));
    }
  }
  return reports;
}

const QueryGroup kTrainingQueries([](QueryTable& table) {
  table.Add("training.list", ListTrainings, kForPages);
  table.Add("training.metrics", ReportMetrics);
});

}  // namespace
}  // namespace loupe
