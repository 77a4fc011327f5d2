#include "formats/config/config_reader.h"

#include <algorithm>
#include <array>
#include <deque>
#include <set>
#include <utility>

#include "formats/config/parsers.h"
#include "io/plain_text.h"

namespace loupe {
namespace {

constexpr Bytes kHydraFile = ".hydra/config.yaml";
constexpr Bytes kModelFile = "config.json";
constexpr Bytes kModelPrefix = "model_config.";
constexpr Bytes kSessionTag = "_hparams_/session_start_info";

struct ConfigSummary {
  Bytes tag;
  ConfigSource::Syntax syntax;
  Bytes prefix;
};
constexpr std::array<ConfigSummary, 3> kConfigSummaries = {{
    {"model_config/text_summary", ConfigSource::Syntax::kJsonSummary, kModelPrefix},
    {"args/text_summary", ConfigSource::Syntax::kJsonSummary, ""},
    {"hyperparameters/text_summary", ConfigSource::Syntax::kTableSummary, ""},
}};

// A later one wins.
enum class Rank { kHydra, kState, kModelFile, kJsonSummary, kPlugin, kTable, kOwnFile };

Rank RankOf(const File& file) {
  if (("/" + file.path()).ends_with("/" + std::string(kHydraFile))) return Rank::kHydra;
  return FileNameOf(file.path()) == kModelFile ? Rank::kModelFile : Rank::kOwnFile;
}

const ConfigSummary* SummaryNamed(Bytes tag) {
  const auto summary = std::ranges::find(kConfigSummaries, tag, &ConfigSummary::tag);
  return summary == kConfigSummaries.end() ? nullptr : &*summary;
}

const Series* SeriesNamed(const Run& run, Bytes tag) {
  const uint32_t id = run.series.Find(tag);
  return id == kNone || run.series[id].size() == 0 ? nullptr : &run.series[id];
}

// A resume logs its arguments at step 0 again, so steps do not tell which is the latest.
uint32_t WrittenLast(const Series& series) {
  const std::vector<JudgedStretch> course = series.Course();
  return course.empty() ? series.size() - 1 : course.back().end - 1;
}

ConfigSource PluginSource(const Run& run, const SeriesTable& tags) {
  ConfigSource source;
  RunHparams hparams = run.ReadHparams(tags);
  for (Setting& value : hparams.settings) {
    std::string key = value.key;
    source.Add(std::move(key), std::move(value), std::string(kSessionTag));
  }
  return source;
}

ConfigSource StateSource(const TrainingLog& log) {
  ConfigSource source;
  for (const char* key : {"train_batch_size", "max_steps", "num_train_epochs", "logging_steps",
                          "eval_steps", "save_steps"}) {
    const auto statement = log.run->statements.find(key);
    if (statement == log.run->statements.end()) continue;
    if (Result<Setting> value = ParseJsonConfig(statement->second)) {
      source.Add(key, value.Take(), log.name);
    }
  }
  return source;
}

}  // namespace

std::vector<std::string> FindConfigFiles(const Paths& paths, const std::string& folder,
                                         const std::string& state) {
  std::vector<std::string> found;
  const auto add = [&](const std::string& in, Bytes name) {
    std::string path = (in == "." ? "" : in + "/").append(name);
    if (!paths.contains(path)) return false;
    if (std::ranges::count(found, path) == 0) found.push_back(std::move(path));
    return true;
  };
  std::string above = folder;
  while (!add(above, kHydraFile) && above != ".") above = FolderOf(above);
  if (!state.empty()) add(FolderOf(state), kModelFile);
  for (const Bytes name : {"params.json", "config.yaml", "args.yaml", "hparams.yaml"}) {
    add(folder, name);
  }
  return found;
}

// Of event files that were picked one by one, nothing tells whose a config file is.
bool ConfigReader::AreFilesOfOneTraining() { return unit_.trainings()->List().size() == 1; }

Result<const ConfigSource*> ConfigReader::Read(ConfigFile& config) {
  const File& file = *config.file;
  if (config.parsed_size == file.size()) return &config.source;
  const Result<std::string> text = ReadText(file, kMaxConfigBytes);
  if (!text && IsPending(text.problem())) return text.problem();
  if (!text) return &(config.source = ConfigSource::Failed(text.problem(), file.path()));
  const bool is_json = file.path().ends_with(".json");
  config.source = ConfigSource::Parse(
      *text, is_json ? ConfigSource::Syntax::kJson : ConfigSource::Syntax::kYaml, file.path(),
      RankOf(file) == Rank::kModelFile ? kModelPrefix : "");
  config.parsed_size = file.size();
  return &config.source;
}

Result<const ConfigSource*> ConfigReader::Read(const Run& run, const Series& series,
                                               uint32_t point) {
  static const ConfigSource kNoSettings;
  const StoredValue* value = series.Stored(point);
  if (value == nullptr) return &kNoSettings;
  const std::tuple<uint32_t, uint64_t, uint32_t> key(value->place.file, value->place.offset,
                                                     value->position);
  const auto known = summaries_.find(key);
  if (known != summaries_.end() && !known->second.problem) return &known->second;
  const Result<Tensor> tensor = run.ReadTensor(*value);
  if (!tensor && IsPending(tensor.problem())) return tensor.problem();
  ConfigSource& source = summaries_[key];
  const std::string& path = run.files.path(value->place.file);
  if (!tensor) return &(source = ConfigSource::Failed(tensor.problem(), path));
  if (tensor->dtype() != DType::kString || tensor->size() != 1) return &(source = {});
  const ConfigSummary& summary = *SummaryNamed(series.tag());
  source = ConfigSource::Parse(tensor->Element(0), summary.syntax, series.tag(), summary.prefix);
  if (source.problem) {
    source.problem = {"bad_config", path, value->place.offset,
                      "the summary " + series.tag() + ": " + source.problem->message};
  }
  return &source;
}

std::string ConfigReader::VersionOf(const Training& training) {
  std::string all;
  const auto add = [&all](uint64_t number) { all += std::to_string(number) + ' '; };
  for (const ConfigFile& config : files_) {
    if (AreFilesOfOneTraining()) add(config.file->size());
  }
  for (const TrainingPart& part : training.parts) {
    for (const auto& [key, json] : part.run->statements) all += json;
    for (const ConfigSummary& summary : kConfigSummaries) {
      if (const Series* series = SeriesNamed(*part.run, summary.tag)) add(WrittenLast(*series));
    }
    const uint32_t session = part.run->series.Find(kSessionTag);
    if (session != kNone && part.run->series[session].metadata) {
      all += part.run->series[session].metadata->plugin_content;
    }
  }
  return all.empty() ? "" : std::to_string(std::hash<std::string>()(all));
}

Result<Config> ConfigReader::Of(const Training& training) {
  std::multimap<Rank, const ConfigSource*> sources;
  std::deque<ConfigSource> unstored;
  bool is_pending = false;
  const auto add = [&](Rank rank, const Result<const ConfigSource*>& source) {
    is_pending |= !source;
    if (source) sources.emplace(rank, *source);
  };
  for (ConfigFile& config : files_) {
    if (AreFilesOfOneTraining()) add(RankOf(*config.file), Read(config));
  }
  for (const ConfigSummary& summary : kConfigSummaries) {
    const bool is_table = summary.syntax == ConfigSource::Syntax::kTableSummary;
    for (const TrainingPart& part : training.parts) {
      const Series* series = SeriesNamed(*part.run, summary.tag);
      if (series == nullptr) continue;
      add(is_table ? Rank::kTable : Rank::kJsonSummary,
          Read(*part.run, *series, WrittenLast(*series)));
    }
  }
  if (is_pending) return Pending();
  for (const TrainingPart& part : training.parts) {
    add(Rank::kPlugin, &unstored.emplace_back(PluginSource(*part.run, part.run->series)));
    for (const uint32_t log : part.logs) {
      add(Rank::kState, &unstored.emplace_back(StateSource(unit_.trainings()->logs()[log])));
    }
  }

  Config config;
  std::map<Bytes, const ConfigEntry*> entries;
  for (const auto& [rank, source] : sources) {
    for (const ConfigEntry& entry : source->entries) entries[entry.key] = &entry;
    if (source->problem) config.problems.push_back(*source->problem);
  }
  for (const auto& [key, entry] : entries) config.entries.push_back(*entry);
  return config;
}

Result<std::vector<SecretPlace>> ConfigReader::Secrets() {
  // A job logs its config once for each attempt.
  constexpr uint32_t kMostPoints = 1000;
  std::set<std::pair<std::string, std::string>> places;
  bool is_pending = false;
  const auto add = [&](const std::string& path, const Result<const ConfigSource*>& source) {
    is_pending |= !source;
    if (!source) return;
    if ((*source)->has_stray_secret) places.emplace(path, "");
    for (const ConfigEntry& entry : (*source)->entries) {
      if (entry.is_secret) places.emplace(path, entry.key);
    }
  };
  for (ConfigFile& config : files_) add(config.file->path(), Read(config));
  for (const TrainingLog& log : unit_.trainings()->logs()) {
    const Run& run = *log.run;
    for (const ConfigSummary& summary : kConfigSummaries) {
      const Series* series = SeriesNamed(run, summary.tag);
      for (uint32_t i = 0; series != nullptr && i < std::min(series->size(), kMostPoints); ++i) {
        const StoredValue* value = series->Stored(i);
        if (value != nullptr) add(run.files.path(value->place.file), Read(run, *series, i));
      }
    }
    // Each start record is a kind of its own.
    const Series* sessions = SeriesNamed(run, kSessionTag);
    if (sessions == nullptr) continue;
    for (const Stretch& stretch : sessions->Stretches()) {
      SeriesTable tags;
      tags[tags.Intern(kSessionTag)].metadata = sessions->MetadataOf(stretch.kind);
      const ConfigSource source = PluginSource(run, tags);
      add(run.files.path(run.sessions[stretch.session].file), &source);
    }
  }
  if (is_pending) return Pending();
  std::vector<SecretPlace> secrets;
  secrets.reserve(places.size());
  for (const auto& [path, key] : places) secrets.push_back({key, path});
  return secrets;
}

std::optional<std::string> ConfigReader::MaskedSummary(Bytes tag, Bytes text) const {
  const ConfigSummary* summary = SummaryNamed(tag);
  if (summary == nullptr) return std::nullopt;
  return MaskSummaryText(text, summary->syntax);
}

}  // namespace loupe
