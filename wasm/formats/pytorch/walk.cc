#include "formats/pytorch/walk.h"

#include <algorithm>
#include <map>
#include <tuple>
#include <unordered_set>

#include "base/text.h"
#include "formats/pytorch/optimizers.h"
#include "formats/pytorch/spelling.h"
#include "formats/weight_files/limits.h"

namespace loupe::pytorch {
namespace {

// So that a vocabulary leaves room for the learning rate.
constexpr size_t kMostPlainValuesOfOne = 200;

// Each may be long, and may give way to a shallower one.
constexpr size_t kMostSpelledPlainKeys = 20 * kMaxPlainValues;

bool IsModuleStep(const Pickled& key) {
  return key.is_text() &&
         (key.text == "_modules" || key.text == "_parameters" || key.text == "_buffers");
}

bool IsNeverEntered(const Pickled& value) {
  const Bytes callee = value.callee();
  return value.parts == nullptr || value.kind == ValueKind::kSet ||
         value.kind == ValueKind::kPersistent || callee == "builtins.set" ||
         callee == "builtins.frozenset" || callee == "builtins.getattr" ||
         callee == "_codecs.encode" || callee == "numpy.dtype";
}

// A dict or a module, and the number of steps that lead to it.
struct Holding {
  const Pickled* holder = nullptr;
  size_t steps = 0;
};

// What the steps so far say of everything below.
struct Surroundings {
  size_t depth = 0;
  TensorRole role = TensorRole::kParameter;
  bool is_private = false;  // Its plain values are the inner workings of some object.
  Holding module;           // The outermost whole module.
};

class Walker {
 public:
  Walker(const File& file, Rebuilder& rebuilder, TensorListing& listing)
      : file_(file), rebuilder_(rebuilder), listing_(listing) {}

  void Walk(const Pickled& root) {
    Visit(root, {}, nullptr);
    for (auto& [depth, plain] : plain_) listing_.plain_values.push_back(std::move(plain));
    TieOptimizers(optimizers_, met_, listing_.tensors);
  }

 private:
  // The key of a dict's item, or else a position.
  struct Step {
    const Pickled* key = nullptr;
    size_t position = 0;
  };

  void Lose(const std::string& limit) {
    if (has_lost_) return;
    has_lost_ = true;
    listing_.Lack("it passes a limit",
                  {"too_large", file_.path(), 0,
                   "its pickle has " + limit + ", which is the limit. Tensors may be left out."});
  }

  // Of the steps from `first`. None if it is too long.
  std::optional<std::string> Key(size_t first = 0) const {
    std::string key;
    for (size_t i = first; i < steps_.size(); ++i) {
      const auto [name, position] = steps_[i];
      if (i > first) key += '.';
      if (name != nullptr && name->is_text()) {
        key += name->text.substr(0, kMaxKeyBytes + 1);
      } else {
        key +=
            name != nullptr && IsSpelledInteger(*name) ? Spelled(*name) : std::to_string(position);
      }
      if (key.size() > kMaxKeyBytes) return std::nullopt;
    }
    return key;
  }

  std::string FreeKey(const std::string& wanted) {
    std::string key = wanted;
    for (size_t& suffix = suffixes_[wanted]; !keys_.insert(key).second;) {
      suffix = std::max<size_t>(suffix + 1, 2);
      key = wanted + "#" + std::to_string(suffix);
    }
    return key;
  }

  // The same elements of the same storage, as tied weights are.
  void NoteTie(StoredTensor& tensor) {
    if (tensor.problem || tensor.bytes == 0) return;
    const auto [first, is_new] = views_.try_emplace(
        {tensor.source, tensor.offset, tensor.dtype, tensor.shape, tensor.strides,
         tensor.is_negated, tensor.is_conjugated, tensor.is_big_endian},
        listing_.tensors.size());
    if (!is_new) tensor.tied_to = listing_.tensors[first->second].key;
  }

  void AddTensor(const Pickled& call, const Surroundings& around, const Pickled* parent) {
    if (listing_.tensors.size() == kMaxTensorsInFile || key_bytes_ > kMaxAllKeysBytes) {
      return Lose("over " + WithCommas(kMaxTensorsInFile) + " tensors or 32 MiB of keys");
    }
    const std::optional<std::string> key = Key();
    key_bytes_ += key ? key->size() : kMaxKeyBytes;
    if (!key) return Lose("a key of over " + Counted(kMaxKeyBytes, "byte"));
    StoredTensor tensor = rebuilder_.Rebuild(call, FreeKey(*key));
    key_bytes_ += tensor.shape.size() * sizeof(int64_t);
    tensor.role = around.role;
    NoteTie(tensor);
    const Holding holder = around.module.holder != nullptr || steps_.empty()
                               ? around.module
                               : Holding{parent, steps_.size() - 1};
    met_.push_back({&call, parent, holder.holder, Key(holder.steps).value_or(""),
                    Key(std::max<size_t>(steps_.size(), 1) - 1).value_or("")});
    listing_.tensors.push_back(std::move(tensor));
  }

