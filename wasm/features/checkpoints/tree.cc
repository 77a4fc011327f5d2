#include "features/checkpoints/tree.h"

#include <algorithm>
#include <cstdlib>
#include <map>
#include <utility>

#include "base/sort.h"
#include "base/text.h"
#include "features/checkpoints/keras_layout.h"
#include "features/checkpoints/roles.h"

namespace loupe {
namespace {

constexpr size_t kMostNameParts = 64;

// Lists the items with their names, kinds, parents, nodes and entries. Every entry gets exactly one
// item. Parents come before their children, and siblings are in their order.
class ItemLister {
 public:
  ItemLister(const Weights& weights, bool are_names_escaped)
      : weights_(weights),
        is_escaped_(are_names_escaped),
        item_of_node_(weights.nodes.size(), kNoItem) {}

  std::vector<TreeItem> List() {
    items_.emplace_back();
    if (!weights_.nodes.empty()) AddObjects();
    std::vector<std::pair<std::string, const WeightEntry*>> by_name;
    for (const WeightEntry& entry : weights_.entries) {
      const uint32_t node = entry.owner.node;
      if (node != kNoNode && item_of_node_[node] != kNoItem) {
        AddOwned(item_of_node_[node], entry);
      } else if (entry.key != kObjectGraphKey) {
        by_name.emplace_back(NaturalKey(entry.name(), weights_.separator), &entry);
      }
    }
    Sort(by_name);
    if (!by_name.empty()) IndexNames();
    for (const auto& [order, entry] : by_name) {
      if (ParameterOf(*entry) == nullptr) AddByName(*entry);
    }
    for (const auto& [order, entry] : by_name) {
      const WeightEntry* parameter = ParameterOf(*entry);
      if (parameter == nullptr) continue;
      Add({entry->slot_name, ItemKind::kSlot, item_of_entry_[parameter], kNoNode, entry});
    }
    if (const WeightEntry* graph = weights_.Find(kObjectGraphKey)) {
      Add({graph->key, ItemKind::kTensor, 0, kNoNode, graph});
    }
    return std::move(items_);
  }

 private:
  uint32_t Add(TreeItem item) {
    items_.push_back(std::move(item));
    return static_cast<uint32_t>(items_.size() - 1);
  }

  // The parameter under which optimizer state is shown, if any.
  const WeightEntry* ParameterOf(const WeightEntry& state) const {
    if (state.parameter_key.empty()) return nullptr;
    const WeightEntry* parameter = weights_.Find(state.parameter_key);
    return parameter != nullptr && parameter->parameter_key.empty() ? parameter : nullptr;
  }

  void AddObjects() {
    const ObjectNodes& nodes = weights_.nodes;
    const KerasLayout keras = FindKerasLayout(weights_);
    items_[0].node = item_of_node_[0] = 0;
    for (const uint32_t node : weights_.routes.order) {
      if (const ObjectRoute route = weights_.routes.of[node]; route.is_slot) {
        const ObjectNode::Slot& slot = nodes[route.parent].slots[route.position];
        item_of_node_[node] = Add({slot.name, ItemKind::kSlot, item_of_node_[slot.variable], node});
        continue;
      }
      for (uint32_t i = 0; i < nodes[node].children.size(); ++i) {
        const ObjectNode::Child& child = nodes[node].children[i];
        const auto moved = keras.weights.find(child.node);
        const ObjectRoute route =
            moved != keras.weights.end() ? moved->second : weights_.routes.of[child.node];
        const bool is_first = route.parent == node && route.position == i && !route.is_slot &&
                              !keras.slots.contains(child.node);
        const uint32_t item = Add({child.name, is_first ? ItemKind::kObject : ItemKind::kLink,
                                   item_of_node_[node], child.node});
        if (is_first) item_of_node_[child.node] = item;
      }
    }
    for (const auto& [node, slot] : keras.slots) {
      item_of_node_[node] = Add({slot.name, ItemKind::kSlot, item_of_node_[slot.variable], node});
    }
  }

  // A variable is its own value. Other attributes stand under their object.
  void AddOwned(uint32_t owner, const WeightEntry& entry) {
    if (entry.key.ends_with(kVariableSuffix) && owner != 0 && items_[owner].entry == nullptr) {
      return Attach(owner, entry);
    }
    const size_t mark = entry.key.rfind(kAttributesMark);
    const std::string name =
        mark == Bytes::npos ? entry.key : entry.key.substr(mark + kAttributesMark.size());
    Add({name, ItemKind::kTensor, owner, kNoNode, &entry});
  }

