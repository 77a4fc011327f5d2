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
    if (!path.ends_with(".pb") || IsProfile(path)) continue;
    if (FileNameOf(path) != "saved_model.pb") {
      const auto head = heads.find(path);
      if (head == heads.end()) found.wanted_heads.push_back(path);
      if (head == heads.end() || !SniffModel(head->second)) continue;
    }
    found.units.push_back({UnitKind::kModel, path, {path}});
  }
}

}  // namespace loupe
