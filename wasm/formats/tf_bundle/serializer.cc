#include "formats/tf_bundle/serializer.h"

#include <algorithm>
#include <map>
#include <utility>

#include "base/text.h"
#include "model/weights/object_graph.h"
#include "proto/checkpoint.pb.h"

namespace loupe {
namespace {

constexpr uint64_t kMaxKeyBytes = 256 << 20;

Problem BadGraph(std::string message) {
  return {.code = "bad_object_graph", .message = std::move(message)};
}

bool RefersOutside(const PlainObject& object, size_t count) {
  const auto is_lost_child = [count](const PlainChild& child) { return child.object >= count; };
  const auto is_lost_slot = [count](const PlainSlot& slot) {
    return slot.object >= count || slot.variable >= count;
  };
  return std::ranges::any_of(object.children, is_lost_child) ||
         std::ranges::any_of(object.slots, is_lost_slot);
}

std::string KeyOf(const std::string& path, const PlainAttribute& attribute) {
  const std::string& former = attribute.former_key;
  if (former.empty()) return path + std::string(kAttributesMark) + EscapeName(attribute.name);
  const size_t mark = former.find(kAttributesMark);
  return mark == std::string::npos ? former : path + former.substr(mark);
}

// Marks the nodes that have values of their own, and all that reach one through children.
void MarkValues(pb::ObjectGraph& graph) {
  std::vector<std::vector<int>> parents(graph.nodes_size());
  std::vector<int> waiting;
  for (int id = 0; id < graph.nodes_size(); ++id) {
    pb::SavedObject& node = *graph.mutable_nodes(id);
    node.mutable_has_checkpoint_values();  // Present even where it is false.
    for (const auto& child : node.children()) parents[child.node_id()].push_back(id);
    if (node.attributes_size() > 0 || node.slot_variables_size() > 0 ||
        node.has_registered_saver()) {
      waiting.push_back(id);
    }
  }
  while (!waiting.empty()) {
    const int id = waiting.back();
    waiting.pop_back();
    auto& flag = *graph.mutable_nodes(id)->mutable_has_checkpoint_values();
    if (flag.value()) continue;
    flag.set_value(true);
    waiting.insert(waiting.end(), parents[id].begin(), parents[id].end());
  }
}

void AddReferences(const Numbering& numbering, uint32_t id, pb::SavedObject& node) {
  for (const PlainChild& child : numbering.objects()[numbering.ObjectOf(id)].children) {
    auto& stored = *node.add_children();
    stored.set_node_id(static_cast<int>(numbering.IdOf(child.object).value_or(0)));
    stored.set_local_name(child.name);
  }
  for (const PlainSlot& slot : numbering.SlotsOf(id)) {
    auto& stored = *node.add_slot_variables();
    stored.set_original_variable_node_id(static_cast<int>(slot.variable));
    stored.set_slot_name(slot.name);
    stored.set_slot_variable_node_id(static_cast<int>(slot.object));
  }
}

}  // namespace

Result<Numbering> Numbering::Of(const std::vector<PlainObject>& objects, uint32_t root) {
  if (root >= objects.size()) return BadGraph("the object graph has no root.");
  Numbering numbering;
  numbering.objects_ = &objects;
  numbering.ids_.resize(objects.size());
  numbering.Add({.object = root});
  for (uint32_t id = 0; id < numbering.size(); ++id) {
    const PlainObject& object = objects[numbering.ObjectOf(id)];
    if (RefersOutside(object, objects.size())) {
      return BadGraph("object '" + ToUtf8(numbering.PathOf(id)) +
                      "' refers to an object that is not in the graph.");
    }
    for (const PlainChild& child : object.children) {
      if (!numbering.ids_[child.object]) numbering.Add({child.object, id, child.name});
    }
  }
  const uint32_t children_end = numbering.size();
  for (uint32_t id = 0; id < children_end; ++id) {
    if (auto problem = numbering.AddSlots(id, children_end)) return *std::move(problem);
  }
  return numbering;
}

void Numbering::Add(Node node) {
  ids_[node.object] = size();
  nodes_.push_back(std::move(node));
}

std::optional<Problem> Numbering::AddSlots(uint32_t optimizer, uint32_t children_end) {
  std::map<Bytes, size_t> ranks;
  std::map<std::pair<size_t, uint32_t>, const PlainSlot*> ordered;
  const auto refuse = [&](const PlainSlot& slot, const char* fault) {
    return BadGraph("slot '" + ToUtf8(slot.name) + "' of optimizer '" + ToUtf8(PathOf(optimizer)) +
                    "' " + fault + ", which TensorFlow does not allow.");
  };
  for (const PlainSlot& slot : objects()[ObjectOf(optimizer)].slots) {
    const size_t rank = ranks.try_emplace(slot.name, ranks.size()).first->second;
    const uint32_t variable = ids_[slot.variable].value_or(children_end);
    if (variable >= children_end) continue;
    if (!ordered.try_emplace({rank, variable}, &slot).second) {
      return refuse(slot, "is given twice for one variable");
    }
  }
  for (const auto& [place, slot] : ordered) {
    if (ids_[slot->object]) return refuse(*slot, "is also another object's child or slot");
    if (!objects()[slot->object].children.empty()) return refuse(*slot, "has children");
    nodes_[optimizer].slots.push_back({place.second, slot->name, size()});
    Add({slot->object, place.second, slot->name, optimizer});
  }
  return std::nullopt;
}

std::string Numbering::PathOf(uint32_t id) const {
  if (const Node& node = nodes_[id]; node.optimizer) {
    return PathOf(node.parent) + std::string(kSlotMark) + PathOf(*node.optimizer) + "/" +
           EscapeName(node.name);
  }
  std::vector<Bytes> names;
  for (; id != 0; id = nodes_[id].parent) names.push_back(nodes_[id].name);
  std::string path;
  for (auto name = names.rbegin(); name != names.rend(); ++name) {
    if (name != names.rbegin()) path += '/';
    path += EscapeName(*name);
  }
  return path;
}

Result<SerializedGraph> SerializeGraph(const Numbering& numbering) {
  SerializedGraph result;
  pb::ObjectGraph graph;
  uint64_t key_bytes = 0;
  for (uint32_t id = 0; id < numbering.size(); ++id) {
    const PlainObject& object = numbering.objects()[numbering.ObjectOf(id)];
    SerializedObject& named = result.nodes.emplace_back();
    named.object = numbering.ObjectOf(id);
    pb::SavedObject& node = *graph.add_nodes();
    AddReferences(numbering, id, node);
    if (object.attributes.empty() && !object.saver) continue;
    const std::string path = numbering.PathOf(id);
    key_bytes += uint64_t{path.size()} * std::max<size_t>(object.attributes.size(), 1);
    if (key_bytes > kMaxKeyBytes) {
      return BadGraph("the objects are nested so deeply that their keys would pass 256 MiB.");
    }
    for (const PlainAttribute& attribute : object.attributes) {
      auto& stored = *node.add_attributes();
      stored.set_name(attribute.name);
      stored.set_full_name(attribute.full_name);
      stored.set_checkpoint_key(named.keys.emplace_back(KeyOf(path, attribute)));
    }
    if (object.saver) {
      named.saver_path = path;
      node.mutable_registered_saver()->set_name(*object.saver);
      node.mutable_registered_saver()->set_object_name(path);
    }
  }
  MarkValues(graph);
  result.message.bytes = graph.SerializeAsString();
  return result;
}

}  // namespace loupe
