#include <memory>

#include "api/export.h"
#include "api/open_checkpoint.h"
#include "checkpoint/piece_reader.h"
#include "checkpoint/read_tensor.h"

namespace loupe {
namespace {

constexpr uint64_t kElementsPerItem = 4096;

// Should the file fail after it was checked, the elements that are lost are null.
bool WriteElements(Unit& unit, const Bundle& bundle, const BundleEntry& entry, uint64_t first,
                   JsonStream& out) {
  const Result<Tensor> elements = ReadElements(bundle, entry, first, kElementsPerItem);
  if (!elements && IsPending(elements.problem())) return false;
  if (!elements) ReportDamage(unit, elements.problem());
  if (!elements) {
    for (uint64_t i = 0; i < std::min(kElementsPerItem, entry.elements - first); ++i) {
      out.Raw(i > 0 ? ",null" : "null");
    }
    return true;
  }
  const std::string list = JsonStream().Elements(*elements).Drain(SIZE_MAX).value_or("[]");
  out.Raw(Bytes(list).substr(1, list.size() - 2));
  return true;
}

// The checksums come first, in a pass of their own, since what has been printed cannot be undone.
bool WriteTensor(Unit& unit, const Bundle& bundle, const BundleEntry& entry,
                 std::optional<TensorCheck>& check, JsonStream& out) {
  if (!check) check.emplace(bundle, entry);
  const Result<bool> sound = check->Advance();
  if (!sound && IsPending(sound.problem())) return false;
  check.reset();
  if (!sound && !entry.problem) ReportDamage(unit, sound.problem());
  out.Text(entry.key).Raw(":");
  if (!sound || !entry.has_values()) {
    out.Raw("null");
    return true;
  }
  out.Raw("{").Key("dtype").Text(NameOf(entry.dtype));
  out.Key("shape").Array(entry.shape, [&out](int64_t extent) { out.Int(extent); });
  out.Key("values").ArrayLater((entry.elements + kElementsPerItem - 1) / kElementsPerItem,
                               [&unit, &bundle, &entry](JsonStream& item, uint64_t i) {
                                 return WriteElements(unit, bundle, entry, i * kElementsPerItem,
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

void ExportCheckpoint(Unit& unit, const Checkpoint& checkpoint, JsonStream& out) {
  const Bundle& bundle = checkpoint.bundle;
  out.Raw("{").Key("name").Text(unit.plan().name).Key("tensors").Raw("{");
  const auto check = std::make_shared<std::optional<TensorCheck>>();
  out.Later(bundle.entries.size(), [&unit, &bundle, check](JsonStream& item, uint64_t i) {
    return WriteTensor(unit, bundle, bundle.entries[static_cast<size_t>(i)], *check, item);
  });
  out.Raw("}").Key("object_graph");
  if (checkpoint.nodes.empty()) {
    out.Raw("null");
  } else {
    out.ArrayLater(checkpoint.nodes.size(), [&checkpoint](JsonStream& item, uint64_t i) {
      WriteNode(checkpoint.nodes[static_cast<size_t>(i)], item);
      return true;
    });
  }
  out.Raw("}");
}

}  // namespace loupe
