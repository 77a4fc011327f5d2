#include "features/graph/shown_graph.h"

#include <algorithm>
#include <utility>

#include "base/sort.h"
#include "features/debugger/value_lookup.h"
#include "features/graph/attributes.h"
#include "model/graph/function_body.h"
#include "proto/graph.pb.h"

namespace loupe {
namespace {

using Shown = std::unique_ptr<ShownGraph>;

Problem NoSuchFunction(const std::string& name) {
  return {.code = "missing_function", .message = "This graph has no function '" + name + "'."};
}

Result<Shown> LoadFromDump(const DataFlow& flow, const std::string& name,
                           const std::string& function) {
  const Dump& dump = flow.dump();
  const uint32_t id = FindDumpGraph(dump, function.empty() ? name : function);
  if (id == kNone) return NoSuchFunction(function);
  ASSIGN_OR_RETURN(DumpGraph read, ReadDumpGraph(flow, id));
  auto shown = std::make_unique<ShownGraph>(name, function, read.typed);
  shown->definition = read.typed.graph;
  shown->function_label = dump.graphs.graphs()[id].name;
  shown->healths = std::move(read.healths);
  shown->first_bad_call = read.first_bad_call;
  for (const uint32_t inner : InnerGraphs(dump, id)) {
    const Graph& graph = dump.graphs.graphs()[inner];
    shown->functions.push_back({graph.id, graph.name, static_cast<uint32_t>(graph.ops.size())});
  }
  return shown;
}

Result<std::vector<GraphSource>> ListGraphs(const Scope& scope) {
  const Dump* dump = scope.unit().contents().dump();
  return dump != nullptr ? ListDumpGraphs(*dump) : scope.graphs().List();
}

Result<graph::TypedGraph> ReadNamedGraph(const Scope& scope, const std::string& name) {
  if (name != kOwnGraph) return scope.graphs().ReadOther(name);
  ASSIGN_OR_RETURN(const SharedGraph graph, MainGraphOf(scope));
  return graph::TypedGraph{graph, InferShapes(*graph)};
}

Result<Shown> Load(const Scope& scope, const std::string& name, const std::string& function,
                   std::shared_ptr<const pb::Graph> library) {
  graph::TypedGraph typed;
  if (!library || function.empty()) {
    ASSIGN_OR_RETURN(graph::TypedGraph whole, ReadNamedGraph(scope, name));
    typed = std::move(whole);
    library = typed.graph;
  }
  if (!function.empty()) {
    const pb::Function* found = graph::FindFunction(*library, function);
    if (found == nullptr) return NoSuchFunction(function);
    typed = graph::BodyOf(*library, *found);
  }
  const std::shared_ptr<const pb::Graph> definition = typed.graph;
  auto shown = std::make_unique<ShownGraph>(name, function, std::move(typed));
  shown->definition = definition;
  shown->function_label = function;
  for (const pb::Function& entry : library->library().function()) {
    const std::string& label = entry.signature().name();
    shown->functions.push_back({label, label, static_cast<uint32_t>(entry.node_def_size())});
  }
  shown->library = std::move(library);
  return shown;
}

// The branches of "a/cond" are "a_cond_true_N" and "a_cond_false_N", and so on for loops.
bool IsPartOf(Bytes function, std::string op) {
  std::replace(op.begin(), op.end(), '/', '_');
  for (const char* part : {"_true_", "_false_", "_body_", "_cond_", "_branch"}) {
    if (function.starts_with(op + part)) return true;
  }
  return false;
}

}  // namespace

std::vector<GraphFunction> ShownGraph::CalledBy(uint32_t node) const {
  std::vector<GraphFunction> called;
  if (functions.empty()) return called;
  if (!library) {
    const Bytes type = model[node].type;
    if (!type.ends_with("If") && !type.ends_with("While") && !type.ends_with("Case") &&
        !type.starts_with('(')) {
      return called;
    }
    for (const GraphFunction& inner : functions) {
      if (IsPartOf(inner.label, std::string(model[node].name))) called.push_back(inner);
    }
    return called;
  }
  std::vector<std::string> names = {std::string(model[node].type)};
  for (const pb::Attribute& attribute : model.definition(node).attr()) {
    for (std::string& named : graph::FunctionsOf(attribute)) names.push_back(std::move(named));
  }
  Sort(names);
  for (const std::string& named : names) {
    const auto found =
        std::partition_point(functions.begin(), functions.end(),
                             [&named](const GraphFunction& entry) { return entry.name < named; });
    if (found != functions.end() && found->name == named) called.push_back(*found);
  }
  return called;
}

const graph::Hierarchy& ShownGraph::Hierarchy(bool simplifies) {
  if (!hierarchy_ || simplifies != simplifies_) {
    std::vector<bool> is_bad(model.size());
    for (size_t node = 0; node < healths.size(); ++node) is_bad[node] = healths[node].faults != 0;
    scene_.reset();
    hierarchy_ = graph::HierarchyOf(model, simplifies, is_bad);
    simplifies_ = simplifies;
  }
  return *hierarchy_;
}

const graph::Scene& ShownGraph::Scene(const std::vector<bool>& is_open) {
  if (!scene_ || is_open != is_open_) {
    scene_ = graph::SceneOf(model, hierarchy_.value(), is_open);
    is_open_ = is_open;
  }
  return *scene_;
}

Result<const std::vector<GraphSource>*> GraphsOf(const Scope& scope) {
  auto& kept = scope.Cached<std::vector<GraphSource>>();
  if (!kept) {
    ASSIGN_OR_RETURN(std::vector<GraphSource> sources, ListGraphs(scope));
    kept = std::move(sources);
  }
  return &*kept;
}

Result<ShownGraph*> ShowGraph(const Scope& scope, const GraphAddress& address) {
  ASSIGN_OR_RETURN(const std::vector<GraphSource>* listed, GraphsOf(scope));
  const std::vector<GraphSource>& sources = *listed;
  if (sources.empty()) return Problem{.code = "no_graph", .message = "It holds no graph."};
  std::string name = sources[0].name;
  for (const GraphSource& source : sources) {
    if (source.name == address.graph) name = source.name;
  }
  std::optional<Shown>& kept = scope.Cached<Shown>();
  const bool is_same_graph = kept && (*kept)->name == name;
  if (is_same_graph && (*kept)->function == address.function) return kept->get();
  ASSIGN_OR_RETURN(Shown shown, scope.unit().contents().dump() != nullptr
                                    ? LoadFromDump(FlowOf(scope), name, address.function)
                                    : Load(scope, name, address.function,
                                           is_same_graph ? (*kept)->library : nullptr));
  std::vector<GraphFunction>& functions = shown->functions;
  Sort(functions, [](const GraphFunction& a, const GraphFunction& b) { return a.name < b.name; });
  kept = std::move(shown);
  return kept->get();
}

Result<Tensor> GraphConstant(const Scope& scope, const ConstantAddress& address) {
  auto& kept = scope.Cached<std::pair<ConstantAddress, Tensor>>();
  if (kept && kept->first == address) return kept->second;
  ASSIGN_OR_RETURN(ShownGraph * shown, ShowGraph(scope, {address.graph, address.function}));
  const graph::Model& model = shown->model;
  const uint32_t node = Scope::Checked(model.Find(address.node), model.size(), "node");
  for (const pb::Attribute& attribute : model.definition(node).attr()) {
    if (attribute.key() != address.attribute) continue;
    Result<Tensor> tensor = graph::TensorIn(attribute, shown->definition);
    if (!tensor) {
      return Problem{.code = tensor.problem().code,
                     .message = "The constant is " + tensor.problem().message};
    }
    kept.emplace(address, *tensor);
    return tensor;
  }
  return BadRequest("There is no such constant.");
}

}  // namespace loupe
