// What the Graph view says in words: the details of a selection, and the results of a search.
#include <algorithm>
#include <array>
#include <map>
#include <set>

#include "base/search_key.h"
#include "features/graph/attributes.h"
#include "features/graph/callees.h"
#include "features/graph/graph_colours.h"
#include "proto/graph.pb.h"
#include "workspace/scope.h"

namespace loupe {
namespace {

constexpr size_t kMostListed = 200;

struct GraphMention {
  std::string name;
  std::string type;  // Empty for an input that names no node.
  std::string note;  // A shape or a constant's value.
  bool is_control = false;
  LOUPE_FIELDS(GraphMention, name, type, note, is_control)
};

struct GraphMentions {
  std::vector<GraphMention> listed;
  uint32_t total = 0;
  LOUPE_FIELDS(GraphMentions, listed, total)
};

struct GraphAttribute {
  std::string name;
  std::string text;
  bool is_tensor = false;
  LOUPE_FIELDS(GraphAttribute, name, text, is_tensor)
};

struct GraphTypeCount {
  std::string type;
  uint32_t count = 0;
  LOUPE_FIELDS(GraphTypeCount, type, count)
};

struct GraphHealth {
  std::string faults;
  bool is_known = false;
  uint32_t traces = 0;
  uint32_t bad_traces = 0;
  std::optional<uint32_t> trace;  // The first bad one, else the first.
  LOUPE_FIELDS(GraphHealth, faults, is_known, traces, bad_traces, trace)
};

// Of a node, a group or the whole graph.
struct GraphDetail {
  std::string name;
  graph::GraphItemKind kind = graph::GraphItemKind::kScope;
  std::string type;
  std::string device;
  uint32_t nodes = 0;
  std::optional<double> micros;
  std::optional<double> bytes;
  std::optional<GraphHealth> health;
  std::vector<std::string> outputs;
  std::vector<GraphAttribute> attributes;
  std::vector<GraphTypeCount> types;
  std::vector<GraphFunction> functions;
  GraphMentions inputs;
  GraphMentions consumers;
  LOUPE_FIELDS(GraphDetail, name, kind, type, device, nodes, micros, bytes, health, outputs,
               attributes, types, functions, inputs, consumers)
};

struct GraphDetailRequest {
  GraphAddress of;
  std::string selected;
  std::string step;
  LOUPE_FIELDS(GraphDetailRequest, of, selected, step)
};

void Mention(const graph::Model& model, uint32_t node, const graph::Edge& edge,
             GraphMentions& mentions) {
  if (++mentions.total > kMostListed) return;
  std::string note;
  if (!edge.is_control && node == edge.from) {
    note = graph::ConstantText(model.definition(node));
    if (note.empty()) note = graph::ShapeText(model.TypeOf(node, edge.slot));
  }
  if (edge.slot != 0) note += (note.empty() ? "output " : ", output ") + std::to_string(edge.slot);
  mentions.listed.push_back(
      {std::string(model[node].name), std::string(model[node].type), note, edge.is_control});
}

void AddCosts(const ShownGraph& shown, uint32_t node, GraphDetail& detail) {
  ++detail.nodes;
  const NodeCost& cost = shown.costs[node];
  if (cost.micros) detail.micros = detail.micros.value_or(0) + *cost.micros;
  if (cost.bytes) detail.bytes = detail.bytes.value_or(0) + *cost.bytes;
}

GraphHealth HealthOver(const ShownGraph& shown, const std::vector<uint32_t>& nodes) {
  GraphHealth all;
  Faults faults = 0;
  std::pair<bool, uint32_t> first{true, kNone};
  for (const uint32_t node : nodes) {
    const OpHealth& health = shown.healths[node];
    faults |= health.faults;
    all.is_known |= health.is_known;
    all.traces += health.traces;
    all.bad_traces += health.bad_traces;
    first = std::min(first, {health.faults == 0, health.trace.value_or(kNone)});
  }
  if (faults != 0) all.faults = NameOfFaults(faults);
  if (first.second != kNone) all.trace = first.second;
  return all;
}

GraphDetail DescribeNode(const ShownGraph& shown, uint32_t node) {
  const graph::Model& model = shown.model;
  GraphDetail detail{std::string(model[node].name), graph::GraphItemKind::kNode,
                     std::string(model[node].type), DeviceOf(shown, node)};
  AddCosts(shown, node, detail);
  if (!shown.healths.empty()) detail.health = HealthOver(shown, {node});
  for (int32_t slot = 0; const TensorType* type = model.TypeOf(node, slot); ++slot) {
    if (detail.outputs.size() == kMostListed) break;
    std::string text = type->dtype == DType::kInvalid ? "" : NameOf(type->dtype);
    if (type->shape) text += (text.empty() ? "" : " ") + graph::ShapeText(type);
    detail.outputs.push_back(text);
  }
  for (const pb::Attribute& attribute : model.definition(node).attr()) {
    if (attribute.key() == "_output_shapes" || detail.attributes.size() == kMostListed) continue;
    if (attribute.key() == "attr" && attribute.value().s() == "{}") continue;  // PyTorch's none.
    detail.attributes.push_back(
        {attribute.key(), graph::TextOf(attribute), attribute.value().has_tensor()});
  }
  detail.functions = shown.CalledBy(node);
  for (const std::string& input : model.definition(node).input()) {
    if (const graph::Edge edge = model.Resolve(input, node); edge.from != kNone) {
      Mention(model, edge.from, edge, detail.inputs);
    } else if (++detail.inputs.total <= kMostListed) {
      detail.inputs.listed.push_back({input, "", "", edge.is_control});
    }
  }
  for (const uint32_t id : model[node].out) {
    Mention(model, model.edges()[id].to, model.edges()[id], detail.consumers);
  }
  return detail;
}

GraphDetail DescribeGroup(const ShownGraph& shown, const graph::Hierarchy& hierarchy,
                          uint32_t group) {
  const graph::Model& model = shown.model;
  const graph::Item& item = hierarchy.items[group];
  GraphDetail detail{item.kind == graph::GraphItemKind::kScope ? item.key : item.label, item.kind};
  std::vector<uint32_t> nodes;
  std::vector<bool> is_inside(model.size());
  std::map<Bytes, uint32_t> counts;
  for (uint32_t node = 0; node < model.size(); ++node) {
    if (!hierarchy.Holds(group, hierarchy.item_of[node])) continue;
    is_inside[node] = true;
    nodes.push_back(node);
    ++counts[model[node].type];
    AddCosts(shown, node, detail);
  }
  if (!shown.healths.empty()) detail.health = HealthOver(shown, nodes);
  std::set<std::pair<int64_t, Bytes>> commonest;
  for (const auto& [type, count] : counts) commonest.emplace(-int64_t{count}, type);
  for (const auto& [count, type] : commonest) {
    if (detail.types.size() == kMostListed) break;
    detail.types.push_back({std::string(type), static_cast<uint32_t>(-count)});
  }
  std::vector<bool> is_input(model.size());
  std::vector<bool> is_consumer(model.size());
  for (const graph::Edge& edge : model.edges()) {
    if (is_inside[edge.from] == is_inside[edge.to]) continue;
    const bool enters = is_inside[edge.to];
    const uint32_t other = enters ? edge.from : edge.to;
    auto is_listed = (enters ? is_input : is_consumer)[other];
    if (!is_listed) Mention(model, other, edge, enters ? detail.inputs : detail.consumers);
    is_listed = true;
  }
  if (group == graph::kRoot && (shown.function.empty() || !shown.library)) {
    detail.functions = shown.functions;
  }
  return detail;
}

// Of the whole graph, if the selection names nothing.
Result<GraphDetail> Detail(const Scope& scope, const GraphDetailRequest& request) {
  ASSIGN_OR_RETURN(ShownGraph * found, ShowGraph(scope, request.of));
  ShownGraph& shown = *found;
  const std::optional<Problem> problem = ReadCosts(scope, request.step, shown);
  if (problem && IsPending(*problem)) return Pending();
  const uint32_t node = shown.model.Find(request.selected);
  if (node != kNone) return DescribeNode(shown, node);
  const graph::Hierarchy& hierarchy = shown.Hierarchy(request.of.simplifies);
  const uint32_t item = hierarchy.Find(shown.model, request.selected);
  if (item == kNone) return DescribeGroup(shown, hierarchy, graph::kRoot);
  if (!hierarchy.items[item].is_group()) return DescribeNode(shown, hierarchy.items[item].node);
  return DescribeGroup(shown, hierarchy, item);
}

struct GraphSearch {
  GraphAddress of;
  std::string text;
  uint32_t skip = 0;
  LOUPE_FIELDS(GraphSearch, of, text, skip)
};

struct GraphMatch {
  std::string name;
  std::string type;
  std::vector<std::string> functions;  // Those to enter, from the graph that was searched.
  std::string within;                  // What the last of them is called.
  LOUPE_FIELDS(GraphMatch, name, type, functions, within)
};

struct GraphMatches {
  std::vector<GraphMatch> listed;
  uint32_t total = 0;
  LOUPE_FIELDS(GraphMatches, listed, total)
};

// In the names and types of a graph's nodes, and of those of the functions that it calls. A whole
// name comes first, and then a whole last part of one, or a whole type.
Result<GraphMatches> Search(const Scope& scope, const GraphSearch& search) {
  ASSIGN_OR_RETURN(ShownGraph * found, ShowGraph(scope, search.of));
  const std::string text = SearchKey(search.text);
  struct Hit {
    CalleeNode node;
    uint32_t callee;
  };
  std::array<std::vector<Hit>, 3> ranks;
  const auto consider = [&](CalleeNode node, uint32_t callee) {
    const std::string name = SearchKey(node.name);
    const std::string type = SearchKey(node.type);
    if (name.find(text) == std::string::npos && type.find(text) == std::string::npos) return;
    const bool is_close = Bytes(name).substr(name.rfind('/') + 1) == text || type == text;
    ranks[name == text ? 0 : is_close ? 1 : 2].push_back({node, callee});
  };
  const graph::Model& model = found->model;
  for (uint32_t node = 0; node < model.size(); ++node) {
    consider({model[node].name, model[node].type}, kNone);
  }
  const std::vector<Callee> callees = CalleesOf(*found, scope.unit().contents().dump());
  for (uint32_t callee = 0; callee < callees.size(); ++callee) {
    for (const CalleeNode node : callees[callee].nodes) consider(node, callee);
  }
  GraphMatches matches;
  for (const std::vector<Hit>& hits : ranks) {
    for (const auto& [node, callee] : hits) {
      if (matches.total++ < search.skip || matches.listed.size() == kMostListed) continue;
      matches.listed.push_back({std::string(node.name), std::string(node.type),
                                TrailTo(callees, callee),
                                std::string(callee == kNone ? "" : callees[callee].label)});
    }
  }
  return matches;
}

const QueryGroup kGraphDetailQueries([](QueryTable& table) {
  table.Add("graph.detail", Detail, kForPages);
  table.Add("graph.search", Search, kForPages);
});

}  // namespace
}  // namespace loupe