  void Attach(uint32_t item, const WeightEntry& entry) {
    items_[item].entry = &entry;
    item_of_entry_[&entry] = item;
    if (items_[item].kind == ItemKind::kObject) items_[item].kind = ItemKind::kTensor;
  }

  // So that what a registered saver wrote under its object's path stands with that object.
  void IndexNames() {
    for (uint32_t i = 1; i < items_.size(); ++i) {
      if (items_[i].kind == ItemKind::kObject)
        named_.try_emplace({items_[i].parent, items_[i].name}, i);
    }
  }

  uint32_t Child(uint32_t parent, Bytes part) {
    const std::string name = is_escaped_ ? UnescapeName(part) : std::string(part);
    const auto [found, is_new] = named_.try_emplace({parent, name}, items_.size());
    if (is_new) Add({name, ItemKind::kObject, parent});
    return found->second;
  }

  // A separator that would leave a name empty is part of the name.
  uint32_t Descend(Bytes path) {
    uint32_t item = 0;
    for (size_t parts = 1; !path.empty(); ++parts) {
      size_t end = parts < kMostNameParts ? path.find(weights_.separator, 1) : Bytes::npos;
      if (end == path.size() - 1) end = Bytes::npos;
      item = Child(item, path.substr(0, end));
      path = end == Bytes::npos ? Bytes() : path.substr(end + 1);
    }
    return item;
  }

  void AddByName(const WeightEntry& entry) {
    Bytes path = entry.name();
    const size_t attribute = is_escaped_ ? path.rfind(kAttributesMark) : Bytes::npos;
    path = path.substr(0, attribute);
    const size_t slot = is_escaped_ ? path.find(kSlotMark) : Bytes::npos;
    uint32_t item = Descend(path.substr(0, slot));
    if (slot != Bytes::npos) {
      item = Add({UnescapeName(path.substr(path.rfind('/') + 1)), ItemKind::kSlot, item});
    }
    if (attribute != Bytes::npos || item == 0 || items_[item].entry != nullptr)
      return AddOwned(item, entry);
    Attach(item, entry);
    if (is_escaped_) return;
    // TF1 names a slot after its variable, as in "dense/kernel/Adam".
    const WeightEntry* above = items_[items_[item].parent].entry;
    if (above != nullptr && above->shape == entry.shape) items_[item].kind = ItemKind::kSlot;
  }

