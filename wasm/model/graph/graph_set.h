// The graphs of a run or of a model's file, which are parsed only when a view asks for one.
#pragma once

#include <string>
#include <vector>

#include "base/reflect.h"
#include "base/result.h"
#include "model/graph/model.h"

namespace loupe {

struct GraphSource {
  // "ops", a Keras model's tag, "TAG/N" for a traced function, or the id of a dump's graph.
  std::string name;
  std::string label;
  LOUPE_FIELDS(GraphSource, name, label)
};

// The name of the op graph that a run or a model has as its own.
constexpr std::string_view kOwnGraph = "ops";

// Every call reads and parses anew, and so may be pending or fail. Callers cache what they need.
class GraphSet {
 public:
  virtual ~GraphSet() = default;

  // The first is the one to show by default.
  virtual Result<std::vector<GraphSource>> List() const {
    return std::vector<GraphSource>{{std::string(kOwnGraph), "Op graph"}};
  }

  // The graph named kOwnGraph, which is empty if there is none.
  virtual Result<pb::Graph> ReadOwn() const = 0;

  // Any other graph that List() names.
  virtual Result<graph::TypedGraph> ReadOther(const std::string& /*name*/) const {
    return BadRequest("There is no such graph.");
  }
};

}  // namespace loupe
