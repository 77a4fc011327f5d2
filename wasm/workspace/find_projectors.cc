// A projector's unit is its config and the files that the config may name. Discovery sees only the
// head of a config, so for a long one it takes the likely files too, and the unit picks among them.
#include <algorithm>

#include "base/download_mark.h"
#include "base/proto_text.h"
#include "projector/config_paths.h"
#include "projector/plain_text.h"
#include "workspace/copies.h"
#include "workspace/finders.h"

namespace loupe {
namespace {

// A shorter head is the whole file.
constexpr size_t kHeadBytes = 4096;

// More pictures than this in one folder are a data set, and not sprite sheets.
constexpr size_t kMostOfAKind = 200;

std::string_view ExtensionOf(std::string_view path) {
  const std::string_view name = FileNameOf(path);
  return name.substr(std::min(name.rfind('.'), name.size()));
}

// The values of the fields "..._path", each read alone since the text may stop anywhere.
std::vector<std::string> PathsNamedIn(Bytes head) {
  std::string text;
  TextDecoder().Append(head, text);
  std::vector<std::string> named;
  for (size_t at = 0; (at = text.find("_path", at)) != std::string::npos; ++at) {
    const size_t open = text.find_first_of("\"'", at);
    if (open == std::string::npos) break;
    size_t close = open + 1;
    while (close < text.size() && text[close] != text[open]) close += text[close] == '\\' ? 2 : 1;
    const Result<TextField> field = ParseProtoText("path:" + text.substr(open, close + 1 - open));
    if (field) named.push_back(field->Text("path"));
  }
  return named;
}

void AddLikely(std::string_view folder, const std::vector<std::string>& named, const Paths& paths,
               Paths& files) {
  Paths extensions = {".tsv", ".txt", ".csv", ".bytes", ".bin", ".raw", ".png", ".jpg", ".jpeg"};
  for (const std::string& path : named) extensions.emplace(ExtensionOf(path));
  Paths folders = {std::string(folder)};
  for (const std::string& path : files) {
    if (!path.starts_with(folder) && !path.ends_with(".index")) folders.emplace(ParentOf(path));
  }
  std::map<std::string, Paths> by_kind;
  for (const std::string& under : folders) {
    for (auto path = paths.lower_bound(under); path != paths.end() && path->starts_with(under);
         ++path) {
      const std::string extension(ExtensionOf(*path));
      const bool is_near = under == folder || ParentOf(*path) == under;
      if (!is_near || path->ends_with('/') || !extensions.contains(extension)) continue;
      by_kind[std::string(ParentOf(*path)) + extension].insert(*path);
    }
  }
  for (auto& [kind, alike] : by_kind) {
    const auto is_named = [&files](const std::string& path) { return files.contains(path); };
    if (alike.size() <= kMostOfAKind || std::any_of(alike.begin(), alike.end(), is_named)) {
      files.merge(alike);
    }
  }
}

void AddCheckpointsIn(const std::string& folder, const Paths& paths, Paths& files) {
  for (auto path = paths.lower_bound(folder); path != paths.end() && path->starts_with(folder);
       ++path) {
    const bool is_wanted = path->ends_with(".index") || FileNameOf(*path) == "checkpoint";
    if (is_wanted && ParentOf(*path) == folder) files.insert(*path);
  }
}

UnitPlan PlanProjector(const std::string& config, Bytes head, const Paths& paths) {
  const std::string_view folder = ParentOf(config);
  const std::vector<std::string> named = PathsNamedIn(head);
  Paths files;
  for (const std::string& written : named) {
    for (const char* ending : {"", ".index"}) {
      if (auto found = FindConfigPath(written + ending, folder, paths)) files.insert(found->path);
    }
  }
  if (head.size() >= kHeadBytes) AddLikely(folder, named, paths, files);
  for (const std::string& near : CheckpointFoldersOf(folder)) AddCheckpointsIn(near, paths, files);
  files.erase(config);
  UnitPlan plan{UnitKind::kProjector, FolderOf(config), {config}};
  plan.files.insert(plan.files.end(), files.begin(), files.end());
  return plan;
}

}  // namespace

void FindProjectors(const Paths& paths, const Heads& heads, Discovery& found) {
  CopiesByName configs;
  for (const std::string& path : paths) {
    if (WithoutDownloadMark(FileNameOf(path)) == kProjectorConfigName) AddCopy(path, path, configs);
  }
  std::map<std::string, UnitPlan> plans;
  for (const auto& [name, copies] : configs) {
    // The paths in any copy lead to the files without a number, which came with the first.
    const std::string& first = copies.begin()->second;
    UnitPlan& plan = plans[FolderOf(name)];
    plan = PlanProjector(first, HeadOf(first, heads, found).value_or(""), paths);
    for (const auto& [number, path] : copies) {
      if (path != first) plan.problems.push_back(OtherCopy(path, first));
    }
  }
  for (auto& [name, plan] : plans) found.units.push_back(std::move(plan));
}

}  // namespace loupe
