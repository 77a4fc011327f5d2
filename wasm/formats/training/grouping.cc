#include "formats/training/grouping.h"

#include <algorithm>
#include <cctype>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "base/download_mark.h"
#include "base/sort.h"
#include "formats/config/config_reader.h"
#include "formats/text_log/text_log.h"
#include "formats/tfevents/event_folders.h"

namespace loupe {
namespace {

using EventFolders = std::map<std::string, EventFolder>;

std::string Inside(const std::string& folder, Bytes name) {
  return (folder == "." ? "" : folder + "/").append(name);
}

std::string PathFrom(const std::string& folder, const std::string& path) {
  return folder == path ? "" : folder == "." ? path : path.substr(folder.size() + 1);
}

// Writers replace different characters of a tag when they name a folder after it.
std::string Flattened(std::string name) {
  std::ranges::replace_if(
      name, [](unsigned char c) { return std::isalnum(c) == 0; }, '_');
  return name;
}

// How a folder of event files hangs from the folder of its training.
struct Tie {
  enum class Kind { kPart, kResults, kAttempt };
  std::string holder;
  Kind kind = Kind::kPart;
};

class FolderTies {
 public:
  FolderTies(const EventFolders& folders, Heads& heads) : folders_(folders), heads_(heads) {
    std::map<std::string, std::vector<std::string>> results;
    for (const auto& [path, folder] : folders) {
      if (path == ".") continue;
      const std::string parent = FolderOf(path);
      if (IsOfKeras(path)) {
        ties_[path] = {parent};
      } else if (FileNameOf(parent) == "runs" && IsOfHuggingFace(folder)) {
        ties_[path] = {FolderOf(parent), Tie::Kind::kAttempt};
      } else if (const std::optional<std::string> holder = NearestAbove(path)) {
        // Only PyTorch's writers make folders of their own accord, and TensorFlow's files end so.
        if (folder.files.empty() || folder.files[0].ends_with(".v2")) continue;
        const Bytes head = heads.Of(folder.files[0]).value_or("");
        if (IsOfAddScalars(PathFrom(*holder, path), head)) ties_[path] = {*holder};
        if (IsOfAddHparams(head)) results[*holder].push_back(path);
      }
    }
    // Several calls of add_hparams are the trials of a sweep.
    for (const auto& [holder, paths] : results) {
      if (paths.size() == 1) ties_[paths[0]] = {holder, Tie::Kind::kResults};
    }
  }

  std::string TrainingOf(std::string folder) const {
    for (auto tie = ties_.find(folder); tie != ties_.end(); tie = ties_.find(folder)) {
      folder = tie->second.holder;
    }
    return folder;
  }

  // The folders of a job's attempts show as one with the job's own.
  std::string PartOf(const std::string& folder) const {
    const bool is_attempt = Is(folder, Tie::Kind::kAttempt);
    return PathFrom(TrainingOf(folder), is_attempt ? ties_.at(folder).holder : folder);
  }

  bool Is(const std::string& folder, Tie::Kind kind) const {
    const auto tie = ties_.find(folder);
    return tie != ties_.end() && tie->second.kind == kind;
  }

 private:
  bool IsOfKeras(const std::string& path) const {
    const Bytes name = FileNameOf(path);
    return (name == "train" || name == "validation") &&
           folders_.contains(Inside(FolderOf(path), name == "train" ? "validation" : "train"));
  }

  // The Trainer logs its arguments before anything else. That record may not end within the head.
  bool IsOfHuggingFace(const EventFolder& folder) {
    return std::ranges::any_of(folder.files, [this](const std::string& path) {
      const std::optional<Bytes> head = heads_.Of(path);
      return head && head->find("args/text_summary") != Bytes::npos;
    });
  }

  // Such a folder is named after the one tag that it holds, and then after a line of that tag.
  static bool IsOfAddScalars(const std::string& name, Bytes head) {
    const std::vector<std::string> tags = FirstTagsIn(head);
    return !tags.empty() && std::ranges::count(tags, tags[0]) == std::ssize(tags) &&
           Flattened(name).starts_with(Flattened(tags[0]) + '_');
  }

  static bool IsOfAddHparams(Bytes head) {
    constexpr Bytes kTag = "_hparams_/experiment";
    const std::vector<std::string> tags = FirstTagsIn(head);
    return tags.empty() ? head.find(kTag) != Bytes::npos : tags[0] == kTag;
  }

