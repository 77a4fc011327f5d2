// The Python objects that a TF2 checkpoint saved. It is a graph: an object may have several
// parents, and cycles occur. Nothing here recurses.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/bytes.h"
#include "checkpoint/bundle.h"

namespace loupe {

constexpr Bytes kObjectGraphKey = "_CHECKPOINTABLE_OBJECT_GRAPH";
constexpr uint32_t kNoNode = UINT32_MAX;

// As stored. Names are not escaped.
struct ObjectNode {
  struct Child {
    uint32_t node = 0;
    std::string name;
  };
  struct Attribute {
    std::string name;
    std::string full_name;
    std::string key;  // May be only a prefix of the real keys: see OwnersOfEntries().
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

// A node's id is its position, and 0 is the root.
using ObjectNodes = std::vector<ObjectNode>;

// Every id in the result is that of a node, and there is a root. A problem has no path.
Result<ObjectNodes> ParseObjectGraph(Bytes serialized);

// The last step of the route that names a node: the first that is met breadth first.
struct ObjectRoute {
  uint32_t parent = kNoNode;  // For a slot, its optimizer. None for the root and the unreachable.
  uint32_t position = 0;      // Among the parent's children, or its slots.
  bool is_slot = false;
};

struct Routes {
  std::vector<ObjectRoute> of;  // By node.
  std::vector<uint32_t> order;  // The nodes that are reached: breadth first, and then the slots.
};

// A slot is reached if both its optimizer and its variable are reached through children.
Routes FindRoutes(const ObjectNodes& nodes, uint32_t root = 0);

// The path as it stands in keys, such as "model/a.Sb" or "v/.OPTIMIZER_SLOT/opt/m". Empty for the
// root and the unreachable. Takes time for its length, so a deep chain's paths are never all held.
std::string PathOf(const ObjectNodes& nodes, const Routes& routes, uint32_t node);

// "a/b.c" becomes "a.Sb..c", and back.
std::string EscapeName(Bytes name);
std::string UnescapeName(Bytes escaped);

struct EntryOwner {
  uint32_t node = kNoNode;  // None for the graph itself, and for what a registered saver wrote.
  uint32_t attribute = 0;
};

// By entry: the attribute with the longest key that the entry's key begins with.
std::vector<EntryOwner> OwnersOfEntries(const ObjectNodes& nodes, const Bundle& bundle);

}  // namespace loupe
