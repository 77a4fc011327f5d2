// A checkpoint as the tree that the Checkpoints view shows. It follows the object graph, or without
// one the parts of the keys. Building it reads nothing.
#pragma once

#include <cstdint>
#include <map>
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

// Totals over an item and all its descendants. A shared object counts once, and not at its links.
struct SubtreeTotals {
  uint32_t tensors = 0;
  uint32_t unreadable = 0;
  uint64_t parameters = 0;  // The elements of the model's tensors that hold numbers.
  uint64_t bytes = 0;
  uint64_t slot_bytes = 0;  // The part of `bytes` that is optimizer state.
  LOUPE_FIELDS(SubtreeTotals, tensors, unreadable, parameters, bytes, slot_bytes)
};

struct TreeItem {
  std::string name;  // Not escaped.
  ItemKind kind = ItemKind::kObject;
  uint32_t parent = kNoItem;
  uint32_t node = kNoNode;  // For a link, the one that it names.
  const WeightEntry* entry = nullptr;
  uint32_t depth = 0;
  uint32_t end = 0;        // The index just after its last descendant.
  bool is_shared = false;  // Some link names it.
  bool is_empty = false;   // No tensor can be reached from it, not even through links.
  SubtreeTotals totals;
};

// How a person knows a tensor.
struct TensorLabel {
  // Its place in the tree, such as "model/dense/kernel". Unlike a key it stays the same when a
  // layer is frozen or the optimizer is dropped. It is valid UTF-8, and no other tensor has it.
  std::string path;
  uint32_t item = 0;
  TensorRole role = TensorRole::kParameter;  // As the format, the tree or the name tells.
  bool is_moved = false;                     // The tree shows it elsewhere than its key says.
};

// A key without TensorFlow's escapes and endings: "a/b.c" for "a/b..c/.ATTRIBUTES/VARIABLE_VALUE".
std::string PlainKey(Bytes key);

// Borrows `weights`. Items are numbered in depth-first order, with the root as 0. So the first
// child of item i is i + 1, and each child's `end` is the index of the next child.
class CheckpointTree {
 public:
  explicit CheckpointTree(const Weights& weights);

  const Weights& weights() const { return *weights_; }
  const std::vector<TreeItem>& items() const { return items_; }

  // Requires one of the checkpoint's entries.
  const TensorLabel& LabelOf(const WeightEntry& entry) const { return labels_.at(&entry); }

  // The item of a node of the object graph, or kNoItem if nothing leads to that node.
  uint32_t ItemOfNode(uint32_t node) const { return item_of_node_[node]; }

  // The unescaped names from the root to the item, joined by the checkpoint's separator. A very
  // deep item gets only the last 100.
  std::string ReadablePath(uint32_t item) const;

  // The object's path as it is spelled in keys. For an item without an object, the prefix that the
  // keys under it share.
  std::string KeyPath(uint32_t item) const;

  // The name by which Find() and the page's address refer to an item: a tensor's key, or its path
  // if it is moved, or else the item's KeyPath(). An item without a usable path, such as a very
  // deep one, gets "#" and its number. Find() also takes the id that a tensor of the same path has
  // in another checkpoint.
  std::string IdOf(uint32_t item) const;
  std::optional<uint32_t> Find(const std::string& id) const;

  // The name that the program gave the variable, if any.
  Bytes FullName(uint32_t item) const;

  // For an object that has only a number, as Keras's layers do: the scope in the full names of its
  // own variables, if they agree on one.
  Bytes ScopeName(uint32_t item) const;

 private:
  std::string Spelled(const TreeItem& item) const;
  void LabelTensors();
  void AddUp();
  std::optional<uint32_t> FindTensor(const std::string& id) const;

  const Weights* weights_;
  bool are_names_escaped_;
  std::vector<TreeItem> items_;
  std::vector<uint32_t> item_of_node_;
  std::map<const WeightEntry*, TensorLabel> labels_;
};

}  // namespace loupe
