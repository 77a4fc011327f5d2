#include "base/download_mark.h"
#include "graph/model_file.h"
#include "workspace/finders.h"

namespace loupe {
namespace {

// The profiler writes many files, none of them a graph, so their heads are not worth a read.
bool IsProfile(const std::string& path) {
  return path.starts_with("plugins/profile/") ||
         path.find("/plugins/profile/") != std::string::npos || path.ends_with(".xplane.pb");
}

}  // namespace

// A model is named by its file, since its folder may be a run too.
void FindModels(const Paths& paths, const Heads& heads, Discovery& found) {
  for (const std::string& path : paths) {
    const std::string plain = WithoutDownloadMark(path);
    if (!plain.ends_with(".pb") || IsProfile(plain)) continue;
    if (FileNameOf(plain) != "saved_model.pb") {
      const std::optional<Bytes> head = HeadOf(path, heads, found);
      if (!head || !SniffModel(*head)) continue;
    }
    found.units.push_back({UnitKind::kModel, path, {path}});
  }
}

}  // namespace loupe
