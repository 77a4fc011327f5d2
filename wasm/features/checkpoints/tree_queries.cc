// The tree of a checkpoint's objects, a screen at a time.
#include <algorithm>

#include "features/checkpoints/lookup.h"
#include "features/checkpoints/tree_rows.h"
#include "workspace/scope.h"

namespace loupe {
namespace {

constexpr uint32_t kMostRows = 500;
constexpr size_t kMostListed = 50;

struct TreeRow {
  uint32_t item = 0;
  std::string id;
  std::string name;
  ItemKind kind = ItemKind::kObject;
  uint32_t depth = 0;
  std::optional<bool> is_open;  // None if nothing is listed under it.
  bool is_shared = false;
  std::string note;  // The path that a link names, a slot's optimizer, or the program's name.
  std::string dtype;
  std::optional<Shape> shape;
  SubtreeTotals totals;
  uint32_t end = 0;  // As in TreeItem.
  std::optional<std::string> tensor_path;
  std::optional<std::string> tied_to;  // The path of the tensor whose elements it shares.
  LOUPE_FIELDS(TreeRow, item, id, name, kind, depth, is_open, is_shared, note, dtype, shape, totals,
               end, tensor_path, tied_to)
};

// The item that a link names, or a slot's optimizer.
std::optional<uint32_t> RelativeOf(const CheckpointTree& tree, const TreeItem& item) {
  if (item.kind == ItemKind::kLink) return tree.ItemOfNode(item.node);
  if (item.kind != ItemKind::kSlot || item.node == kNoNode) return std::nullopt;
  const ObjectRoute route = tree.weights().routes.of[item.node];
  const uint32_t holder = tree.ItemOfNode(route.parent);
  // Keras keeps its slots in a list within the optimizer.
  return route.is_slot || holder == 0 ? holder : tree.items()[holder].parent;
}

TreeRow RowOf(const CheckpointTree& tree, uint32_t index) {
  const TreeItem& item = tree.items()[index];
  TreeRow row{index, tree.IdOf(index), item.name, item.kind, item.depth};
  row.is_shared = item.is_shared;
  row.totals = item.totals;
  row.end = item.end;
  const std::optional<uint32_t> relative = RelativeOf(tree, item);
  row.note = relative ? tree.ReadablePath(*relative) : tree.FullName(index);
  if (row.note.empty() && !relative) row.note = tree.ScopeName(index);
  if (item.entry != nullptr) {
    row.dtype = item.entry->dtype_name();
    row.shape = item.entry->shape;
    row.tensor_path = tree.LabelOf(*item.entry).path;
    const std::string& tie = item.entry->tied_to;
    const WeightEntry* first = tie.empty() ? nullptr : tree.weights().Find(tie);
    if (first != nullptr) row.tied_to = tree.LabelOf(*first).path;
  }
  return row;
}

struct RowsRequest {
  TreeFilter filter;
  std::vector<uint32_t> opened;
  std::vector<uint32_t> closed;
  std::optional<uint32_t> selected;  // Its ancestors are open, whatever `closed` says.
  uint32_t begin = 0;
  uint32_t end = 0;
  LOUPE_FIELDS(RowsRequest, filter, opened, closed, selected, begin, end)
};

struct TreeRows {
  uint32_t count = 0;
  uint32_t tensors = 0;  // That pass the filter.
  uint32_t empty = 0;    // Items that are listed only with `shows_empty`.
  std::optional<uint32_t> selected_row;
  uint32_t begin = 0;
  std::vector<TreeRow> rows;
  LOUPE_FIELDS(TreeRows, count, tensors, empty, selected_row, begin, rows)
};

struct LastFilter {
  TreeFilter filter;
  FilteredTree filtered;
};

Result<TreeRows> Rows(const Scope& scope, const RowsRequest& request) {
  ASSIGN_OR_RETURN(const CheckpointTree* tree, TreeOf(scope));
  const std::vector<TreeItem>& items = tree->items();
  std::optional<LastFilter>& last = scope.Cached<LastFilter>();
  if (!last || last->filter != request.filter)
    last = {request.filter, Filter(*tree, request.filter)};

  FilteredTree filtered = last->filtered;
  // The page keeps its folds from one checkpoint of a series to the next, which may be shorter.
  for (const auto* folds : {&request.opened, &request.closed}) {
    for (const uint32_t item : *folds) {
      if (item < items.size()) filtered.is_open[item] = folds == &request.opened;
    }
  }
  const uint32_t selected = Scope::Checked(request.selected.value_or(0), items.size(), "item");
  for (uint32_t above = items[selected].parent; above != kNoItem; above = items[above].parent) {
    filtered.is_open[above] = true;
  }
  const std::vector<uint32_t> shown = ShownItems(*tree, filtered);
  TreeRows reply{.count = static_cast<uint32_t>(shown.size()),
                 .tensors = filtered.tensors,
                 .begin = request.begin};
  for (const TreeItem& item : items) reply.empty += item.is_empty ? 1 : 0;
  const auto at = std::lower_bound(shown.begin(), shown.end(), selected);
  if (request.selected && at != shown.end() && *at == selected)
    reply.selected_row = at - shown.begin();
  for (uint32_t i = request.begin;
       i < std::min(request.end, reply.count) && reply.rows.size() < kMostRows; ++i) {
    TreeRow& row = reply.rows.emplace_back(RowOf(*tree, shown[i]));
    if (filtered.has_children[shown[i]]) row.is_open = filtered.is_open[shown[i]];
  }
  return reply;
}

struct ItemName {
  uint32_t item = 0;
  std::string id;
  std::string name;
  LOUPE_FIELDS(ItemName, item, id, name)
};

struct ItemDetails {
  TreeRow row;
  std::string path;      // Readable.
  std::string key_path;  // As it stands in keys.
  std::string full_name;
  std::string saver;                 // The registered saver that wrote its values.
  std::vector<ItemName> ancestors;   // The nearest few, outermost first.
  std::optional<ItemName> relative;  // What a link names, or a slot's optimizer; by path.
  std::vector<ItemName> links;       // The first few of its other paths.
  uint32_t link_count = 0;
  uint32_t slot_count = 0;  // That it has as an optimizer, and which stand with their variables.
  uint64_t slot_bytes = 0;
  // These are of its own tensor.
  std::string key;
  uint64_t bytes = 0;
  bool has_values = false;
  bool is_real = false;
  bool has_checksum = false;
  uint32_t slices = 0;
  std::vector<std::string> files;
  LOUPE_FIELDS(ItemDetails, row, path, key_path, full_name, saver, ancestors, relative, links,
               link_count, slot_count, slot_bytes, key, bytes, has_values, is_real, has_checksum,
               slices, files)
};

void DescribeObject(const CheckpointTree& tree, uint32_t node, ItemDetails& details) {
  const ObjectNode& object = tree.weights().nodes[node];
  if (object.saver) details.saver = object.saver->name;
  for (const TreeItem& slot : tree.items()) {
    if (slot.kind != ItemKind::kSlot || RelativeOf(tree, slot) != details.row.item) continue;
    ++details.slot_count;
    details.slot_bytes += slot.totals.bytes;
  }
  for (uint32_t i = 0; details.row.is_shared && i < tree.items().size(); ++i) {
    const TreeItem& link = tree.items()[i];
    if (link.kind != ItemKind::kLink || link.node != node || ++details.link_count > kMostListed)
      continue;
    details.links.push_back({i, tree.IdOf(i), tree.ReadablePath(i)});
  }
}

void DescribeTensor(const Weights& weights, const WeightEntry& entry, ItemDetails& details) {
  details.key = entry.key;
  details.bytes = entry.bytes;
  details.is_real = InfoOf(entry.dtype).is_real();
  details.has_checksum = weights.HasChecksum(entry);
  details.has_values = entry.has_values() && !entry.problem;
  const TensorStorage storage = weights.StorageOf(entry);
  details.slices = storage.slices;
  for (const File* file : storage.files) {
    if (details.files.size() < kMostListed) details.files.push_back(file->path());
  }
}

struct ItemRequest {
  std::string id;
  LOUPE_FIELDS(ItemRequest, id)
};

// Nothing if this checkpoint has no such item.
Result<std::optional<ItemDetails>> Item(const Scope& scope, const ItemRequest& request) {
  ASSIGN_OR_RETURN(const CheckpointTree* tree, TreeOf(scope));
  const std::optional<uint32_t> index = tree->Find(request.id);
  if (!index) return {std::nullopt};
  const std::vector<TreeItem>& items = tree->items();
  const TreeItem& item = items[*index];
  ItemDetails details{RowOf(*tree, *index), tree->ReadablePath(*index), tree->KeyPath(*index),
                      std::string(tree->FullName(*index))};
  for (uint32_t above = item.parent; above != kNoItem && details.ancestors.size() < kMostListed;
       above = items[above].parent) {
    details.ancestors.insert(details.ancestors.begin(),
                             {above, tree->IdOf(above), items[above].name});
  }
  if (const auto other = RelativeOf(*tree, item)) {
    details.relative = {*other, tree->IdOf(*other), tree->ReadablePath(*other)};
  }
  if (item.node != kNoNode && item.kind != ItemKind::kLink)
    DescribeObject(*tree, item.node, details);
  if (item.entry != nullptr) DescribeTensor(tree->weights(), *item.entry, details);
  return {details};
}

struct ItemNumber {
  uint32_t item = 0;
  LOUPE_FIELDS(ItemNumber, item)
};

template <typename Reply, typename Answer>
Result<Reply> OnItem(const Scope& scope, ItemNumber at, Answer answer) {
  ASSIGN_OR_RETURN(const CheckpointTree* tree, TreeOf(scope));
  return answer(*tree, Scope::Checked(at.item, tree->items().size(), "item"));
}

Result<std::string> ItemId(const Scope& scope, const ItemNumber& at) {
  return OnItem<std::string>(
      scope, at, [](const CheckpointTree& tree, uint32_t item) { return tree.IdOf(item); });
}

Result<std::vector<ByteTile>> Tiles(const Scope& scope, const ItemNumber& at) {
  return OnItem<std::vector<ByteTile>>(scope, at, ByteTiles);
}

// Of the tensors at and under an item. The slots under it are an optimizer's, and are left out.
Result<std::vector<std::string>> Keys(const Scope& scope, const ItemNumber& at) {
  return OnItem<std::vector<std::string>>(scope, at, [](const CheckpointTree& tree, uint32_t item) {
    std::vector<std::string> keys;
    for (uint32_t i = item; i < tree.items()[item].end; ++i) {
      const TreeItem& under = tree.items()[i];
      if (under.entry == nullptr || (i > item && under.kind == ItemKind::kSlot)) continue;
      keys.push_back(under.entry->key);
    }
    return keys;
  });
}

const QueryGroup kTreeQueries([](QueryTable& table) {
  table.Add("tree.rows", Rows, kForPages);
  table.Add("tree.item", Item, kForPages);
  table.Add("tree.id", ItemId, kForPages);
  table.Add("tree.tiles", Tiles, kForPages);
  table.Add("tree.keys", Keys, kForPages);
});

}  // namespace
}  // namespace loupe
