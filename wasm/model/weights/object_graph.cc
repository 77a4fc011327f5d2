#include "model/weights/object_graph.h"

#include <algorithm>

namespace loupe {
namespace {

std::string PathThroughChildren(const ObjectNodes& nodes, const Routes& routes, uint32_t node) {
  std::vector<Bytes> names;
  for (ObjectRoute step = routes.of[node]; step.parent != kNoNode; step = routes.of[step.parent]) {
    names.emplace_back(nodes[step.parent].children[step.position].name);
  }
  std::string path;
  for (size_t i = names.size(); i-- > 0;)
    path.append(EscapeName(names[i])).append(i > 0 ? "/" : "");
  return path;
}

}  // namespace

Routes FindRoutes(const ObjectNodes& nodes, uint32_t root) {
  Routes routes{std::vector<ObjectRoute>(nodes.size()), {root}};
  const auto is_reached = [&](uint32_t id) {
    return id == root || routes.of[id].parent != kNoNode;
  };
  const auto reach = [&](uint32_t id, ObjectRoute route) {
    if (is_reached(id)) return;
    routes.of[id] = route;
    routes.order.push_back(id);
  };
  // NOLINTNEXTLINE(modernize-loop-convert): the list grows meanwhile.
  for (size_t next = 0; next < routes.order.size(); ++next) {
    const uint32_t parent = routes.order[next];
    const auto& children = nodes[parent].children;
    for (uint32_t i = 0; i < children.size(); ++i) reach(children[i].node, {parent, i});
  }
  const size_t objects = routes.order.size();
  for (size_t next = 0; next < objects; ++next) {
    const uint32_t optimizer = routes.order[next];
    const auto& slots = nodes[optimizer].slots;
    for (uint32_t i = 0; i < slots.size(); ++i) {
      if (!is_reached(slots[i].variable) || routes.of[slots[i].variable].is_slot) continue;
      reach(slots[i].node, {optimizer, i, true});
    }
  }
  return routes;
}

std::string PathOf(const ObjectNodes& nodes, const Routes& routes, uint32_t node) {
  const ObjectRoute route = routes.of[node];
  if (!route.is_slot) return PathThroughChildren(nodes, routes, node);
  const ObjectNode::Slot& slot = nodes[route.parent].slots[route.position];
  return PathThroughChildren(nodes, routes, slot.variable) + "/.OPTIMIZER_SLOT/" +
         PathThroughChildren(nodes, routes, route.parent) + "/" + EscapeName(slot.name);
}

std::string EscapeName(Bytes name) {
  std::string escaped;
  for (const char letter : name) {
    if (letter == '.' || letter == '/') escaped += '.';
    escaped += letter == '/' ? 'S' : letter;
  }
  return escaped;
}

std::string UnescapeName(Bytes escaped) {
  std::string name;
  for (size_t i = 0; i < escaped.size(); ++i) {
    const Bytes pair = escaped.substr(i, 2);
    name += pair == ".S" ? '/' : escaped[i];
    if (pair == ".S" || pair == "..") ++i;
  }
  return name;
}

}  // namespace loupe
