#include "model/training/training.h"

#include <algorithm>
#include <set>
#include <utility>

#include "model/series/tag_meaning.h"
#include "model/training/loose_files.h"

namespace loupe {
namespace {

std::string Below(const std::string& folder, const std::string& name) {
  return name.empty() ? folder : folder == "." ? name : folder + "/" + name;
}

// The points of `series` that the chosen sessions wrote, by kind.
std::vector<TagPoints> KindsIn(const Series& series, const std::string& name,
                               const std::vector<bool>& is_chosen) {
  std::vector<TagPoints> kinds;
  for (const Stretch& stretch : series.Stretches()) {
    if (!is_chosen[stretch.session]) continue;
    std::optional<TagMetadata> metadata;
    auto kind = kinds.begin();
    if (kinds.empty() || !series.has_one_kind()) {
      metadata = series.MetadataOf(stretch.kind);
      const auto plugin_of = [](const std::optional<TagMetadata>& m) { return m ? m->plugin : ""; };
      kind = std::ranges::find(kinds, plugin_of(metadata),
                               [&](const TagPoints& known) { return plugin_of(known.metadata); });
      if (kind == kinds.end())
        kind =
            kinds.insert(kind, {.series = &series, .name = name, .is_loss = IsLoss(Words(name))});
      kind->metadata = std::move(metadata);
    }
    kind->stretches.push_back(stretch);
  }
  return kinds;
}

// A final result of add_hparams goes by its tag alone, unless a curve has that name.
void NameMetrics(Training& training) {
  std::set<std::string> taken;
  for (const bool names_results : {false, true}) {
    for (TrainingPart& part : training.parts) {
      if (part.holds_results != names_results) continue;
      for (uint32_t id = 0; id < part.run->series.size(); ++id) {
        const Series& series = part.run->series[id];
        std::string name = series.tag();
        if (!part.label.empty() && !names_results) name.insert(0, part.label + "/");
        if (series.is_scalar() && training.parts.size() > 1) {
          while (!taken.insert(name).second)
            name.insert(0, names_results ? "hparams/" : part.label + "/");
        }
        part.metric_names.push_back(std::move(name));
      }
    }
  }
}

}  // namespace

// Its large values, graphs and traces are those of a log of event files.
class Trainings::ShownRun final : public Run {
 public:
  using Run::Run;

  void Clear() {
    for (SeriesTable* table : {&series, &run_metadata}) {
      for (uint32_t id = 0; id < table->size(); ++id) (*table)[id] = Series((*table)[id].tag());
    }
    start_time.reset();
    source_writer.reset();
    statements.clear();
    events_ = nullptr;
  }

  void AddLog(const TrainingLog& log) {
    const Run& run = *log.run;
    if (run.start_time && (!start_time || run.start_time < start_time)) start_time = run.start_time;
    statements.insert(run.statements.begin(), run.statements.end());
    if (log.is_text || (events_ != nullptr && events_->has_graph() && !run.has_graph())) return;
    events_ = &run;
    source_writer = run.source_writer;
    graph = run.graph;
    meta_graph = run.meta_graph;
    for (uint32_t id = 0; id < run.run_metadata.size(); ++id) {
      const Series& traces = run.run_metadata[id];
      run_metadata[run_metadata.Intern(traces.tag())] = traces.View(std::nullopt, traces.Course());
    }
  }

  // The first kind of a tag is found by the tag itself.
  uint32_t Show(const TagPoints& tag, std::vector<JudgedStretch> course) {
    const std::string& name = tag.series->tag();
    const std::string plugin = tag.metadata ? tag.metadata->plugin : "";
    const bool is_first = first_plugins_.try_emplace(name, plugin).first->second == plugin;
    const uint32_t id = series.Intern(is_first ? name : name + '\0' + plugin);
    series[id] = tag.series->View(tag.metadata, std::move(course));
    return id;
  }

  const GraphSet* graphs() const override { return events().graphs(); }
  Result<Tensor> ReadTensor(const StoredValue& value) const override {
    return events().ReadTensor(value);
  }
  Result<RecordedStep> ReadStep(const StoredValue& value) const override {
    return events().ReadStep(value);
  }
  Result<TracedFunction> ReadFunction(const Series& traced, uint32_t point) const override {
    return events().ReadFunction(traced, point);
  }
  Result<std::string> ReadMetaGraph() const override { return events().ReadMetaGraph(); }
  Result<std::vector<LayoutCategory>> ReadChartLayout(const Series& layouts) const override {
    return events().ReadChartLayout(layouts);
  }
  MeshTag MeshTagOf(const Series& shown) const override { return events().MeshTagOf(shown); }
  RunHparams ReadHparams(const SeriesTable& tags) const override {
    return events().ReadHparams(tags);
  }

