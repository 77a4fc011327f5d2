#include <memory>

#include "features/checkpoints/lookup.h"
#include "features/export/export.h"
#include "model/weights/weights.h"

namespace loupe {
namespace {

constexpr uint64_t kElementsPerBlock = 4096;

// Should the file fail after it was checked, the elements that are lost are null.
bool WriteBlock(Unit& unit, const Weights& weights, const WeightEntry& entry, uint64_t first,
                JsonStream& out) {
  const Result<Tensor> elements = weights.ReadElements(entry, first, kElementsPerBlock);
  if (!elements && IsPending(elements.problem())) return false;
  if (!elements) ReportDamage(unit, weights, elements.problem());
  if (!elements) {
    for (uint64_t i = 0; i < std::min(kElementsPerBlock, entry.elements - first); ++i) {
      out.Raw(i > 0 ? ",null" : "null");
    }
    return true;
  }
  JsonStream spelled;
  const std::string list = WriteElements(*elements, spelled).Drain(SIZE_MAX).value_or("[]");
  out.Raw(Bytes(list).substr(1, list.size() - 2));
  return true;
}

// The checksums come first, in a pass of their own, since what has been printed cannot be undone.
bool WriteEntry(Unit& unit, const CheckpointTree& tree, const WeightEntry& entry,
                std::optional<TensorCheck>& check, JsonStream& out) {
  const Weights& weights = tree.weights();
  if (!check) check.emplace(weights, entry);
  const Result<bool> sound = check->Advance();
  if (!sound && IsPending(sound.problem())) return false;
  check.reset();
  if (!sound && !entry.problem) ReportDamage(unit, weights, sound.problem());
  out.Text(entry.key).Raw(":");
  if (!sound || !entry.has_values()) {
    out.Raw("null");
    return true;
  }
  out.Raw("{").Key("dtype").Text(entry.dtype_name()).Key("path").Text(tree.LabelOf(entry).path);
  out.Key("shape").Array(entry.shape, [&out](int64_t extent) { out.Int(extent); });
  out.Key("values").ArrayLater((entry.elements + kElementsPerBlock - 1) / kElementsPerBlock,
                               [&unit, &weights, &entry](JsonStream& item, uint64_t i) {
                                 return WriteBlock(unit, weights, entry, i * kElementsPerBlock,
                                                   item);
                               });
  out.Raw("}");
  return true;
}

void WriteNode(const ObjectNode& node, JsonStream& out) {
  out.Raw("{").Key("children").Array(node.children, [&out](const ObjectNode::Child& child) {
    out.Raw("{").Key("local_name").Text(child.name).Key("node_id").Count(child.node).Raw("}");
  });
  out.Key("attributes").Array(node.attributes, [&out](const ObjectNode::Attribute& attribute) {
    out.Raw("{").Key("name").Text(attribute.name).Key("full_name").Text(attribute.full_name);
    out.Key("checkpoint_key").Text(attribute.key).Raw("}");
  });
  out.Key("slot_variables").Array(node.slots, [&out](const ObjectNode::Slot& slot) {
    out.Raw("{").Key("original_variable_node_id").Count(slot.variable);
    out.Key("slot_name").Text(slot.name).Key("slot_variable_node_id").Count(slot.node).Raw("}");
  });
  out.Key("registered_saver").Raw(node.saver ? "{" : "null");
  if (node.saver) {
    out.Key("name")
        .Text(node.saver->name)
        .Key("object_name")
        .Text(node.saver->object_name)
        .Raw("}");
  }
  out.Key("has_checkpoint_values");
  out.Raw(!node.has_values ? "null" : *node.has_values ? "true" : "false").Raw("}");
}

}  // namespace

void ExportCheckpoint(Unit& unit, const Weights& weights, JsonStream& out) {
  out.Raw("{").Key("name").Text(unit.plan().name).Key("format").Text(unit.format().name);
  out.Key("tensors").Raw("{");
  const auto check = std::make_shared<std::optional<TensorCheck>>();
  const auto tree = std::make_shared<CheckpointTree>(weights);
  out.Later(weights.entries.size(), [&unit, &weights, tree, check](JsonStream& item, uint64_t i) {
    return WriteEntry(unit, *tree, weights.entries[static_cast<size_t>(i)], *check, item);
  });
  out.Raw("}").Key("object_graph");
  if (weights.nodes.empty()) {
    out.Raw("null");
  } else {
    out.ArrayLater(weights.nodes.size(), [&weights](JsonStream& item, uint64_t i) {
      WriteNode(weights.nodes[static_cast<size_t>(i)], item);
      return true;
    });
  }
  out.Raw("}");
}

}  // namespace loupe
