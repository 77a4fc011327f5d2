// Which items of a tree are on show.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "features/checkpoints/tree.h"

namespace loupe {

struct TreeFilter {
  std::string search;  // Words that must all occur in a tensor's path, own name, dtype or shape.
  bool shows_empty = false;
  bool operator==(const TreeFilter&) const = default;
  LOUPE_FIELDS(TreeFilter, search, shows_empty)
};

// By item.
struct FilteredTree {
  std::vector<bool> is_listed;  // If one is, so is its parent.
  std::vector<bool> has_children;
  std::vector<bool> is_open;  // At first: every level that fits a screen, or all that was found.
  uint32_t tensors = 0;       // That pass the filter.
};

FilteredTree Filter(const CheckpointTree& tree, const TreeFilter& filter);

// The items whose ancestors are all open, in order, the root included.
std::vector<uint32_t> ShownItems(const CheckpointTree& tree, const FilteredTree& filtered);

// A rectangle of the picture of where the bytes go.
struct ByteTile {
  std::optional<uint32_t> item;  // None for the small ones taken together.
  uint32_t parent = 0;           // Among the tiles. The first is the whole, and its own parent.
  std::string label;
  ItemKind kind = ItemKind::kObject;
  uint64_t bytes = 0;
  LOUPE_FIELDS(ByteTile, item, parent, label, kind, bytes)
};

// At most a few thousand, each after its parent, whose bytes its siblings and it add up to.
std::vector<ByteTile> ByteTiles(const CheckpointTree& tree, uint32_t top);

}  // namespace loupe
