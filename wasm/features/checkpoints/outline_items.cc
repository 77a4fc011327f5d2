#include "features/checkpoints/outline_items.h"

#include <algorithm>
#include <map>
#include <utility>

#include "base/text.h"
#include "features/checkpoints/keras_layout.h"

namespace loupe {
namespace {

constexpr size_t kMostNameParts = 64;

class ItemLister {
 public:
  ItemLister(const Weights& weights, bool are_names_escaped)
      : weights_(weights),
        is_escaped_(are_names_escaped),
        item_of_node_(weights.nodes.size(), kNoItem) {}

  std::vector<OutlineItem> List() {
    items_.emplace_back();
    if (!weights_.nodes.empty()) AddObjects();
    std::vector<std::pair<std::string, const WeightEntry*>> by_name;
    for (const WeightEntry& entry : weights_.entries) {
      const uint32_t node = entry.owner.node;
      if (node != kNoNode && item_of_node_[node] != kNoItem) {
        AddOwned(item_of_node_[node], entry);
      } else if (entry.key != kObjectGraphKey) {
        by_name.emplace_back(NaturalKey(entry.key, weights_.separator), &entry);
      }
    }
    std::sort(by_name.begin(), by_name.end());
    if (!by_name.empty()) IndexNames();
    for (const auto& [order, entry] : by_name) AddByName(*entry);
    if (const WeightEntry* graph = weights_.Find(kObjectGraphKey)) {
      Add({graph->key, ItemKind::kTensor, 0, kNoNode, graph});
    }
    return std::move(items_);
  }

 private:
  uint32_t Add(OutlineItem item) {
    items_.push_back(std::move(item));
    return static_cast<uint32_t>(items_.size() - 1);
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
    Bytes path = entry.key;
    const size_t attribute = is_escaped_ ? path.rfind(kAttributesMark) : Bytes::npos;
    path = path.substr(0, attribute);
    const size_t slot = is_escaped_ ? path.find(kSlotMark) : Bytes::npos;
    uint32_t item = Descend(path.substr(0, slot));
    if (slot != Bytes::npos) {
      item = Add({UnescapeName(path.substr(path.rfind('/') + 1)), ItemKind::kSlot, item});
    }
    if (attribute != Bytes::npos || items_[item].entry != nullptr) return AddOwned(item, entry);
    Attach(item, entry);
    // TF1 names a slot after its variable, as in "dense/kernel/Adam".
    const WeightEntry* above = items_[items_[item].parent].entry;
    if (!is_escaped_ && above != nullptr && above->shape == entry.shape)
      items_[item].kind = ItemKind::kSlot;
  }

  const Weights& weights_;
  bool is_escaped_;
  std::vector<OutlineItem> items_;
  std::vector<uint32_t> item_of_node_;
  std::map<std::pair<uint32_t, std::string>, uint32_t> named_;
};

}  // namespace

std::vector<OutlineItem> ListItems(const Weights& weights, bool are_names_escaped) {
  return ItemLister(weights, are_names_escaped).List();
}

bool HasObjectKeys(const Weights& weights) {
  return std::any_of(weights.entries.begin(), weights.entries.end(), [](const WeightEntry& entry) {
    return entry.key == kObjectGraphKey || entry.key.ends_with(kVariableSuffix);
  });
}

}  // namespace loupe
