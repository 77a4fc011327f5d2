// The picture that the Graph view draws.
#include <algorithm>
#include <set>

#include "features/debugger/value_lookup.h"
#include "features/graph/callees.h"
#include "features/graph/graph_colours.h"
#include "features/graph/highlight.h"
#include "workspace/scope.h"

namespace loupe {
namespace {

using graph::GraphSide;

constexpr size_t kMostJumps = 200;

struct GraphSceneRequest {
  GraphAddress of;
  std::vector<std::string> toggled;  // The keys of groups that differ from their default.
  std::string selected;              // The groups around it are opened.
  graph::GraphReach reach = graph::GraphReach::kNeighbours;
  std::optional<GraphColouring> colouring;
  std::string step;
  LOUPE_FIELDS(GraphSceneRequest, of, toggled, selected, reach, colouring, step)
};

struct GraphBox {
  std::string key;
  graph::GraphItemKind kind = graph::GraphItemKind::kNode;
  std::optional<uint32_t> parent;  // A box.
  bool is_open = false;
  std::string title;
  std::string subtitle;
  double x = 0;
  double y = 0;
  double width = 0;
  double height = 0;
  std::optional<std::string> function;  // The first that it calls.
  uint32_t merged = 0;                  // Nodes without a box of their own.
  uint32_t hidden_links = 0;            // Boxes with which it has edges that are not drawn.
  GraphSide side = GraphSide::kNone;
  std::vector<uint32_t> shares;  // Its nodes, by category.
  std::optional<double> amount;
  LOUPE_FIELDS(GraphBox, key, kind, parent, is_open, title, subtitle, x, y, width, height, function,
               merged, hidden_links, side, shares, amount)
};

struct GraphLine {
  std::vector<double> route;  // x, y, x, y, ...
  bool is_control = false;
  bool has_arrow = false;
  std::string label;
  double label_x = 0;
  double label_y = 0;
  GraphSide side = GraphSide::kNone;
  LOUPE_FIELDS(GraphLine, route, is_control, has_arrow, label, label_x, label_y, side)
};

// An edge of the selection that has no line.
struct GraphJump {
  uint32_t from = 0;
  uint32_t to = 0;
  GraphSide side = GraphSide::kNone;
  LOUPE_FIELDS(GraphJump, from, to, side)
};

struct GraphScene {
  std::string graph;
  std::string function_label;
  uint32_t nodes = 0;
  double width = 0;
  double height = 0;
  std::vector<GraphBox> boxes;
  std::vector<GraphLine> lines;
  std::vector<GraphJump> jumps;
  std::optional<uint32_t> selected;  // A box.
  std::vector<std::string> toggled;  // With those that the selection opened.
  GraphColouring colouring = GraphColouring::kOpType;
  std::vector<GraphColouring> colourings;
  std::vector<std::string> categories;
  std::vector<std::string> steps;
  std::string step;
  std::optional<Problem> step_problem;
  LOUPE_FIELDS(GraphScene, graph, function_label, nodes, width, height, boxes, lines, jumps,
               selected, toggled, colouring, colourings, categories, steps, step, step_problem)
};

std::vector<bool> OpenGroups(const graph::Model& model, const graph::Hierarchy& hierarchy,
                             const std::vector<std::string>& toggled, uint32_t selected) {
  const std::vector<graph::Item>& items = hierarchy.items;
  std::vector<bool> is_open(items.size());
  for (size_t id = 0; id < items.size(); ++id) is_open[id] = items[id].opens_at_first;
  for (const std::string& key : toggled) {
    const uint32_t id = hierarchy.Find(model, key);
    if (id != kNone && items[id].is_group()) is_open[id] = !items[id].opens_at_first;
  }
  for (uint32_t id = selected; id != kNone && id != graph::kRoot; id = items[id].parent) {
    is_open[items[id].parent] = true;
  }
  return is_open;
}

void AddShapes(const ShownGraph& shown, const graph::Hierarchy& hierarchy,
               const graph::Scene& scene, GraphScene& reply) {
  for (const graph::Box& box : scene.boxes) {
    const graph::Item& item = hierarchy.items[box.item];
    GraphBox& out = reply.boxes.emplace_back(
        GraphBox{item.key, item.kind, std::nullopt, box.is_open, box.caption.title,
                 box.caption.subtitle, box.corner.x, box.corner.y, box.width, box.height});
    if (item.parent != graph::kRoot) out.parent = scene.box_of[item.parent];
    if (item.is_group()) continue;
    out.merged = item.size - 1;
    const std::vector<GraphFunction> called = shown.CalledBy(item.node);
    if (!called.empty()) out.function = called[0].name;
  }
  for (const graph::Line& line : scene.lines) {
    GraphLine& out = reply.lines.emplace_back(GraphLine{
        {}, line.is_control, line.has_arrow, line.label, line.label_at.x, line.label_at.y});
    for (const graph::Point point : line.route)
      out.route.insert(out.route.end(), {point.x, point.y});
  }
}

void AddColours(const NodeColours& colours, const graph::Hierarchy& hierarchy,
                const graph::Scene& scene, GraphScene& reply) {
  reply.categories = colours.names;
  for (GraphBox& box : reply.boxes) box.shares.resize(colours.names.size());
  for (uint32_t node = 0; node < hierarchy.item_of.size(); ++node) {
    for (std::optional<uint32_t> id = scene.box_of[hierarchy.item_of[node]]; id;) {
      GraphBox& box = reply.boxes[*id];
      if (!colours.amounts.empty()) {
        if (colours.amounts[node]) box.amount = box.amount.value_or(0) + *colours.amounts[node];
      } else if (hierarchy.merges[node].target == node && colours.categories[node] != kNone) {
        ++box.shares[colours.categories[node]];
      }
      id = box.parent;
    }
  }
}

void AddHighlight(const graph::Model& model, const graph::Hierarchy& hierarchy,
                  const graph::Scene& scene, const GraphSceneRequest& request, GraphScene& reply) {
  const auto box_of = [&](uint32_t node) { return scene.box_of[hierarchy.item_of[node]]; };
  const uint32_t item = hierarchy.Find(model, request.selected);
  const uint32_t named = model.Find(request.selected);
  const bool is_merged = named != kNone && hierarchy.merges[named].target != named;
  std::vector<bool> is_chosen(model.size());
  for (uint32_t node = 0; item != kNone && node < model.size(); ++node) {
    is_chosen[node] = is_merged ? node == named : hierarchy.Holds(item, hierarchy.item_of[node]);
  }
  const graph::Highlight highlight = graph::HighlightOf(model, is_chosen, request.reach);
  for (uint32_t node = 0; node < model.size(); ++node) {
    // A shared constant is no more in its target than in its other consumers.
    if (hierarchy.merges[node].has_edges)
      Add(reply.boxes[box_of(node)].side, highlight.nodes[node]);
  }
  for (const auto& [edge, line] : scene.carried) Add(reply.lines[line].side, highlight.edges[edge]);

  std::set<std::pair<uint32_t, uint32_t>> linked;
  std::set<std::pair<uint32_t, uint32_t>> jumps;
  for (const uint32_t id : scene.left_out) {
    const graph::Edge& edge = model.edges()[id];
    const uint32_t from = box_of(edge.from);
    const uint32_t to = box_of(edge.to);
    if (linked.insert(std::minmax(from, to)).second) {
      ++reply.boxes[from].hidden_links;
      ++reply.boxes[to].hidden_links;
    }
    if (is_chosen[edge.from] != is_chosen[edge.to] && jumps.size() < kMostJumps &&
        jumps.emplace(from, to).second) {
      reply.jumps.push_back({from, to, highlight.edges[id]});
    }
  }
}

Result<GraphScene> SceneQuery(const Scope& scope, const GraphSceneRequest& request) {
  ASSIGN_OR_RETURN(ShownGraph * found, ShowGraph(scope, request.of));
  ShownGraph& shown = *found;
  GraphScene reply{shown.name, shown.function_label, shown.model.size()};
  reply.step_problem = ReadCosts(scope, request.step, shown);
  if (reply.step_problem && IsPending(*reply.step_problem)) return Pending();
  reply.steps = StepsOf(scope, shown);
  reply.step = shown.costs_step.value_or(request.step);
  reply.colourings = ColouringsOf(shown);
  reply.colouring = reply.colourings[0];
  for (const GraphColouring colouring : reply.colourings) {
    if (colouring == request.colouring) reply.colouring = colouring;
  }

  const graph::Hierarchy& hierarchy = shown.Hierarchy(request.of.simplifies);
  const uint32_t selected = hierarchy.Find(shown.model, request.selected);
  const std::vector<bool> is_open = OpenGroups(shown.model, hierarchy, request.toggled, selected);
  for (size_t id = 0; id < is_open.size(); ++id) {
    const graph::Item& item = hierarchy.items[id];
    if (is_open[id] != item.opens_at_first) reply.toggled.push_back(item.key);
  }
  const graph::Scene& scene = shown.Scene(is_open);
  reply.width = scene.width;
  reply.height = scene.height;
  if (selected != kNone) reply.selected = scene.box_of[selected];
  AddShapes(shown, hierarchy, scene, reply);
  AddColours(ColourNodes(shown, hierarchy, reply.colouring), hierarchy, scene, reply);
  AddHighlight(shown.model, hierarchy, scene, request, reply);
  return reply;
}

Result<std::vector<GraphSource>> ListQuery(const Scope& scope, const Nothing& /*arguments*/) {
  ASSIGN_OR_RETURN(const std::vector<GraphSource>* sources, GraphsOf(scope));
  return *sources;
}

// The functions to enter so that a model's file opens on the model.
Result<std::vector<std::string>> Entrance(const Scope& scope, const Nothing& /*arguments*/) {
  if (scope.unit().plan().kind != UnitKind::kModel) return std::vector<std::string>{};
  ASSIGN_OR_RETURN(const SharedGraph graph, MainGraphOf(scope));
  return TrailToModel(*graph);
}

struct GraphPlace {
  std::string graph;
  std::string node;  // Empty for the call of a whole graph.
  LOUPE_FIELDS(GraphPlace, graph, node)
};

// Where a record of a dump is in the Graph view. An eager op is nowhere.
Result<std::optional<GraphPlace>> Locate(const Scope& scope, const Value& asked) {
  const Value value = CheckedValue(scope, asked);
  const Dump& dump = scope.dump();
  const Op* op = value.is_trace() ? &dump.OpOfTrace(value.index) : nullptr;
  const uint32_t id = op != nullptr ? op->graph : dump.executions[value.index].graph;
  std::optional<GraphPlace> place;
  if (id != kNone && !dump.graphs.graphs()[id].ops.empty() && (op == nullptr || op->is_known)) {
    place = {dump.graphs.graphs()[id].id, op != nullptr ? op->name : ""};
  }
  return place;
}

const QueryGroup kGraphQueries([](QueryTable& table) {
  table.Add("graph.locate", Locate, kForPages);
  table.Add("graph.entrance", Entrance, kForPages);
  table.Add("graph.list", ListQuery, kForPages);
  table.Add("graph.scene", SceneQuery, kForPages);
});

}  // namespace
}  // namespace loupe
