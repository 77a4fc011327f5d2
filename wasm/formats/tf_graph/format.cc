// A graph in a file of its own: a GraphDef, or the saved_model.pb of a SavedModel.
#include "formats/format.h"
#include "base/download_mark.h"
#include "formats/tf_graph/model_file.h"
#include "io/stub_file.h"
#include "model/graph/graph_set.h"
#include "proto/graph.pb.h"

namespace loupe {
namespace {

// The profiler writes many files, none of them a graph, so their heads are not worth a read.
bool IsProfile(const std::string& path) {
  return path.starts_with("plugins/profile/") ||
         path.find("/plugins/profile/") != std::string::npos || path.ends_with(".xplane.pb");
}

// A model is named by its file, since its folder may be a run too.
void FindModels(const Paths& paths, Heads& heads, Discovery& found) {
  for (const std::string& path : paths) {
    const std::string plain = WithoutDownloadMark(path);
    if (!plain.ends_with(".pb") || IsProfile(plain)) continue;
    if (FileNameOf(plain) != "saved_model.pb") {
      const std::optional<Bytes> head = heads.Of(path);
      if (auto stub = StubFileProblem(path, head.value_or(""))) found.problems.push_back(*stub);
      if (!head || !SniffModel(*head)) continue;
    }
    found.units.push_back({UnitKind::kModel, path, {path}});
  }
}

void AddVariables(const std::string& name, const Paths& neighbours, Heads& /*heads*/,
                  Paths& companions) {
  const std::string plain = WithoutDownloadMark(name);
  const bool is_saved_model = plain == "saved_model.pb" || plain == "saved_model.pbtxt";
  if (is_saved_model && neighbours.contains(name)) companions.insert("variables/");
}

class ModelFileReader final : public RangeReader, public GraphSet {
 public:
  using RangeReader::RangeReader;

  const GraphSet* graphs() const override { return this; }
  Result<pb::Graph> ReadOwn() const override { return ReadModel(*files().at(0)); }
};

}  // namespace

extern const Format kGraphFormat = {.name = "tf_graph",
                                    .looks_for = "graphs (*.pb)",
                                    .find = FindModels,
                                    .add_companions = AddVariables,
                                    .open = MakeReader<ModelFileReader>,
                                    .is_parsed_on_demand = true,
                                    .is_shared_unasked = true};

}  // namespace loupe
