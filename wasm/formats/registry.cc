#include "formats/registry.h"

#include <algorithm>
#include <array>
#include <tuple>

#include "base/mac_sidecar.h"
#include "base/sort.h"
#include "base/text.h"
#include "formats/trainer_folder.h"
#include "formats/unread_weights.h"

// A line for each format: the Format that its folder defines.
#define LOUPE_FORMATS(X) \
  X(kTrainingFormat)     \
  X(kDumpFormat)         \
  X(kBundleFormat)       \
  X(kSafetensorsFormat)  \
  X(kPyTorchFormat)      \
  X(kKerasFormat)        \
  X(kNumPyFormat)        \
  X(kGraphFormat)        \
  X(kProjectorFormat)    \
  X(kChromeTraceFormat)  \
  X(kXSpaceFormat)       \
  X(kSnapshotFormat)

namespace loupe {

#define LOUPE_DECLARE(format) extern const Format format;
LOUPE_FORMATS(LOUPE_DECLARE)

namespace {

#define LOUPE_LIST(format) &(format),
constexpr std::array kFormats = {LOUPE_FORMATS(LOUPE_LIST)};

Paths PathsIn(const Listing& listing) {
  Paths paths;
  for (const std::string& path : listing.paths) {
    if (!IsMacSidecar(path)) paths.insert(path);
  }
  return paths;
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
  seen += " Looked at every depth for ";
  for (const Format* format : kFormats) {
    if (format != kFormats.front()) seen += format == kFormats.back() ? "; and for " : "; for ";
    seen += format->looks_for;
  }
  return seen + ".";
}

}  // namespace

Discovery Discover(const Listing& listing) {
  const Paths paths = PathsIn(listing);
  Heads heads(listing.heads);
  Discovery found;
  for (const Format* format : kFormats) {
    const size_t first = found.units.size();
    format->find(paths, heads, found);
    for (size_t i = first; i < found.units.size(); ++i) {
      found.units[i].format = format->name;
      found.units[i].are_files_loose = listing.is_loose && found.units[i].name == ".";
      found.units[i].has_checksummed_records = format->has_checksummed_records;
      found.units[i].has_checksummed_tensors = format->has_checksummed_tensors;
      found.units[i].is_shared_unasked = format->is_shared_unasked;
    }
  }
  ReportUnreadWeights(paths, heads, found);
  if (!listing.keeps_files_apart) JoinTrainerFolders(paths, found);
  const Paths tars_of_weights = TarsOfWeights(listing.heads);
  for (const std::string& path : paths) {
    if (auto archive = ArchiveNameOf(path); archive && !tars_of_weights.contains(path)) {
      found.archives.push_back(*std::move(archive));
    }
  }
  Sort(found.units, [](const UnitPlan& a, const UnitPlan& b) {
    return std::tie(a.kind, a.name) < std::tie(b.kind, b.name);
  });
  Sort(found.problems, [](const Problem& a, const Problem& b) { return a.path < b.path; });
  found.wanted_heads = heads.wanted();
  if (found.units.empty()) found.why_nothing = WhyNothing(paths);
  return found;
}

Companions FindCompanions(const Choice& choice) {
  const Paths neighbours(choice.neighbours.paths.begin(), choice.neighbours.paths.end());
  Heads heads(choice.neighbours.heads);
  Paths companions;
  if (neighbours.contains(choice.name)) companions.insert(choice.name);
  for (const Format* format : kFormats) {
    if (format->add_companions == nullptr) continue;
    format->add_companions(choice.name, neighbours, heads, companions);
  }
  return {{companions.begin(), companions.end()}, heads.wanted()};
}

const Format* FindFormat(std::string_view name) {
  for (const Format* format : kFormats) {
    if (format->name == name) return format;
  }
  return name == kTrainerFolderFormat.name ? &kTrainerFolderFormat : nullptr;
}

}  // namespace loupe
