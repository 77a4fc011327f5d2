#include "workspace/discovery.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <optional>
#include <set>

#include "archive/packing.h"
#include "base/text.h"
#include "debug/dump_reader.h"
#include "debug/file_set.h"
#include "workspace/finders.h"

namespace loupe {
namespace {

// macOS adds a namesake of every file to archives and to foreign disks.
bool IsMacSidecar(std::string_view path) {
  return FileNameOf(path).starts_with("._") || path.starts_with("__MACOSX/") ||
         path.find("/__MACOSX/") != std::string_view::npos;
}

// `gzip --keep` leaves both, and they would give every point twice.
bool HasPlainTwin(const std::string& path, const Paths& paths) {
  return path.ends_with(".gz") && paths.contains(std::string(WithoutGz(path)));
}

// The path under which a file is there, plain or gzipped. Empty if it is not.
std::string Present(const std::string& path, const Paths& paths) {
  if (paths.contains(path)) return path;
  return paths.contains(path + ".gz") ? path + ".gz" : "";
}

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

void FindRuns(const Paths& paths, Discovery& found) {
  std::map<std::string, std::vector<std::string>> runs;
  for (const std::string& path : paths) {
    if (FileNameOf(path).find("tfevents") == std::string_view::npos) continue;
    std::vector<std::string>& files = runs[FolderOf(path)];
    if (WithoutGz(path).ends_with(".profile-empty") || HasPlainTwin(path, paths)) continue;
    files.push_back(path);
  }
  for (const auto& [name, files] : runs) {
    found.units.push_back({UnitKind::kRun, name, files, AssetsOf(name, paths)});
  }
}

struct FileSet {
  std::string prefix;
  DumpMetadata metadata;  // With no run id, and last in time, if it cannot be read.
};

std::vector<FileSet> SetsByTime(const Paths& prefixes, const Paths& paths, const Heads& heads) {
  std::vector<FileSet> sets;
  for (const std::string& prefix : prefixes) {
    const auto head = heads.find(Present(prefix + ".metadata", paths));
    std::optional<DumpMetadata> metadata;
    if (head != heads.end()) metadata = PeekDumpMetadata(head->second);
    if (!metadata || std::isnan(metadata->wall_time)) metadata = DumpMetadata{INFINITY};
    sets.push_back({prefix, *metadata});
  }
  std::stable_sort(sets.begin(), sets.end(), [](const FileSet& a, const FileSet& b) {
    return a.metadata.wall_time < b.metadata.wall_time;
  });
  return sets;
}

void AddFile(const std::string& path, const Paths& paths, UnitPlan& dump) {
  const std::string present = Present(path, paths);
  if (!present.empty()) return dump.files.push_back(present);
  dump.problems.push_back({"missing_file", path, 0,
                           "this file of the dump is missing. The others were read; open the "
                           "whole folder to see everything."});
}

// The earliest set of a run id is the program that built the graphs. The others add only traces.
void PlanDumps(const std::string& folder, const std::vector<FileSet>& sets, const Paths& paths,
               std::vector<UnitPlan>& dumps) {
  const size_t first = dumps.size();
  std::map<std::string, size_t> by_run_id;
  for (const auto& [prefix, metadata] : sets) {
    const auto [entry, is_new] = by_run_id.try_emplace(metadata.run_id, dumps.size());
    if (!is_new && !metadata.run_id.empty()) {
      AddFile(prefix + std::string(kDumpSuffixes.back()), paths, dumps[entry->second]);
      continue;
    }
    const size_t number = dumps.size() - first + 1;
    dumps.push_back(
        {UnitKind::kDump, number == 1 ? folder : folder + "#" + std::to_string(number)});
    for (const auto suffix : kDumpSuffixes)
      AddFile(prefix + std::string(suffix), paths, dumps.back());
  }
}

void FindDumps(const Paths& paths, const Heads& heads, Discovery& found) {
  std::map<std::string, Paths> prefixes_by_folder;
  for (const std::string& path : paths) {
    const std::string_view plain = WithoutGz(path);
    const std::optional<DumpFile> kind = ClassifyDumpFile(plain);
    if (!kind) continue;
    prefixes_by_folder[FolderOf(path)].emplace(plain.substr(0, plain.rfind('.')));
    if (kind == DumpFile::kMetadata && !heads.contains(path)) found.wanted_heads.push_back(path);
  }
  std::vector<UnitPlan> dumps;
  for (const auto& [folder, prefixes] : prefixes_by_folder) {
    PlanDumps(folder, SetsByTime(prefixes, paths, heads), paths, dumps);
  }
  std::sort(dumps.begin(), dumps.end(),
            [](const UnitPlan& a, const UnitPlan& b) { return a.name < b.name; });
  found.units.insert(found.units.end(), dumps.begin(), dumps.end());
}

std::string WhyNothing(const Paths& paths) {
  constexpr size_t kExamples = 5;
  size_t count = 0;
  std::string examples;
  for (const std::string& path : paths) {
    if (path.ends_with('/') || ++count > kExamples) continue;
    examples += (examples.empty() ? "" : ", ") + path;
  }
  std::string seen = "Saw no files.";
  if (count > 0) {
    seen = "Saw " + Counted(count, "file") + (count > kExamples ? ", such as " : ": ") + examples +
           ".";
  }
  return seen +
         " Looked at every depth for event files, whose names contain \"tfevents\"; for "
         "debugger dumps (tfdbg_events.*); for checkpoints (*.index); for graphs (*.pb); and for "
         "projector_config.pbtxt.";
}

}  // namespace

Discovery Discover(const Listing& listing) {
  Paths paths;
  for (const std::string& path : listing.paths) {
    if (!IsMacSidecar(path)) paths.insert(path);
  }
  Heads heads;
  for (const auto& [path, bytes] : listing.heads) heads[path] = bytes.bytes;
  Discovery found;
  FindRuns(paths, found);
  for (const auto find : {FindDumps, FindCheckpoints, FindModels, FindProjectors}) {
    find(paths, heads, found);
  }
  if (found.units.empty()) found.why_nothing = WhyNothing(paths);
  return found;
}

}  // namespace loupe
