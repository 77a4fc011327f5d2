#include "checkpoint/outline_items.h"

#include <algorithm>
#include <map>
#include <utility>

#include "checkpoint/keras_layout.h"

namespace loupe {
namespace {

constexpr Bytes kSlotMark = "/.OPTIMIZER_SLOT/";
constexpr size_t kMostNameParts = 64;

// Puts "layer_2" before "layer_10", and "a/z" before "a_b": a string that sorts in that way.
std::string NaturalKey(Bytes key) {
  std::string natural;
  for (size_t at = 0; at < key.size();) {
    const size_t digits = std::min(key.find_first_not_of("0123456789", at), key.size()) - at;
    if (digits > 0) natural.append({'0', static_cast<char>(std::min<size_t>(digits, 255))});
    natural += key[at] == '/' ? "\1" : key.substr(at, std::max<size_t>(digits, 1));
    at += std::max<size_t>(digits, 1);
  }
  return natural;
}

class ItemLister {
 public:
  ItemLister(const Checkpoint& checkpoint, bool are_names_escaped)
      : checkpoint_(checkpoint),
        is_escaped_(are_names_escaped),
        item_of_node_(checkpoint.nodes.size(), kNoItem) {}

  std::vector<OutlineItem> List() {
    items_.emplace_back();
    if (!checkpoint_.nodes.empty()) AddObjects();
    std::vector<std::pair<std::string, const BundleEntry*>> by_name;
    const std::vector<BundleEntry>& entries = checkpoint_.bundle.entries;
    for (size_t i = 0; i < entries.size(); ++i) {
      const uint32_t node = checkpoint_.owners.empty() ? kNoNode : checkpoint_.owners[i].node;
      if (node != kNoNode && item_of_node_[node] != kNoItem) {
        AddOwned(item_of_node_[node], entries[i]);
      } else if (entries[i].key != kObjectGraphKey) {
        by_name.emplace_back(NaturalKey(entries[i].key), &entries[i]);
      }
    }
    std::sort(by_name.begin(), by_name.end());
    if (!by_name.empty()) IndexNames();
    for (const auto& [order, entry] : by_name) AddByName(*entry);
    if (const BundleEntry* graph = checkpoint_.bundle.Find(kObjectGraphKey)) {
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
    const ObjectNodes& nodes = checkpoint_.nodes;
    const KerasLayout keras = FindKerasLayout(checkpoint_);
    items_[0].node = item_of_node_[0] = 0;
    for (const uint32_t node : checkpoint_.routes.order) {
      if (const ObjectRoute route = checkpoint_.routes.of[node]; route.is_slot) {
        const ObjectNode::Slot& slot = nodes[route.parent].slots[route.position];
        item_of_node_[node] = Add({slot.name, ItemKind::kSlot, item_of_node_[slot.variable], node});
        continue;
      }
      for (uint32_t i = 0; i < nodes[node].children.size(); ++i) {
        const ObjectNode::Child& child = nodes[node].children[i];
        const auto moved = keras.weights.find(child.node);
        const ObjectRoute route =
            moved != keras.weights.end() ? moved->second : checkpoint_.routes.of[child.node];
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
  void AddOwned(uint32_t owner, const BundleEntry& entry) {
    if (entry.key.ends_with(kVariableSuffix) && owner != 0 && items_[owner].entry == nullptr) {
      return Attach(owner, entry);
    }
    const size_t mark = entry.key.rfind(kAttributesMark);
    const std::string name =
        mark == Bytes::npos ? entry.key : entry.key.substr(mark + kAttributesMark.size());
    Add({name, ItemKind::kTensor, owner, kNoNode, &entry});
  }

  void Attach(uint32_t item, const BundleEntry& entry) {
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

  // A slash that would leave a name empty is part of the name.
  uint32_t Descend(Bytes path) {
    uint32_t item = 0;
    for (size_t parts = 1; !path.empty(); ++parts) {
      size_t slash = parts < kMostNameParts ? path.find('/', 1) : Bytes::npos;
      if (slash == path.size() - 1) slash = Bytes::npos;
      item = Child(item, path.substr(0, slash));
      path = slash == Bytes::npos ? Bytes() : path.substr(slash + 1);
    }
    return item;
  }

  void AddByName(const BundleEntry& entry) {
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
    const BundleEntry* above = items_[items_[item].parent].entry;
    if (!is_escaped_ && above != nullptr && above->shape == entry.shape)
      items_[item].kind = ItemKind::kSlot;
  }

  const Checkpoint& checkpoint_;
  bool is_escaped_;
  std::vector<OutlineItem> items_;
  std::vector<uint32_t> item_of_node_;
  std::map<std::pair<uint32_t, std::string>, uint32_t> named_;
};

}  // namespace

std::vector<OutlineItem> ListItems(const Checkpoint& checkpoint, bool are_names_escaped) {
  return ItemLister(checkpoint, are_names_escaped).List();
}

bool HasObjectKeys(const Bundle& bundle) {
  return std::any_of(bundle.entries.begin(), bundle.entries.end(), [](const BundleEntry& entry) {
    return entry.key == kObjectGraphKey || entry.key.ends_with(kVariableSuffix);
  });
}

}  // namespace loupe
