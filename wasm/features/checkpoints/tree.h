// A checkpoint as a tree for people: its objects, or else the parts of its keys.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/reflect.h"
#include "model/weights/weights.h"

namespace loupe {

constexpr uint32_t kNoItem = UINT32_MAX;

// A link is a further name of an object that stands elsewhere in the tree.
enum class ItemKind : uint8_t { kObject, kTensor, kSlot, kLink };
LOUPE_ENUM(ItemKind, "object, tensor, slot, link")

// Of an item with all that is under it. A shared object counts once, where it stands.
struct SubtreeTotals {
  uint32_t tensors = 0;
  uint32_t unreadable = 0;
  uint64_t parameters = 0;  // The elements of the tensors that hold numbers and are not slots.
  uint64_t bytes = 0;
  uint64_t slot_bytes = 0;  // Part of `bytes`.
  LOUPE_FIELDS(SubtreeTotals, tensors, unreadable, parameters, bytes, slot_bytes)
};

struct TreeItem {
  std::string name;  // Not escaped.
  ItemKind kind = ItemKind::kObject;
  uint32_t parent = kNoItem;
  uint32_t node = kNoNode;  // For a link, the one that it names.
  const WeightEntry* entry = nullptr;
  uint32_t depth = 0;
  uint32_t end = 0;        // The first item after those under it.
  bool is_shared = false;  // Some link names it.
  bool is_empty = false;   // No tensor can be reached from it, not even through links.
  SubtreeTotals totals;
};

// Borrows the checkpoint. Items are in the order in which they are shown, the root first, so the
// children of item i are i + 1, its `end`, that one's `end`, and so on.
class CheckpointTree {
 public:
  explicit CheckpointTree(const Weights& weights);

  const Weights& weights() const { return *weights_; }
  const std::vector<TreeItem>& items() const { return items_; }

  // None for a node that nothing leads to.
  uint32_t ItemOfNode(uint32_t node) const { return item_of_node_[node]; }

  // The names from the root on, joined as in keys. Of a very deep item, only the last ones.
  std::string ReadablePath(uint32_t item) const;

  // The object's path as it stands in keys. For a name without an object, the keys' common start.
  std::string KeyPath(uint32_t item) const;

  // What Find() takes, and an address holds: a tensor's key, or else the item's KeyPath(). An item
  // too deep for that has "#" and its number.
  std::string IdOf(uint32_t item) const;
  std::optional<uint32_t> Find(const std::string& id) const;

  // The name that the program gave the variable, if any.
  Bytes FullName(uint32_t item) const;

  // For an object that has only a number, as Keras's layers do: the scope in the full names of its
  // own variables, if they agree on one.
  Bytes ScopeName(uint32_t item) const;

 private:
  std::string Spelled(const TreeItem& item) const;

  const Weights* weights_;
  bool are_names_escaped_;
  std::vector<TreeItem> items_;
  std::vector<uint32_t> item_of_node_;
};

}  // namespace loupe
