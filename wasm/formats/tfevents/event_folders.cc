#include "formats/tfevents/event_folders.h"

#include <algorithm>

#include "base/text.h"
#include "formats/archive/packing.h"
#include "formats/copies.h"
#include "io/record_scanner.h"
#include "proto/event.pb.h"

namespace loupe {
namespace {

std::vector<PluginAssets> AssetsOf(const std::string& run, const Paths& paths) {
  const std::string prefix = run == "." ? "plugins/" : run + "/plugins/";
  std::map<std::string, Paths> names;
  for (auto path = paths.lower_bound(prefix); path != paths.end() && path->starts_with(prefix);
       ++path) {
    const auto parts = Split(std::string_view(*path).substr(prefix.size()), "/");
    if (parts.size() < 2) continue;
    Paths& entries = names[std::string(parts[0])];
    if (!parts[1].empty()) entries.emplace(parts[1]);
  }
  std::vector<PluginAssets> assets;
  assets.reserve(names.size());
  for (const auto& [plugin, entries] : names) {
    assets.push_back({plugin, {entries.begin(), entries.end()}});
  }
  return assets;
}

// Files that begin alike, wall times and all, are one file that was fetched again as it grew, and
// would give their points twice. The later download stands, unless it is seen to be shorter.
void AddDistinct(const Copies& copies, Heads& heads, EventFolder& run) {
  if (copies.size() == 1) return run.files.push_back(copies.begin()->second);
  std::vector<std::pair<std::string, Bytes>> kept;
  for (const auto& [number, path] : copies) {
    const Bytes head = heads.Of(path).value_or("");
    const auto twin = std::find_if(kept.begin(), kept.end(), [head](const auto& other) {
      const size_t common = std::min(head.size(), other.second.size());
      return common > 0 && head.substr(0, common) == other.second.substr(0, common);
    });
    if (twin == kept.end()) {
      kept.emplace_back(path, head);
    } else if (head.size() < twin->second.size()) {
      run.problems.push_back(OtherCopy(path, twin->first));
    } else {
      run.problems.push_back(OtherCopy(twin->first, path));
      *twin = {path, head};
    }
  }
  for (const auto& [path, head] : kept) run.files.push_back(path);
}

struct TagLister final : RecordSink {
  void OnRecord(Bytes payload, const RecordPlace& /*place*/) override {
    pb::Event event;
    if (!Parse(payload, event)) return;
    for (const pb::SummaryValue& value : event.summary().value()) tags.push_back(value.tag());
  }

  std::vector<std::string> tags;
};

}  // namespace

std::map<std::string, EventFolder> FindEventFolders(const Paths& paths, Heads& heads) {
  std::map<std::string, CopiesByName> downloads;
  for (const std::string& path : paths) {
    if (FileNameOf(path).find("tfevents") == std::string_view::npos) continue;
    if (!HasPlainTwin(path, paths)) AddCopy(WithoutGz(path), path, downloads[FolderOf(path)]);
  }
  std::map<std::string, EventFolder> folders;
  for (const auto& [name, files] : downloads) {
    EventFolder& folder = folders[name] = {.assets = AssetsOf(name, paths)};
    for (const auto& [plain, copies] : files) {
      if (!plain.ends_with(".profile-empty")) AddDistinct(copies, heads, folder);
    }
  }
  return folders;
}

std::vector<std::string> FirstTagsIn(Bytes head) {
  TagLister lister;
  Diagnostics ignored;
  RecordScanner scanner(0, "", lister, ignored);
  scanner.Begin(head.size());
  scanner.Feed(head);
  return std::move(lister.tags);
}

}  // namespace loupe
