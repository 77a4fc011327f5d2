// Checkpoints as the library gives them.
#include "features/checkpoints/lookup.h"
#include "features/library/library_tensor.h"
#include "model/weights/weights.h"
#include "workspace/scope.h"

namespace loupe {
namespace {

struct ElementsFrom {
  std::string key;
  uint64_t first = 0;
  LOUPE_FIELDS(ElementsFrom, key, first)
};

// The next few megabytes of a tensor, as a vector. weights.check_tensor verifies them.
Result<WholeTensor> Elements(const Scope& scope, const ElementsFrom& request) {
  ASSIGN_OR_RETURN(const Weights* weights, scope.weights());
  ASSIGN_OR_RETURN(const WeightEntry* entry, EntryOf(*weights, request.key));
  const uint64_t width = entry->bytes / std::max<uint64_t>(entry->elements, 1) + sizeof(double);
  ASSIGN_OR_RETURN(const Tensor elements,
                   weights->ReadElements(*entry, request.first, kPageBytes / width + 1));
  return WholeTensorOf(elements);
}

struct SavedChild {
  std::string name;
  uint32_t id = 0;
  LOUPE_FIELDS(SavedChild, name, id)
};

struct SavedAttribute {
  std::string name;
  std::string full_name;
  std::string key;
  LOUPE_FIELDS(SavedAttribute, name, full_name, key)
};

struct SavedSlot {
  std::string name;
  uint32_t variable_id = 0;
  uint32_t id = 0;
  LOUPE_FIELDS(SavedSlot, name, variable_id, id)
};

struct SavedBy {
  std::string name;
  std::string object_name;
  LOUPE_FIELDS(SavedBy, name, object_name)
};

struct SavedObject {
  std::vector<SavedChild> children;
  std::vector<SavedAttribute> attributes;
  std::vector<SavedSlot> slots;
  std::optional<SavedBy> saver;
  LOUPE_FIELDS(SavedObject, children, attributes, slots, saver)
};

Result<std::vector<SavedObject>> Objects(const Scope& scope, const Nothing& /*arguments*/) {
  ASSIGN_OR_RETURN(const Weights* weights, scope.weights());
  std::vector<SavedObject> objects;
  for (const ObjectNode& node : weights->nodes) {
    SavedObject& object = objects.emplace_back();
    for (const auto& child : node.children) object.children.push_back({child.name, child.node});
    for (const auto& [name, full_name, key] : node.attributes) {
      object.attributes.push_back({name, full_name, key});
    }
    for (const auto& slot : node.slots)
      object.slots.push_back({slot.name, slot.variable, slot.node});
    if (node.saver) object.saver = {node.saver->name, node.saver->object_name};
  }
  return objects;
}

const QueryGroup kLibraryCheckpointQueries([](QueryTable& table) {
  table.Add("library.elements", Elements);
  table.Add("library.objects", Objects);
});

}  // namespace
}  // namespace loupe
