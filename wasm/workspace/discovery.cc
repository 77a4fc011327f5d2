#include "workspace/discovery.h"

#include "base/text.h"
#include "workspace/finders.h"

namespace loupe {
namespace {

// macOS adds a namesake of every file to archives and to foreign disks.
bool IsMacSidecar(std::string_view path) {
  return FileNameOf(path).starts_with("._") || path.starts_with("__MACOSX/") ||
         path.find("/__MACOSX/") != std::string_view::npos;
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
  for (const auto find : {FindRuns, FindDumps, FindCheckpoints, FindModels, FindProjectors}) {
    find(paths, heads, found);
  }
  if (found.units.empty()) found.why_nothing = WhyNothing(paths);
  return found;
}

}  // namespace loupe
