#include "api/main_graph.h"

#include <utility>

#include "graph/model_file.h"
#include "proto/graph.pb.h"

namespace loupe {

Result<SharedGraph> MainGraphOf(const Scope& scope) {
  struct Main {
    SharedGraph graph;
  };
  Unit& unit = scope.unit();
  std::optional<Main>& kept = unit.Kept<Main>();
  if (!kept) {
    Result<pb::Graph> graph = unit.plan().kind == UnitKind::kModel ? ReadModel(unit.files().at(0))
                                                                   : ReadGraph(scope.run());
    if (!graph) return graph.problem();
    kept = Main{std::make_shared<const pb::Graph>(std::move(*graph))};
  }
  return kept->graph;
}

}  // namespace loupe
