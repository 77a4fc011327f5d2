// What the Checkpoints view draws of a CheckpointTree: the rows that pass a filter, and a treemap
// of sizes.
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

// The vectors are indexed by item.
struct FilteredTree {
  std::vector<bool> is_listed;  // It passes the filter, or a descendant does.
  std::vector<bool> has_children;
  std::vector<bool> is_open;  // By default: the levels that fit a screen, or all in a search.
  uint32_t tensors = 0;       // How many pass the filter.
};

FilteredTree Filter(const CheckpointTree& tree, const TreeFilter& filter);

// The listed items whose ancestors are all open, in order, the root included.
std::vector<uint32_t> ShownItems(const CheckpointTree& tree, const FilteredTree& filtered);

// A rectangle of the treemap.
struct ByteTile {
  std::optional<uint32_t> item;  // Absent for a tile that stands for several small items.
  uint32_t parent = 0;           // An index into the tiles. Tile 0 is its own parent.
  std::string label;
  ItemKind kind = ItemKind::kObject;
  uint64_t bytes = 0;
  LOUPE_FIELDS(ByteTile, item, parent, label, kind, bytes)
};

// The treemap of the item `top`, in at most a few thousand tiles. Each comes after its parent, and
// the bytes of a tile's children add up to its own.
std::vector<ByteTile> ByteTiles(const CheckpointTree& tree, uint32_t top);

}  // namespace loupe
