#include "formats/tf_bundle/stored_objects.h"

#include <algorithm>
#include <map>

#include "base/text.h"
#include "io/wire.h"
#include "proto/checkpoint.pb.h"

namespace loupe {
namespace {

// An empty node takes two bytes in the file, and a hundred here.
constexpr size_t kMaxNodes = 5'000'000;

Problem UnusableGraph(const std::string& what) {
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

}  // namespace

Result<ObjectNodes> ParseObjectGraph(Bytes serialized) {
  size_t count = 0;
  const auto count_one = [&count](Bytes /*node*/) { return ++count <= kMaxNodes; };
  if (!ForEachNode(serialized, count_one) && count > kMaxNodes) {
    return UnusableGraph("has over " + Counted(kMaxNodes, "object"));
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
  if (!ForEachNode(serialized, add)) return UnusableGraph("cannot be decoded");
  if (nodes.empty()) return UnusableGraph("is empty");
  if (highest_id >= nodes.size()) {
    return UnusableGraph("refers to object " + std::to_string(static_cast<int32_t>(highest_id)) +
                         ", but has only " + WithCommas(nodes.size()));
  }
  return nodes;
}

void FindOwners(const ObjectNodes& nodes, std::deque<BundleEntry>& entries) {
  std::map<Bytes, EntryOwner> by_key;
  for (uint32_t node = 0; node < nodes.size(); ++node) {
    for (uint32_t i = 0; i < nodes[node].attributes.size(); ++i) {
      const std::string& key = nodes[node].attributes[i].key;
      if (!key.empty()) by_key.try_emplace(key, EntryOwner{node, i});
    }
  }
  // Both lists are sorted, so a key that is not a prefix of one entry is of no later one either.
  std::vector<const std::pair<const Bytes, EntryOwner>*> prefixes;
  auto next = by_key.begin();
  for (BundleEntry& entry : entries) {
    for (; next != by_key.end() && next->first <= entry.key; ++next) prefixes.push_back(&*next);
    while (!prefixes.empty() && !entry.key.starts_with(prefixes.back()->first)) prefixes.pop_back();
    const bool is_owned = !prefixes.empty() && entry.key != kObjectGraphKey;
    if (is_owned) entry.owner = prefixes.back()->second;
  }
}

}  // namespace loupe
