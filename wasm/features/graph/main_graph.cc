#include "features/graph/main_graph.h"

#include <utility>

#include "model/series/run.h"
#include "proto/graph.pb.h"

namespace loupe {

Result<SharedGraph> MainGraphOf(const Scope& scope) {
  struct Main {
    SharedGraph graph;
  };
  std::optional<Main>& kept = scope.Cached<Main>();
  if (!kept) {
    ASSIGN_OR_RETURN(pb::Graph graph, scope.graphs().ReadOwn());
    kept = Main{std::make_shared<const pb::Graph>(std::move(graph))};
  }
  return kept->graph;
}

}  // namespace loupe
