#include "checkpoint/object_graph.h"

#include <algorithm>
#include <map>

#include "base/text.h"
#include "io/wire.h"
#include "proto/checkpoint.pb.h"

namespace loupe {
namespace {

// An empty node takes two bytes in the file, and a hundred here.
constexpr size_t kMaxNodes = 5'000'000;

Problem BadGraph(const std::string& what) {
  return {.code = "bad_object_graph",
          .message = "the object graph " + what + ". Tensors are listed by their keys."};
}

ObjectNode Convert(const pb::SavedObject& stored, uint32_t& highest_id) {
  const auto id = [&highest_id](int32_t number) {
    highest_id = std::max(highest_id, static_cast<uint32_t>(number));
    return static_cast<uint32_t>(number);
  };
  ObjectNode node;
  for (const auto& child : stored.children()) {
    node.children.push_back({id(child.node_id()), child.local_name()});
  }
  for (const auto& attribute : stored.attributes()) {
    node.attributes.push_back(
        {attribute.name(), attribute.full_name(), attribute.checkpoint_key()});
  }
  for (const auto& slot : stored.slot_variables()) {
    node.slots.push_back(
        {id(slot.original_variable_node_id()), slot.slot_name(), id(slot.slot_variable_node_id())});
  }
  if (stored.has_registered_saver()) {
    node.saver = {stored.registered_saver().name(), stored.registered_saver().object_name()};
  }
  if (stored.has_has_checkpoint_values()) node.has_values = stored.has_checkpoint_values().value();
  return node;
}

// One node at a time, so that the graph is not held twice. False if it is malformed, or once `take`
// has returned false.
template <typename Take>
bool ForEachNode(Bytes serialized, Take take) {
  for (WireReader in(serialized); in.more();) {
    const uint64_t key = in.Varint();
    const uint64_t wire_type = key & 7;
    if (wire_type == 0) in.Varint();
    const uint64_t fixed_bytes = wire_type == 1 ? 8 : wire_type == 5 ? 4 : 0;
    const Bytes field = wire_type == 2 ? in.Delimited() : in.Take(fixed_bytes);
    if (!in.ok() || key < 8 || (key == BytesField(1) && !take(field))) return false;
  }
  return true;
}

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

Result<ObjectNodes> ParseObjectGraph(Bytes serialized) {
  size_t count = 0;
  const auto count_one = [&count](Bytes /*node*/) { return ++count <= kMaxNodes; };
  if (!ForEachNode(serialized, count_one) && count > kMaxNodes) {
    return BadGraph("has over " + Counted(kMaxNodes, "object"));
  }
  ObjectNodes nodes;
  nodes.reserve(count);
  uint32_t highest_id = 0;
  pb::SavedObject stored;
  const auto add = [&](Bytes node) {
    if (!Parse(node, stored)) return false;
    nodes.push_back(Convert(stored, highest_id));
    return true;
  };
  if (!ForEachNode(serialized, add)) return BadGraph("cannot be decoded");
  if (nodes.empty()) return BadGraph("is empty");
  if (highest_id >= nodes.size()) {
    return BadGraph("refers to object " + std::to_string(static_cast<int32_t>(highest_id)) +
                    ", but has only " + WithCommas(nodes.size()));
  }
  return nodes;
}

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

std::vector<EntryOwner> OwnersOfEntries(const ObjectNodes& nodes, const Bundle& bundle) {
  std::map<Bytes, EntryOwner> by_key;
  for (uint32_t node = 0; node < nodes.size(); ++node) {
    for (uint32_t i = 0; i < nodes[node].attributes.size(); ++i) {
      const std::string& key = nodes[node].attributes[i].key;
      if (!key.empty()) by_key.try_emplace(key, EntryOwner{node, i});
    }
  }
  // Both lists are sorted, so a key that is not a prefix of one entry is of no later one either.
  std::vector<EntryOwner> owners;
  std::vector<const std::pair<const Bytes, EntryOwner>*> prefixes;
  auto next = by_key.begin();
  for (const BundleEntry& entry : bundle.entries) {
    for (; next != by_key.end() && next->first <= entry.key; ++next) prefixes.push_back(&*next);
    while (!prefixes.empty() && !entry.key.starts_with(prefixes.back()->first)) prefixes.pop_back();
    const bool is_owned = !prefixes.empty() && entry.key != kObjectGraphKey;
    owners.push_back(is_owned ? prefixes.back()->second : EntryOwner{});
  }
  return owners;
}

}  // namespace loupe
