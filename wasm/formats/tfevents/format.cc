// TensorBoard's event files. A run is a folder that holds some.
#include <algorithm>

#include "base/text.h"
#include "formats/archive/packing.h"
#include "formats/copies.h"
#include "formats/format.h"
#include "formats/tfevents/event_run.h"
#include "formats/tfevents/run_reader.h"
#include "io/record_scanner.h"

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
void AddDistinct(const Copies& copies, Heads& heads, UnitPlan& run) {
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

void FindRuns(const Paths& paths, Heads& heads, Discovery& found) {
  std::map<std::string, CopiesByName> runs;
  for (const std::string& path : paths) {
    if (FileNameOf(path).find("tfevents") == std::string_view::npos) continue;
    if (!HasPlainTwin(path, paths)) AddCopy(WithoutGz(path), path, runs[FolderOf(path)]);
  }
  for (const auto& [name, files] : runs) {
    UnitPlan run{UnitKind::kRun, name, {}, AssetsOf(name, paths)};
    for (const auto& [plain, copies] : files) {
      if (!plain.ends_with(".profile-empty")) AddDistinct(copies, heads, run);
    }
    found.units.push_back(std::move(run));
  }
}

class EventFilesReader final : public UnitReader {
 public:
  explicit EventFilesReader(Diagnostics& diagnostics)
      : diagnostics_(diagnostics), records_(run_, diagnostics) {}

  std::unique_ptr<StreamReader> AddFile(const File& file) override {
    return std::make_unique<RecordScanner>(run_.files.Add(file), file.path(), records_,
                                           diagnostics_);
  }

  const Run* run() const override { return &run_; }
  const GraphSet* graphs() const override { return &run_; }

 private:
  Diagnostics& diagnostics_;
  EventRun run_;
  RunReader records_;
};

}  // namespace

extern const Format kEventFormat = {.name = "tfevents",
                                    .looks_for = "event files, whose names contain \"tfevents\"",
                                    .find = FindRuns,
                                    .open = MakeReader<EventFilesReader>,
                                    .has_checksummed_records = true,
                                    .is_shared_unasked = true};

}  // namespace loupe
