// The Python objects that a checkpoint saved. It is a graph: an object may have several
// parents, and cycles occur. Nothing here recurses.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/bytes.h"

namespace loupe {

constexpr Bytes kObjectGraphKey = "_CHECKPOINTABLE_OBJECT_GRAPH";

// A key is an object's path, one of these marks, and the name of a value or of a slot.
constexpr Bytes kAttributesMark = "/.ATTRIBUTES/";
constexpr Bytes kSlotMark = "/.OPTIMIZER_SLOT/";
constexpr Bytes kVariableSuffix = "/.ATTRIBUTES/VARIABLE_VALUE";

constexpr uint32_t kNoNode = UINT32_MAX;

// One object, as TensorFlow's TrackableObject stores it. Names are not escaped.
struct ObjectNode {
  struct Child {
    uint32_t node = 0;
    std::string name;
  };
  struct Attribute {
    std::string name;
    std::string full_name;
    std::string key;  // May be only a prefix of the real keys.
  };
  struct Slot {
    uint32_t variable = 0;
    std::string name;
    uint32_t node = 0;
  };
  struct Saver {
    std::string name;
    std::string object_name;
  };

  std::vector<Child> children;
  std::vector<Attribute> attributes;
  std::vector<Slot> slots;  // Of an optimizer.
  std::optional<Saver> saver;
  std::optional<bool> has_values;
};

// A node's id is its position, and 0 is the root. Every id in a node is that of a node.
using ObjectNodes = std::vector<ObjectNode>;

// The last edge of the path that names a node in keys. That path is the first one that a
// breadth-first search finds.
struct ObjectRoute {
  uint32_t parent = kNoNode;  // For a slot, its optimizer. None for the root and the unreachable.
  uint32_t position = 0;      // Among the parent's children, or its slots.
  bool is_slot = false;
};

struct Routes {
  std::vector<ObjectRoute> of;  // By node.
  std::vector<uint32_t> order;  // The nodes that are reached: breadth first, and then the slots.
};

// Searches from `root`, which must be a node. A slot is reached if both its optimizer and its
// variable are reached through children.
Routes FindRoutes(const ObjectNodes& nodes, uint32_t root = 0);

// The path as it stands in keys, such as "model/a.Sb" or "v/.OPTIMIZER_SLOT/opt/m". Empty for the
// root and the unreachable. Takes time for its length, so a deep chain's paths are never all held.
std::string PathOf(const ObjectNodes& nodes, const Routes& routes, uint32_t node);

// "a/b.c" becomes "a.Sb..c", and back.
std::string EscapeName(Bytes name);
std::string UnescapeName(Bytes escaped);

// The node, and the attribute of it, whose value a tensor is.
struct EntryOwner {
  uint32_t node = kNoNode;  // None for the graph itself, and for what a registered saver wrote.
  uint32_t attribute = 0;
};

}  // namespace loupe