 private:
  const Run& events() const {
    static const Run kNoEvents;
    return events_ == nullptr ? kNoEvents : *events_;
  }

  const Run* events_ = nullptr;
  std::map<std::string, std::string> first_plugins_;
};

// The sessions that make up one training.
struct Trainings::Selection {
  std::string key;  // Stays the same while the logs grow.
  std::string name;
  std::vector<bool> is_chosen;  // By session.
  bool is_everything = false;
  std::optional<std::string> split_from;
};

Trainings::Trainings(std::shared_ptr<RunFamily> family) : family_(std::move(family)) {}
Trainings::~Trainings() = default;

void Trainings::SetLogs(std::string name, std::vector<TrainingLog> logs, bool are_loose) {
  Forget();
  name_ = std::move(name);
  logs_ = std::move(logs);
  are_loose_ = are_loose;
}

void Trainings::Forget() {
  lists_.clear();
  positions_.clear();
  tags_.clear();
}

uint32_t Trainings::SourceOf(const TrainingLog& log) const {
  return log.is_text ? static_cast<uint32_t>(&log - logs_.data()) + 1 : 0;
}

uint32_t Trainings::AddressOf(const std::string& key) {
  const auto [entry, is_new] = addresses_.try_emplace(key, addressed_.size() + 1);
  if (is_new) addressed_.emplace_back();
  return entry->second;
}

uint32_t Trainings::AddressOfLog(uint32_t log) {
  const uint32_t address = AddressOf("log " + logs_[log].name);
  addressed_[address - 1].log = logs_[log].run;
  return address;
}

const TrainingLog* Trainings::LogAt(uint32_t address) const {
  if (address == 0 || address > addressed_.size()) return nullptr;
  const auto log = std::ranges::find(logs_, addressed_[address - 1].log, &TrainingLog::run);
  return log == logs_.end() ? nullptr : &*log;
}

const Run* Trainings::RunAt(uint32_t address) {
  if (address == 0) return List().front().parts.front().run;
  if (address > addressed_.size()) return nullptr;
  if (const Run* log = addressed_[address - 1].log) return log;
  List(addressed_[address - 1].split);
  return addressed_[address - 1].shown.get();
}

const Training* Trainings::TrainingAt(uint32_t address) {
  if (address == 0) return &List().front();
  if (address > addressed_.size()) return nullptr;
  for (const Training& training : List(addressed_[address - 1].split)) {
    if (std::ranges::count(training.parts, address, &TrainingPart::address) > 0) return &training;
  }
  return nullptr;
}

const Trainings::Fate& Trainings::FateOf(const TrainingLog& log, const std::string& tag) {
  static const Fate kUnknown;
  List();
  const auto position = positions_.find({tag, log.part, SourceOf(log)});
  return position == positions_.end() ? kUnknown : tags_[position->second].fate;
}

// Points are only ever added to the copy, so that they keep their numbers as the logs grow.
const Series& Trainings::Merge(const SourceTag& tag, const Series& more) {
  const std::pair key(tag.part, more.tag());
  auto entry = merged_.find(key);
  if (entry == merged_.end()) {
    const std::shared_ptr<const SampleSizes> sizes(family_, &family_->sample_sizes);
    entry = merged_.emplace(key, Merged{Series(more.tag(), sizes)}).first;
  }
  auto& [series, taken] = entry->second;
  for (const Series* original : {tag.series, &more}) {
    if (original != &series)
      series.AppendFrom(*original, std::exchange(taken[original], original->size()));
  }
  return series;
}

void Trainings::GatherTags() {
  for (const TrainingLog& log : logs_) {
    const uint32_t source = SourceOf(log);
    for (uint32_t id = 0; id < log.run->series.size(); ++id) {
      const Series& series = log.run->series[id];
      if (series.size() == 0) continue;
      const auto [position, is_new] =
          positions_.try_emplace({series.tag(), log.part, source}, tags_.size());
      if (is_new) {
        tags_.push_back({source, log.part, &series});
      } else {
        tags_[position->second].series = &Merge(tags_[position->second], series);
      }
    }
  }
}

// A scalar comes whole from the source that logged most points of it, and from the first on a tie.
void Trainings::ChooseSources() {
  SourceTag* best = nullptr;
  for (const auto& [key, position] : positions_) {
    SourceTag& tag = tags_[position];
    tag.fate.is_shown = true;
    if (!tag.series->is_scalar()) continue;
    if (best == nullptr || best->part != tag.part || best->series->tag() != tag.series->tag()) {
      best = &tag;
    } else if (tag.series->size() > best->series->size()) {
      std::exchange(best, &tag)->fate.is_shown = false;
    } else {
      tag.fate.is_shown = false;
    }
  }
}

std::vector<Trainings::Selection> Trainings::Wholes() const {
  const std::vector<Session>& sessions = family_->sessions;
  std::vector<std::vector<uint32_t>> groups;
  for (const TrainingLog& log : logs_) {
    if (are_loose_ && !log.is_text) groups = ChainsOf(*log.run, log.files);
  }
  if (groups.size() < 2) return {{"all", name_, std::vector(sessions.size(), true), true}};
  for (const TrainingLog& log : logs_) {
    if (log.is_text) groups.push_back(log.files);
  }
  std::vector<Selection> wholes;
  for (const std::vector<uint32_t>& files : groups) {
    const std::string& path = family_->files.path(files.at(0));
    Selection& whole = wholes.emplace_back(Selection{"file " + path, path});
    for (const Session& session : sessions) {
      whole.is_chosen.push_back(std::ranges::count(files, session.file) > 0);
    }
  }
  return wholes;
}

// What the other sources have goes with the last piece.
std::vector<Trainings::Selection> Trainings::PiecesOf(const Selection& whole,
                                                      const Training& training,
                                                      SplitBy split) const {
  const bool by_attempt = split == SplitBy::kAttempts;
  const size_t count = by_attempt ? training.attempts.size() : training.writers.size();
  if (count < 2 || count > kMostPieces) return {};
  std::vector<Selection> pieces;
  for (size_t i = 0; i < count; ++i) {
    const std::string label = (by_attempt ? "attempt " : "writer ") + std::to_string(i + 1);
    pieces.push_back({label + " of " + whole.key, Below(whole.name, "(" + label + ")"),
                      i + 1 < count ? std::vector(whole.is_chosen.size(), false) : whole.is_chosen,
                      false, whole.name});
  }
  for (size_t i = 0; i < training.attempts.size(); ++i) {
    for (const uint32_t session : training.attempts[i].sessions) {
      const auto writer = std::ranges::find(training.writers, family_->sessions[session].file);
      const size_t piece = by_attempt ? i : writer - training.writers.begin();
      pieces.back().is_chosen[session] = false;
      if (piece < count) pieces[piece].is_chosen[session] = true;
    }
  }
  return pieces;
}

const std::vector<Training>& Trainings::List(SplitBy split) {
  if (const auto known = lists_.find(split); known != lists_.end()) return known->second;
  for (const Addressed& addressed : addressed_) {
    if (addressed.shown && addressed.split == split) addressed.shown->Clear();
  }
  const std::vector<Selection> wholes = Wholes();
  std::vector<Training> list;
  if (split == SplitBy::kNothing) {
    Forget();
    GatherTags();
    ChooseSources();
    for (SourceTag& tag : tags_) tag.fate.is_shown |= wholes.size() > 1;
    for (const Selection& whole : wholes) list.push_back(Build(whole, split));
  } else {
    const std::vector<Training>& unsplit = List();
    for (size_t i = 0; i < wholes.size(); ++i) {
      const std::vector<Selection> pieces = PiecesOf(wholes[i], unsplit[i], split);
      if (pieces.empty()) list.push_back(unsplit[i]);
      for (const Selection& piece : pieces) list.push_back(Build(piece, split));
    }
  }
  return lists_[split] = std::move(list);
}

TrainingPart& Trainings::PartOf(Training& training, const std::string& label,
                                const Selection& selection, SplitBy split) {
  const auto place = std::ranges::lower_bound(training.parts, label, {}, &TrainingPart::label);
  if (place != training.parts.end() && place->label == label) return *place;
  const uint32_t address = AddressOf(selection.key + '\0' + label);
  Addressed& addressed = addressed_[address - 1];
  if (!addressed.shown) addressed = {nullptr, std::make_unique<ShownRun>(family_), split};
  return *training.parts.insert(
      place, {Below(training.name, label), label, false, address, addressed.shown.get()});
}

Training Trainings::Build(const Selection& selection, SplitBy split) {
  Training training{.name = selection.name, .attempts = {{}}, .split_from = selection.split_from};
  const auto shown_in = [this](const TrainingPart& part) -> ShownRun& {
    return *addressed_[part.address - 1].shown;
  };

  std::map<uint32_t, uint32_t> log_of_file;
  for (uint32_t i = 0; i < logs_.size(); ++i) {
    for (const uint32_t file : logs_[i].files) log_of_file[file] = i;
  }
  std::vector<bool> has_log(logs_.size(), selection.is_everything);
  std::map<uint32_t, std::vector<uint32_t>> sessions;  // By source.
  for (uint32_t id = 0; id < selection.is_chosen.size(); ++id) {
    const auto log = log_of_file.find(family_->sessions[id].file);
    if (!selection.is_chosen[id] || log == log_of_file.end()) continue;
    has_log[log->second] = true;
    sessions[SourceOf(logs_[log->second])].push_back(id);
  }
  for (uint32_t i = 0; i < logs_.size(); ++i) {
    if (!has_log[i]) continue;
    TrainingPart& part = PartOf(training, logs_[i].part, selection, split);
    part.holds_results = logs_[i].holds_results;
    part.logs.push_back(i);
    shown_in(part).AddLog(logs_[i]);
  }
  if (training.parts.empty()) PartOf(training, "", selection, split);

  std::optional<TagPoints> lead;
  for (const auto& [source, own_sessions] : sessions) {
    std::vector<TagPoints> kinds;
    std::vector<SourceTag*> owners;
    for (SourceTag& tag : tags_) {
      if (tag.source != source) continue;
      const std::string name = Below(tag.part.empty() ? "." : tag.part, tag.series->tag());
      for (TagPoints& kind : KindsIn(*tag.series, name, selection.is_chosen)) {
        kinds.push_back(std::move(kind));
        owners.push_back(&tag);
      }
    }
    const TrainingHistory history(
        *family_, own_sessions, kinds,
        source == 0 ? TrainingHistory::Of::kEventFiles : TrainingHistory::Of::kTextLog);
    bool leads = false;
    for (size_t i = 0; i < kinds.size(); ++i) {
      std::vector<JudgedStretch> course = history.Judge(kinds[i]);
      Fate& fate = owners[i]->fate;
      for (const JudgedStretch& stretch : course) {
        if (split != SplitBy::kNothing || !stretch.superseded_from || !kinds[i].is_scalar())
          continue;
        fate.superseded_from[stretch.session] = *stretch.superseded_from;
      }
      if (!fate.is_shown && kinds[i].is_scalar()) continue;
      const TrainingPart& part = PartOf(training, owners[i]->part, selection, split);
      const uint32_t id = shown_in(part).Show(kinds[i], std::move(course));
      if (lead && !LeadsBefore(kinds[i], *lead)) continue;
      lead = kinds[i];
      leads = true;
      training.lead_part = static_cast<uint32_t>(&part - training.parts.data());
      training.lead_series = id;
    }
    if (leads) {
      training.attempts = history.attempts();
      training.writers = history.writers();
    }
  }
  if (!selection.is_everything && !std::isnan(training.attempts[0].began_at)) {
    for (const TrainingPart& part : training.parts) {
      shown_in(part).start_time = training.attempts[0].began_at;
    }
  }
  NameMetrics(training);
  return training;
}

SupersededPoints::SupersededPoints(Trainings& trainings, const TrainingLog& log,
                                   const Series& series)
    : series_(&series) {
  const std::map<uint32_t, int64_t>& steps = trainings.FateOf(log, series.tag()).superseded_from;
  for (const Stretch& stretch : series.Stretches()) {
    const auto from = steps.find(stretch.session);
    if (from != steps.end())
      stretches_.emplace_back(JudgedStretch{stretch}).superseded_from = from->second;
  }
}

bool SupersededPoints::Has(uint32_t point) const {
  const auto stretch = std::ranges::upper_bound(stretches_, point, {}, &JudgedStretch::end);
  return stretch != stretches_.end() && stretch->begin <= point &&
         stretch->Supersedes(series_->step(point));
}

std::vector<Metric> MetricsOf(const Training& training) {
  std::vector<Metric> metrics;
  for (const TrainingPart& part : training.parts) {
    for (uint32_t id = 0; id < part.run->series.size(); ++id) {
      const Series& series = part.run->series[id];
      if (series.is_scalar()) metrics.push_back({part.metric_names[id], part, series});
    }
  }
  return metrics;
}

}  // namespace loupe
