// A training is what a person calls one job: Keras's `train` and `validation`, or a Hugging Face
// `output_dir` across its resumes. It is made from logs, which stay as they were read.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

#include "base/reflect.h"
#include "model/series/run.h"
#include "model/training/history.h"

namespace loupe {

// One folder of event files, which TensorBoard calls a run, or one text log.
struct TrainingLog {
  const Run* run = nullptr;
  std::string name;  // The path of the folder, or of the text log.
  std::string part;  // The label of the part that shows it.
  bool is_text = false;
  bool holds_results = false;   // It is the sub-folder of add_hparams.
  std::vector<uint32_t> files;  // Positions in Run::files.
};

// The tags of a training that get a line of their own on a chart. Most trainings have one part.
struct TrainingPart {
  std::string name;   // The training's, and then the label.
  std::string label;  // Such as "validation". Empty for the training's own folder.
  bool holds_results = false;
  uint32_t address = 0;

  // Its series are views with a course. A tag with two kinds of value has a series for each. An id
  // keeps its meaning while the training grows, so some series may be empty.
  const Run* run = nullptr;
  std::vector<std::string> metric_names;  // By series, such as "validation/epoch_loss".
  std::vector<uint32_t> logs;             // Positions in Trainings::logs().
};

struct Training {
  std::string name;
  std::vector<TrainingPart> parts;  // By label. Never empty.

  // These come from the source of the leading tag: see TrainingHistory.
  std::vector<Attempt> attempts;
  std::vector<uint32_t> writers;
  uint32_t lead_part = 0;
  uint32_t lead_series = kNone;

  // Set if it is one attempt or writer of the training of this name.
  std::optional<std::string> split_from;
};

enum class SplitBy { kNothing, kAttempts, kWriters };
LOUPE_ENUM(SplitBy, "nothing, attempts, writers")

// The trainings of one unit. There is one, unless the user has picked event files without their
// folders. They are worked out on demand, and references to them hold until Forget().
//
// A query names the run that it is about by an address. 0 is the first part of the first training,
// and any other keeps its meaning for as long as the unit is open.
class Trainings {
 public:
  // A training is not split into more than this.
  static constexpr size_t kMostPieces = 200;

  explicit Trainings(std::shared_ptr<RunFamily> family);
  ~Trainings();

  // Borrows the logs' runs, which are of the constructor's family. With `are_loose`, event files
  // are one training only if they continue each other.
  void SetLogs(std::string name, std::vector<TrainingLog> logs, bool are_loose);

  // Call this when a log has changed.
  void Forget();

  const std::vector<TrainingLog>& logs() const { return logs_; }
  uint32_t AddressOfLog(uint32_t log);

  // With a SplitBy, each attempt or writer is a training. One that has only one, or too many,
  // stays.
  const std::vector<Training>& List(SplitBy split = SplitBy::kNothing);

  // Null if there is none. The address of a log has no training.
  const Run* RunAt(uint32_t address);
  const Training* TrainingAt(uint32_t address);
  const TrainingLog* LogAt(uint32_t address) const;

  // What became of a log's scalars.
  struct Fate {
    bool is_shown = false;  // Otherwise another log has more points of the tag.
    std::map<uint32_t, int64_t> superseded_from;  // By session.
  };
  const Fate& FateOf(const TrainingLog& log, const std::string& tag);

 private:
  class ShownRun;
  struct Selection;

  // A tag in one part of one source. Source 0 is the event files, and a text log has its own.
  struct SourceTag {
    uint32_t source = 0;
    std::string part;
    const Series* series = nullptr;
    Fate fate;
  };
  struct Addressed {
    const Run* log = nullptr;
    std::unique_ptr<ShownRun> shown;
    SplitBy split = SplitBy::kNothing;
  };
  // The points of a tag that several folders of one part have logged.
  struct Merged {
    Series series;
    std::map<const Series*, uint32_t> taken;
  };

  uint32_t SourceOf(const TrainingLog& log) const;
  uint32_t AddressOf(const std::string& key);
  void GatherTags();
  const Series& Merge(const SourceTag& tag, const Series& more);
  void ChooseSources();
  std::vector<Selection> Wholes() const;
  std::vector<Selection> PiecesOf(const Selection& whole, const Training& training,
                                  SplitBy split) const;
  Training Build(const Selection& selection, SplitBy split);
  TrainingPart& PartOf(Training& training, const std::string& label, const Selection& selection,
                       SplitBy split);

  std::shared_ptr<RunFamily> family_;
  std::string name_;
  std::vector<TrainingLog> logs_;
  bool are_loose_ = false;

  std::map<std::string, uint32_t> addresses_;
  std::vector<Addressed> addressed_;                              // By address, less one.
  std::map<std::pair<std::string, std::string>, Merged> merged_;  // By part and tag.

  std::vector<SourceTag> tags_;
  std::map<std::tuple<Bytes, Bytes, uint32_t>, uint32_t> positions_;  // By tag, part and source.
  std::map<SplitBy, std::vector<Training>> lists_;
};

// Which points of a log's series a restart has superseded. Borrows the series.
class SupersededPoints {
 public:
  SupersededPoints(Trainings& trainings, const TrainingLog& log, const Series& series);

  bool Has(uint32_t point) const;

 private:
  const Series* series_;
  std::vector<JudgedStretch> stretches_;  // In reading order.
};

// A scalar of a training.
struct Metric {
  const std::string& name;
  const TrainingPart& part;
  const Series& series;
};

// Those that have points, by part and then in order of first appearance.
std::vector<Metric> MetricsOf(const Training& training);

}  // namespace loupe
