// The dumps of TensorFlow's debugger. A dump is the sets of files of one run of a program.
#include <algorithm>
#include <cmath>

#include "base/sort.h"
#include "formats/archive/packing.h"
#include "formats/copies.h"
#include "formats/format.h"
#include "formats/tfdbg/dump_reader.h"
#include "formats/tfdbg/file_set.h"
#include "io/record_scanner.h"

namespace loupe {
namespace {

struct FileSet {
  std::string prefix;
  DumpMetadata metadata;  // With no run id, and last in time, if it cannot be read.
};

// A set's name holds its second and its host, so copies are of one file, which only grows.
const std::string& LatestOf(const Copies& copies) { return copies.rbegin()->second; }

std::vector<FileSet> SetsByTime(const Paths& prefixes, const CopiesByName& files, Heads& heads) {
  std::vector<FileSet> sets;
  for (const std::string& prefix : prefixes) {
    std::optional<DumpMetadata> metadata;
    if (const auto copies = files.find(prefix + ".metadata"); copies != files.end()) {
      metadata = PeekDumpMetadata(heads.Of(LatestOf(copies->second)).value_or(""));
    }
    if (!metadata || std::isnan(metadata->wall_time)) metadata = DumpMetadata{INFINITY};
    sets.push_back({prefix, *metadata});
  }
  Sort(sets, [](const FileSet& a, const FileSet& b) {
    return a.metadata.wall_time < b.metadata.wall_time;
  });
  return sets;
}

void AddFile(const std::string& name, const CopiesByName& files, UnitPlan& dump) {
  const auto copies = files.find(name);
  if (copies == files.end()) {
    return dump.problems.push_back({"missing_file", name, 0,
                                    "this file of the dump is missing. The others were read; open "
                                    "the whole folder to see everything."});
  }
  const std::string& latest = LatestOf(copies->second);
  dump.files.push_back(latest);
  for (const auto& [number, path] : copies->second) {
    if (path != latest) dump.problems.push_back(OtherCopy(path, latest));
  }
}

// The earliest set of a run id is the program that built the graphs. The others add only traces.
void PlanDumps(const std::string& folder, const std::vector<FileSet>& sets,
               const CopiesByName& files, std::vector<UnitPlan>& dumps) {
  const size_t first = dumps.size();
  std::map<std::string, size_t> by_run_id;
  for (const auto& [prefix, metadata] : sets) {
    const auto [entry, is_new] = by_run_id.try_emplace(metadata.run_id, dumps.size());
    if (!is_new && !metadata.run_id.empty()) {
      AddFile(prefix + std::string(kDumpSuffixes.back()), files, dumps[entry->second]);
      continue;
    }
    const size_t number = dumps.size() - first + 1;
    dumps.push_back(
        {UnitKind::kDump, number == 1 ? folder : folder + "#" + std::to_string(number)});
    for (const auto suffix : kDumpSuffixes)
      AddFile(prefix + std::string(suffix), files, dumps.back());
  }
}

void FindDumps(const Paths& paths, Heads& heads, Discovery& found) {
  CopiesByName files;
  for (const std::string& path : paths) {
    if (ClassifyDumpFile(WithoutGz(path)) && !HasPlainTwin(path, paths)) {
      AddCopy(WithoutGz(path), path, files);
    }
  }
  std::map<std::string, Paths> prefixes_by_folder;
  for (const auto& [name, copies] : files) {
    prefixes_by_folder[FolderOf(name)].emplace(name.substr(0, name.rfind('.')));
  }
  std::vector<UnitPlan> dumps;
  for (const auto& [folder, prefixes] : prefixes_by_folder) {
    PlanDumps(folder, SetsByTime(prefixes, files, heads), files, dumps);
  }
  found.units.insert(found.units.end(), dumps.begin(), dumps.end());
}

// Every host's files, since only their metadata tells which are of one run.
void AddRestOfDump(const std::string& name, const Paths& neighbours, Heads& /*heads*/,
                   Paths& companions) {
  const auto is_of_dump = [](Bytes path) { return path.starts_with("tfdbg_events."); };
  if (!is_of_dump(name) || !neighbours.contains(name)) return;
  AddSameDownload(name, neighbours, is_of_dump, companions);
}

class DumpFilesReader final : public UnitReader {
 public:
  explicit DumpFilesReader(Diagnostics& diagnostics)
      : diagnostics_(diagnostics), records_(dump_, diagnostics) {}

  std::unique_ptr<StreamReader> AddFile(const File& file) override {
    return std::make_unique<RecordScanner>(dump_.files.Add(file), file.path(), records_,
                                           diagnostics_);
  }

  std::vector<Problem> Problems() const override {
    return dump_.files.empty() ? std::vector<Problem>() : FindMissingRecords(dump_);
  }

  const Dump* dump() const override { return &dump_; }

 private:
  Diagnostics& diagnostics_;
  TfDump dump_;
  DumpReader records_;
};

}  // namespace

extern const Format kDumpFormat = {.name = "tfdbg",
                                   .looks_for = "debugger dumps (tfdbg_events.*)",
                                   .find = FindDumps,
                                   .add_companions = AddRestOfDump,
                                   .open = MakeReader<DumpFilesReader>,
                                   .has_checksummed_records = true,
                                   .is_shared_unasked = true};

}  // namespace loupe
