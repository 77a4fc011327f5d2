#include "features/checkpoints/tree_rows.h"

#include <algorithm>

#include "base/sort.h"
#include "base/text.h"

namespace loupe {
namespace {

constexpr size_t kRowsAtFirst = 60;
constexpr uint64_t kSmallestTileShare = 600;
constexpr size_t kMostTiles = 2000;

std::string SearchedText(const CheckpointTree& tree, uint32_t index) {
  const TreeItem& item = tree.items()[index];
  if (item.entry == nullptr) return item.name;
  Bytes key = item.entry->key;
  if (key.ends_with(kVariableSuffix)) key.remove_suffix(kVariableSuffix.size());
  std::string text = UnescapeName(key).append(" ").append(key).append(" ");
  text.append(tree.LabelOf(*item.entry).path).append(" ");
  text.append(tree.FullName(index)).append(" ").append(item.entry->dtype_name());
  return text + FormatShape(item.entry->shape);
}

// Slots stay folded, and so do lists that only name tensors which stand elsewhere.
bool OpensByItself(const TreeItem& item) {
  return item.entry == nullptr && (item.totals.tensors > 0 || item.is_empty || item.depth == 0);
}

// Opens whole levels for as long as the rows fit a screen.
void OpenFirstLevels(const std::vector<TreeItem>& items, FilteredTree& filtered) {
  std::vector<size_t> rows_at(kRowsAtFirst + 1);
  for (size_t i = 1; i < items.size(); ++i) {
    const bool counts = filtered.is_listed[i] && OpensByItself(items[items[i].parent]);
    if (counts && items[i].depth <= kRowsAtFirst) ++rows_at[items[i].depth];
  }
  uint32_t levels = 1;
  for (size_t rows = rows_at[1]; levels < kRowsAtFirst; ++levels) {
    if ((rows += rows_at[levels + 1]) > kRowsAtFirst) break;
  }
  for (size_t i = 0; i < items.size(); ++i) {
    filtered.is_open[i] = items[i].depth < levels && OpensByItself(items[i]);
  }
}

// The children that hold bytes, largest first.
std::vector<uint32_t> HeavyChildren(const std::vector<TreeItem>& items, uint32_t parent) {
  std::vector<uint32_t> children;
  for (uint32_t i = parent + 1; i < items[parent].end; i = items[i].end) {
    if (items[i].totals.bytes > 0) children.push_back(i);
  }
  Sort(children,
       [&items](uint32_t a, uint32_t b) { return items[a].totals.bytes > items[b].totals.bytes; });
  return children;
}

// An object with everything in one child is drawn as that child.
ByteTile TileOf(const CheckpointTree& tree, uint32_t item, uint32_t parent) {
  const std::vector<TreeItem>& items = tree.items();
  constexpr size_t kLongestLabel = 200;
  std::string label = items[item].name;
  for (std::vector<uint32_t> only;
       items[item].entry == nullptr && (only = HeavyChildren(items, item)).size() == 1;) {
    item = only[0];
    if (label.size() < kLongestLabel) {
      label.append(label.empty() ? 0 : 1, tree.weights().separator) += items[item].name;
    }
  }
  return {item, parent, label, items[item].kind, items[item].totals.bytes};
}

}  // namespace

FilteredTree Filter(const CheckpointTree& tree, const TreeFilter& filter) {
  const std::vector<TreeItem>& items = tree.items();
  std::vector<std::string_view> words = Split(filter.search, " ");
  std::erase(words, "");
  const std::vector<bool> none(items.size());
  FilteredTree filtered{none, none, std::vector<bool>(items.size(), true)};
  for (auto i = static_cast<uint32_t>(items.size() - 1); i > 0; --i) {
    const std::string text = words.empty() ? "" : SearchedText(tree, i);
    const bool passes = (filter.shows_empty || !items[i].is_empty) &&
                        std::all_of(words.begin(), words.end(), [&text](std::string_view word) {
                          return ContainsIgnoringCase(text, word);
                        });
    if (passes && items[i].entry != nullptr) ++filtered.tensors;
    filtered.is_listed[i] = passes || filtered.has_children[i];
    if (filtered.is_listed[i]) filtered.has_children[items[i].parent] = true;
  }
  filtered.is_listed[0] = true;
  if (words.empty()) OpenFirstLevels(items, filtered);
  return filtered;
}

std::vector<uint32_t> ShownItems(const CheckpointTree& tree, const FilteredTree& filtered) {
  std::vector<uint32_t> shown;
  for (uint32_t i = 0; i < tree.items().size();) {
    if (filtered.is_listed[i]) shown.push_back(i);
    i = filtered.is_listed[i] && filtered.is_open[i] ? i + 1 : tree.items()[i].end;
  }
  return shown;
}

std::vector<ByteTile> ByteTiles(const CheckpointTree& tree, uint32_t top) {
  const std::vector<TreeItem>& items = tree.items();
  const uint64_t smallest = items[top].totals.bytes / kSmallestTileShare;
  std::vector<ByteTile> tiles{TileOf(tree, top, 0)};
  for (uint32_t at = 0; at < tiles.size() && tiles.size() < kMostTiles; ++at) {
    const uint32_t item = tiles[at].item.value_or(kNoItem);
    if (item == kNoItem || (at > 0 && tiles[tiles[at].parent].item == item)) continue;
    const std::vector<uint32_t> children = HeavyChildren(items, item);
    const WeightEntry* own = items[item].entry;
    if (children.empty() ||
        (own == nullptr && at > 0 && items[children[0]].totals.bytes < smallest))
      continue;
    if (own != nullptr && own->tied_to.empty())
      tiles.push_back({item, at, items[item].name, items[item].kind, own->bytes});
    ByteTile rest{std::nullopt, at};
    size_t small = 0;
    for (const uint32_t child : children) {
      if (items[child].totals.bytes >= smallest) {
        tiles.push_back(TileOf(tree, child, at));
      } else {
        ++small;
        rest.bytes += items[child].totals.bytes;
      }
    }
    rest.label = WithCommas(small) + " small";
    if (small > 0) tiles.push_back(rest);
  }
  return tiles;
}

}  // namespace loupe