  void AddPlain(const Pickled& value, bool has_room) {
    const size_t depth = steps_.size();
    const bool is_full = plain_.size() == kMaxPlainValues;
    listing_.omitted_plain_values += is_full || !has_room;
    if (!has_room || (is_full && plain_.rbegin()->first <= depth)) return;
    const std::optional<std::string> key =
        ++spelled_keys_ < kMostSpelledPlainKeys ? Key() : std::nullopt;
    if (!key) return void(listing_.omitted_plain_values += !is_full);
    if (is_full) plain_.erase(std::prev(plain_.end()));
    PlainValue plain{ToUtf8(*key), Spelled(value)};
    if (value.kind == ValueKind::kInteger) plain.number = static_cast<double>(value.integer);
    if (value.kind == ValueKind::kFloat) plain.number = value.real;
    plain_.emplace(depth, std::move(plain));
  }

  void VisitItems(const Pickled& owner, const Surroundings& around) {
    const std::vector<const Pickled*>& items = owner.parts->items;
    for (size_t i = 0; i < items.size(); ++i) {
      steps_.push_back({nullptr, i});
      Visit(*items[i], around, &owner);
      steps_.pop_back();
    }
  }

  void VisitPair(const Pickled& owner, const Pickled& key, const Pickled& value, size_t position,
                 Surroundings around) {
    if (IsModuleStep(key)) {
      if (around.module.holder == nullptr) around.module = {&owner, steps_.size()};
      return Visit(value, around, &owner);
    }
    const Bytes name = key.is_text() ? key.text : "";
    around.is_private |= name.starts_with('_') || (name == "params" && value.is_sequence());
    // Lightning keeps infinities there on purpose, as "no best score yet".
    if (steps_.empty() && name == "callbacks") around.role = TensorRole::kBookkeeping;
    steps_.push_back({&key, position});
    const bool is_plain_list =
        value.size() > 0 && IsPlain(value[0]) && IsPlain(value[value.size() - 1]);
    if ((IsPlain(value) || is_plain_list) && !around.is_private) {
      AddPlain(value, position < kMostPlainValuesOfOne);
    }
    Visit(value, around, &owner);
    steps_.pop_back();
  }

  // Python 2 gave an OrderedDict its items as a list of [key, value].
  void VisitOldItems(const Pickled& owner, const Surroundings& around) {
    const Pickled& items = owner.arguments()[0];
    if (items.size() == 0 || !entered_.insert(&items).second) return;
    for (size_t i = 0; i < items.size(); ++i) VisitPair(owner, items[i][0], items[i][1], i, around);
  }

  void Visit(const Pickled& value, Surroundings around, const Pickled* parent) {
    if (IsTensor(value)) return AddTensor(value, around, parent);
    if (IsNeverEntered(value) || entered_.contains(&value)) return;
    if (++around.depth > kMaxPickleDepth) {
      return Lose("objects that are nested over " + WithCommas(kMaxPickleDepth) + " deep");
    }
    entered_.insert(&value);
    if (IsOptimizer(value)) {
      optimizers_.push_back(&value);
      around.role = TensorRole::kOptimizerState;
    }
    if (value.callee() == "collections.OrderedDict") {
      VisitOldItems(value, around);
    } else {
      Visit(value.arguments(), around, &value);
    }
    VisitItems(value, around);
    for (size_t i = 0; i < value.parts->pairs.size(); ++i) {
      VisitPair(value, *value.parts->pairs[i].first, *value.parts->pairs[i].second, i, around);
    }
    Visit(value.state(), around, &value);
  }

  using View =
      std::tuple<const File*, uint64_t, DType, Shape, std::vector<uint64_t>, bool, bool, bool>;

  const File& file_;
  Rebuilder& rebuilder_;
  TensorListing& listing_;
  std::vector<Step> steps_;
  std::unordered_set<const Pickled*> entered_;
  std::set<std::string> keys_;
  std::map<std::string, size_t> suffixes_;
  std::map<View, size_t> views_;
  std::multimap<size_t, PlainValue> plain_;  // By the number of steps.
  std::vector<const Pickled*> optimizers_;
  std::vector<MetTensor> met_;
  size_t key_bytes_ = 0;
  size_t spelled_keys_ = 0;
  bool has_lost_ = false;
};

}  // namespace

void ListPickle(const Pickle& pickle, const File& file, Rebuilder& rebuilder,
                TensorListing& listing) {
  listing.may_be_data = true;
  for (const std::string& name : pickle.globals()) {
    listing.globals.push_back({ToUtf8(name), IsUnderstood(name)});
  }
  Walker(file, rebuilder, listing).Walk(pickle.root());
}

}  // namespace loupe::pytorch
