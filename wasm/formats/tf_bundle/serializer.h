// Numbers and names a graph of objects as TensorFlow does when it saves one.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/bytes.h"
#include "base/reflect.h"
#include "base/result.h"
#include "model/weights/object_graph.h"

namespace loupe {

// Objects refer to each other by their position in one list, whose order means nothing.
struct PlainChild {
  std::string name;
  uint32_t object = 0;
  LOUPE_FIELDS(PlainChild, name, object)
};

struct PlainAttribute {
  std::string name;       // VARIABLE_VALUE for a variable, py_state for Python state.
  std::string full_name;  // The variable's own name.
  // The key that it had in another checkpoint. What follows the path is carried over, because
  // writers differ in how often they escape it. A key without a path is kept whole.
  std::string former_key;
  LOUPE_FIELDS(PlainAttribute, name, full_name)
};

struct PlainSlot {
  uint32_t variable = 0;
  std::string name;
  uint32_t object = 0;
  LOUPE_FIELDS(PlainSlot, variable, name, object)
};

struct PlainObject {
  std::vector<PlainChild> children;
  std::vector<PlainAttribute> attributes;
  std::vector<PlainSlot> slots;      // Of an optimizer. Slot names keep their order.
  std::optional<std::string> saver;  // The name of a registered saver.
  LOUPE_FIELDS(PlainObject, children, attributes, slots, saver)
};

// The objects that a root reaches, breadth first, and then the slots whose variable and optimizer
// are both among them. Borrows the objects.
class Numbering {
 public:
  // Fails if a position is out of range, or if a slot is also a child or has children. The problem
  // has no path.
  static Result<Numbering> Of(const std::vector<PlainObject>& objects, uint32_t root);

  const std::vector<PlainObject>& objects() const { return *objects_; }
  uint32_t size() const { return static_cast<uint32_t>(nodes_.size()); }
  uint32_t ObjectOf(uint32_t id) const { return nodes_[id].object; }

  // The id of the object at that position in objects(), or nullopt if the root does not reach it.
  std::optional<uint32_t> IdOf(uint32_t object) const { return ids_[object]; }

  // Built on demand: the paths of a long chain would not fit in memory together.
  std::string PathOf(uint32_t id) const;

  // The slots that an optimizer keeps, in their order, with ids in place of positions.
  const std::vector<PlainSlot>& SlotsOf(uint32_t id) const { return nodes_[id].slots; }

 private:
  struct Node {
    uint32_t object = 0;
    uint32_t parent = 0;  // For a slot, its variable.
    Bytes name;
    std::optional<uint32_t> optimizer;
    std::vector<PlainSlot> slots;
  };

  void Add(Node node);
  std::optional<Problem> AddSlots(uint32_t optimizer, uint32_t children_end);

  const std::vector<PlainObject>* objects_ = nullptr;
  std::vector<Node> nodes_;
  std::vector<std::optional<uint32_t>> ids_;
};

struct SerializedObject {
  uint32_t object = 0;
  std::vector<std::string> keys;  // One for each attribute.
  std::string saver_path;         // Its path, if it has a registered saver.
  LOUPE_FIELDS(SerializedObject, object, keys, saver_path)
};

struct SerializedGraph {
  std::vector<SerializedObject> nodes;  // By id.
  Uint8Array message;                   // The value of _CHECKPOINTABLE_OBJECT_GRAPH.
  LOUPE_FIELDS(SerializedGraph, nodes, message)
};

// Builds the object graph's message and the keys of all attributes. Fails if the keys would pass
// 256 MiB.
Result<SerializedGraph> SerializeGraph(const Numbering& numbering);

}  // namespace loupe