  std::optional<std::string> NearestAbove(std::string path) const {
    while (path != ".") {
      path = FolderOf(path);
      if (folders_.contains(path)) return path;
    }
    return std::nullopt;
  }

  const EventFolders& folders_;
  Heads& heads_;
  std::map<std::string, Tie> ties_;
};

// The folder of the job that wrote a trainer_state.json.
std::string OutputDirOf(const std::string& state) {
  constexpr Bytes kPrefix = "checkpoint-";
  const std::string folder = FolderOf(state);
  const Bytes name = FileNameOf(folder);
  const bool is_checkpoint = name.starts_with(kPrefix) && name.size() > kPrefix.size() &&
                             name.find_first_not_of("0123456789", kPrefix.size()) == Bytes::npos;
  return is_checkpoint ? FolderOf(folder) : folder;
}

// By the folder that they log for. Every checkpoint repeats the history so far, so only the latest
// state is kept. Of two sources with as many points the earlier is shown: one with a trainer's
// name.
std::map<std::string, std::vector<FoundTextLog>> ByFolder(std::vector<FoundTextLog> logs) {
  std::map<std::string, std::vector<FoundTextLog>> folders;
  Sort(logs, std::greater(), &FoundTextLog::has_trainers_name);
  for (FoundTextLog& log : logs) {
    const std::string folder = log.state_step ? OutputDirOf(log.path) : FolderOf(log.path);
    std::vector<FoundTextLog>& known = folders[folder];
    const auto rival = std::ranges::find_if(
        known, [&log](const FoundTextLog& other) { return log.state_step && other.state_step; });
    if (rival == known.end()) {
      known.push_back(std::move(log));
    } else if (log.state_step > rival->state_step ||
               (log.state_step == rival->state_step && FolderOf(log.path) == folder)) {
      *rival = std::move(log);
    }
  }
  return folders;
}

void AddConfigs(const Paths& paths, UnitPlan& plan) {
  std::string folder = plan.name;
  std::string state;
  for (const LogPlan& log : plan.logs) {
    if (!log.is_text) continue;
    if (log.name == plan.name) folder = FolderOf(log.name);
    if (FileNameOf(log.name) == "trainer_state.json") state = log.name;
  }
  plan.configs = FindConfigFiles(paths, folder, state);
  // A table of JSON lines may have such a name too.
  std::erase_if(plan.configs,
                [&plan](const std::string& path) { return std::ranges::count(plan.files, path); });
  plan.files.insert(plan.files.begin(), plan.configs.begin(), plan.configs.end());
}

}  // namespace

void AddConfigsOfLog(const std::string& name, const Paths& neighbours, Heads& heads,
                     Paths& companions) {
  if (!neighbours.contains(name)) return;
  Discovery found;
  FindTrainings({name}, heads, found);
  for (UnitPlan& plan : found.units) {
    AddConfigs(neighbours, plan);
    companions.insert(plan.configs.begin(), plan.configs.end());
    companions.insert(".hydra/");
  }
}

void FindTrainings(const Paths& paths, Heads& heads, Discovery& found) {
  EventFolders folders = FindEventFolders(paths, heads);
  const FolderTies ties(folders, heads);
  std::map<std::string, UnitPlan> plans;

  // Event files come last, since a unit can only gain files after those that it has.
  for (const auto& [folder, logs] : ByFolder(FindTextLogs(paths, heads, found))) {
    for (const FoundTextLog& log : logs) {
      // Two downloads of one name, "metrics.csv" and "metrics (1).csv", are seldom of one job.
      const bool are_apart =
          logs.size() > 1 && (!logs[0].has_trainers_name || SplitDownloadMark(log.path).copy > 0);
      UnitPlan& plan = plans[are_apart ? log.path : ties.TrainingOf(folder)];
      plan.logs.push_back({log.path, are_apart ? "" : ties.PartOf(folder), /*is_text=*/true});
      plan.files.push_back(log.path);
    }
  }
  for (auto& [path, folder] : folders) {
    UnitPlan& plan = plans[ties.TrainingOf(path)];
    plan.logs.push_back({path, ties.PartOf(path), /*is_text=*/false,
                         ties.Is(path, Tie::Kind::kResults), std::move(folder.assets)});
    plan.files.insert(plan.files.end(), folder.files.begin(), folder.files.end());
    plan.problems.insert(plan.problems.end(), folder.problems.begin(), folder.problems.end());
  }
  for (auto& [name, plan] : plans) {
    plan.name = name;
    AddConfigs(paths, plan);
    found.units.push_back(std::move(plan));
  }
}

}  // namespace loupe