  const Weights& weights_;
  bool is_escaped_;
  std::vector<TreeItem> items_;
  std::vector<uint32_t> item_of_node_;
  std::map<const WeightEntry*, uint32_t> item_of_entry_;
  std::map<std::pair<uint32_t, std::string>, uint32_t> named_;
};

// Whether the keys were made from objects' paths, even if the object graph is lost.
bool HasObjectKeys(const Weights& weights) {
  return std::any_of(weights.entries.begin(), weights.entries.end(), [](const WeightEntry& entry) {
    return entry.key == kObjectGraphKey || entry.key.ends_with(kVariableSuffix);
  });
}

constexpr uint32_t kDeepestSpelled = 100;

std::vector<TreeItem> InShownOrder(std::vector<TreeItem> listed) {
  std::vector<uint32_t> sizes(listed.size(), 1);
  for (size_t i = listed.size() - 1; i > 0; --i) sizes[listed[i].parent] += sizes[i];
  std::vector<TreeItem> items(listed.size());
  std::vector<uint32_t> places(listed.size());
  std::vector<uint32_t> next_child(listed.size());
  for (size_t i = 0; i < listed.size(); ++i) {
    TreeItem& item = listed[i];
    if (i > 0) {
      places[i] = next_child[item.parent];
      next_child[item.parent] += sizes[i];
      item.parent = places[item.parent];
      item.depth = items[item.parent].depth + 1;
    }
    next_child[i] = places[i] + 1;
    item.end = places[i] + sizes[i];
    items[places[i]] = std::move(item);
  }
  return items;
}

void Add(const SubtreeTotals& more, SubtreeTotals& totals) {
  totals.tensors += more.tensors;
  totals.unreadable += more.unreadable;
  totals.parameters += more.parameters;
  totals.bytes += more.bytes;
  totals.slot_bytes += more.slot_bytes;
}

// Spreads from the tensors to their parents, and from objects to the links that name them.
void MarkSharedAndEmpty(const std::vector<uint32_t>& item_of_node, std::vector<TreeItem>& items) {
  std::vector<uint32_t> first_link(items.size(), kNoItem);
  std::vector<uint32_t> next_link(items.size(), kNoItem);
  std::vector<uint32_t> waiting;
  for (uint32_t i = 0; i < items.size(); ++i) {
    items[i].is_empty = true;
    if (items[i].entry != nullptr && items[i].entry->key != kObjectGraphKey) waiting.push_back(i);
    if (items[i].kind != ItemKind::kLink) continue;
    const uint32_t target = item_of_node[items[i].node];
    items[target].is_shared = true;
    next_link[i] = std::exchange(first_link[target], i);
  }
  while (!waiting.empty()) {
    const uint32_t item = waiting.back();
    waiting.pop_back();
    if (item == kNoItem || !std::exchange(items[item].is_empty, false)) continue;
    waiting.push_back(items[item].parent);
    for (uint32_t link = first_link[item]; link != kNoItem; link = next_link[link])
      waiting.push_back(link);
  }
  for (TreeItem& item : items) item.is_empty &= item.entry == nullptr && item.parent != kNoItem;
}

}  // namespace

std::string PlainKey(Bytes key) {
  const size_t mark = key.find(kAttributesMark);
  if (mark == Bytes::npos) return key.empty() ? "value" : std::string(key);
  const Bytes path = key.substr(0, mark);
  const Bytes attribute = key.substr(mark + kAttributesMark.size());
  if (attribute == "VARIABLE_VALUE") return path.empty() ? "value" : UnescapeName(path);
  return (path.empty() ? "" : UnescapeName(path) + "/") + UnescapeName(attribute);
}

CheckpointTree::CheckpointTree(const Weights& weights)
    : weights_(&weights),
      are_names_escaped_(HasObjectKeys(weights)),
      items_(InShownOrder(ItemLister(weights, are_names_escaped_).List())),
      item_of_node_(weights.nodes.size(), kNoItem) {
  for (uint32_t i = 0; i < items_.size(); ++i) {
    if (items_[i].node != kNoNode && items_[i].kind != ItemKind::kLink)
      item_of_node_[items_[i].node] = i;
  }
  LabelTensors();
  AddUp();
  MarkSharedAndEmpty(item_of_node_, items_);
}

void CheckpointTree::LabelTensors() {
  for (uint32_t i = 0; i < items_.size(); ++i) {
    const WeightEntry* entry = items_[i].entry;
    if (entry == nullptr) continue;
    const std::string plain_key = ToUtf8(PlainKey(entry->key));
    const bool is_spelled = i > 0 && items_[i].depth <= kDeepestSpelled;
    const std::string path = is_spelled ? ToUtf8(ReadablePath(i)) : plain_key;
    const bool is_slot = items_[i].kind == ItemKind::kSlot;
    const bool is_moved = path != plain_key && entry->key.find(kSlotMark) == Bytes::npos;
    labels_[entry] = {path, i, is_slot ? TensorRole::kOptimizerState : RoleOf(*entry, path),
                      is_moved};
  }
  // Of two tensors with one path, that which is in the place of its key keeps it.
  std::map<Bytes, uint32_t> uses;  // Of the labels that are settled.
  for (const bool is_moved : {false, true}) {
    for (const WeightEntry& entry : weights_->entries) {
      TensorLabel& label = labels_[&entry];
      if (label.is_moved != is_moved) continue;
      const std::string wanted = label.path;
      while (!uses.try_emplace(label.path, 1).second) {
        label.path = wanted + "~" + std::to_string(++uses[wanted]);
      }
    }
  }
}

void CheckpointTree::AddUp() {
  for (size_t i = items_.size(); i-- > 0;) {
    TreeItem& item = items_[i];
    if (const WeightEntry* entry = item.entry) {
      const TensorRole role = LabelOf(*entry).role;
      const bool has_numbers = InfoOf(entry->dtype).bytes > 0 || entry->has_unknown_dtype();
      const bool is_stored = entry->tied_to.empty();
      const bool counts = has_numbers && is_stored && role == TensorRole::kParameter;
      const uint64_t bytes = is_stored ? entry->bytes : 0;
      Add({1, entry->problem ? 1U : 0U, counts ? entry->elements : 0, bytes,
           role == TensorRole::kOptimizerState ? bytes : 0},
          item.totals);
    }
    if (item.kind == ItemKind::kSlot) {
      item.totals.parameters = 0;
      item.totals.slot_bytes = item.totals.bytes;
    }
    if (i > 0) Add(item.totals, items_[item.parent].totals);
  }
}

std::string CheckpointTree::Spelled(const TreeItem& item) const {
  return are_names_escaped_ ? EscapeName(item.name) : item.name;
}

std::string CheckpointTree::ReadablePath(uint32_t item) const {
  std::string path = items_[item].name;
  for (uint32_t parts = 1; items_[item].depth > 1; ++parts) {
    if (parts == kDeepestSpelled) return "…/" + path;
    item = items_[item].parent;
    path.insert(0, items_[item].name + weights_->separator);
  }
  return path;
}

std::string CheckpointTree::KeyPath(uint32_t item) const {
  const TreeItem& own = items_[item];
  if (own.node != kNoNode && own.kind != ItemKind::kLink) {
    return PathOf(weights_->nodes, weights_->routes, own.node);
  }
  if (own.entry != nullptr) {
    const Bytes key = own.entry->name();
    return std::string(
        key.substr(0, key.size() - (key.ends_with(kVariableSuffix) ? kVariableSuffix.size() : 0)));
  }
  std::vector<uint32_t> chain;
  for (; item != 0; item = items_[item].parent) chain.push_back(item);
  std::string path;
  for (size_t i = chain.size(); i-- > 0;)
    path.append(Spelled(items_[chain[i]])).append(i > 0 ? 1 : 0, weights_->separator);
  return path;
}

std::string CheckpointTree::IdOf(uint32_t item) const {
  const TreeItem& own = items_[item];
  if (own.entry != nullptr) {
    const TensorLabel& label = LabelOf(*own.entry);
    const bool goes_by_path = label.is_moved && weights_->Find(label.path) == nullptr;
    return goes_by_path ? label.path : ToUtf8(own.entry->key);
  }
  const bool has_path = item == 0 || (own.depth <= kDeepestSpelled && own.kind != ItemKind::kSlot &&
                                      !own.name.empty());
  return has_path ? ToUtf8(KeyPath(item)) : "#" + std::to_string(item);
}

std::optional<uint32_t> CheckpointTree::FindTensor(const std::string& id) const {
  if (const WeightEntry* entry = weights_->Find(id)) return LabelOf(*entry).item;
  const bool may_be_respelled = id.find("\\x") != std::string::npos;
  const std::string path = PlainKey(id);
  std::optional<uint32_t> by_path;
  for (const auto& [entry, label] : labels_) {
    if (may_be_respelled && ToUtf8(entry->key) == id) return label.item;
    if (label.path == path) by_path = label.item;
  }
  return by_path;
}

std::optional<uint32_t> CheckpointTree::Find(const std::string& id) const {
  if (id.empty()) return 0;
  if (const std::optional<uint32_t> tensor = FindTensor(id)) return tensor;
  Bytes rest = id;
  for (uint32_t child = 1, end = items_[0].end; child < end;) {
    const std::string part = ToUtf8(Spelled(items_[child]));
    if (rest == part) return child;
    if (rest.starts_with(part + weights_->separator)) {
      rest.remove_prefix(part.size() + 1);
      end = items_[child++].end;
    } else {
      child = items_[child].end;
    }
  }
  const uint64_t number = id.starts_with('#') ? std::strtoull(id.c_str() + 1, nullptr, 10) : 0;
  if (number > 0 && number < items_.size()) return number;
  return std::nullopt;
}

Bytes CheckpointTree::FullName(uint32_t item) const {
  const WeightEntry* entry = items_[item].entry;
  if (entry == nullptr || entry->owner.node == kNoNode) return {};
  return weights_->nodes[entry->owner.node].attributes[entry->owner.attribute].full_name;
}

Bytes CheckpointTree::ScopeName(uint32_t item) const {
  const TreeItem& object = items_[item];
  if (object.name.empty() || object.name.find_first_not_of("0123456789") != Bytes::npos) return {};
  Bytes scope;
  for (uint32_t child = item + 1; child < object.end; child = items_[child].end) {
    if (items_[child].entry == nullptr || items_[child].kind == ItemKind::kSlot) continue;
    const Bytes name = FullName(child);
    const size_t slash = name.rfind('/');
    if (slash == Bytes::npos || (!scope.empty() && scope != name.substr(0, slash))) return {};
    scope = name.substr(0, slash);
  }
  return scope;
}

}  // namespace loupe
