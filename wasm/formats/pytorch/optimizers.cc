#include "formats/pytorch/optimizers.h"

#include <algorithm>
#include <map>
#include <optional>
#include <set>

#include "formats/pytorch/rebuilding.h"
#include "formats/weight_files/limits.h"

namespace loupe::pytorch {
namespace {

// Each optimizer is tried against each model.
constexpr size_t kMostTiedOptimizers = 16;

// The state of one parameter. Tensors are known by their positions.
struct ParameterState {
  const Pickled* key = nullptr;
  std::vector<size_t> slots;
  Shape shape;  // Of its slot of the highest rank.
  std::optional<Bytes> name;
};

struct SavedModel {
  std::map<Bytes, size_t> by_name;
  std::map<Shape, std::vector<size_t>> by_shape;  // Of what could be trained, tied weights once.
  size_t trainable = 0;
};

bool CouldBeTrained(const StoredTensor& tensor) {
  const DTypeKind kind = InfoOf(tensor.dtype).kind;
  return (kind == DTypeKind::kFloat || kind == DTypeKind::kComplex) &&
         !tensor.key.ends_with("running_mean") && !tensor.key.ends_with("running_var");
}

// Since PyTorch 2.6, an optimizer that was given named_parameters() saves the names.
std::map<int64_t, Bytes> NamesOfNumbers(const Pickled& groups) {
  std::map<int64_t, Bytes> names;
  size_t left = kMaxTensorsInFile;
  for (size_t g = 0; g < std::min(groups.size(), kMaxTensorsInFile); ++g) {
    const Pickled& numbers = groups[g]["params"];
    const Pickled& group_names = groups[g]["param_names"];
    if (numbers.size() != group_names.size() || numbers.size() > left) return {};
    left -= numbers.size();
    for (size_t i = 0; i < numbers.size(); ++i) {
      if (numbers[i].kind != ValueKind::kInteger || !group_names[i].is_text()) return {};
      names[numbers[i].integer] = group_names[i].text;
    }
  }
  return names;
}

class OptimizerTies {
 public:
  OptimizerTies(const std::vector<MetTensor>& met, std::vector<StoredTensor>& tensors)
      : met_(met), tensors_(tensors) {
    std::map<const Pickled*, std::set<Bytes>> views;
    for (size_t i = 0; i < met.size(); ++i) {
      const StoredTensor& tensor = tensors[i];
      if (tensor.role == TensorRole::kOptimizerState) slots_in_[met[i].parent].push_back(i);
      if (tensor.role != TensorRole::kParameter) continue;
      parameters_.try_emplace(met[i].call, i);
      SavedModel& model = models_[met[i].model];
      model.by_name.try_emplace(met[i].name_in_model, i);
      if (CouldBeTrained(tensor) &&
          views[met[i].model].insert(tensor.tied_to.empty() ? tensor.key : tensor.tied_to).second) {
        model.by_shape[tensor.shape].push_back(i);
        ++model.trainable;
      }
    }
  }

  void Tie(const Pickled& optimizer) {
    const std::vector<ParameterState> states = StatesOf(optimizer);
    if (states.empty()) return;
    if (IsTensor(*states[0].key)) {
      for (const ParameterState& state : states) {
        const auto parameter = parameters_.find(state.key);
        if (parameter != parameters_.end()) Tie(state, parameter->second);
      }
    } else if (states[0].name) {
      TieByNames(states);
    } else {
      TieByShapes(states);
    }
  }

 private:
  std::vector<ParameterState> StatesOf(const Pickled& optimizer) {
    const std::map<int64_t, Bytes> names = NamesOfNumbers(optimizer["param_groups"]);
    std::vector<ParameterState> states;
    for (const auto& [key, value] : optimizer["state"].parts->pairs) {
      auto slots = slots_in_.extract(value);
      if (slots.empty()) continue;
      ParameterState& state = states.emplace_back(ParameterState{key, std::move(slots.mapped())});
      for (const size_t slot : state.slots) {
        if (tensors_[slot].shape.size() > state.shape.size()) state.shape = tensors_[slot].shape;
      }
      if (key->is_text()) state.name = key->text;
      if (key->kind == ValueKind::kInteger && names.contains(key->integer)) {
        state.name = names.at(key->integer);
      }
    }
    return states;
  }

  void Tie(const ParameterState& state, size_t parameter) {
    for (const size_t slot : state.slots) {
      tensors_[slot].parameter_key = tensors_[parameter].key;
      tensors_[slot].slot_name = met_[slot].name_in_parent;
    }
  }

  // Null unless exactly one fits. A second may be the moving average of the first.
  template <typename Predicate>
  const SavedModel* OnlyModelThat(Predicate fits) const {
    const SavedModel* only = nullptr;
    for (const auto& [holder, model] : models_) {
      if (!fits(model)) continue;
      if (only != nullptr) return nullptr;
      only = &model;
    }
    return only;
  }

  void TieByNames(const std::vector<ParameterState>& states) {
    const SavedModel* only = OnlyModelThat([&](const SavedModel& model) {
      return std::ranges::all_of(states, [&](const ParameterState& state) {
        const auto found = state.name ? model.by_name.find(*state.name) : model.by_name.end();
        if (found == model.by_name.end()) return false;
        // Adafactor keeps only a row and a column.
        const Shape& shape = tensors_[found->second].shape;
        return state.shape == shape || state.shape.size() < shape.size() ||
               std::ranges::count(state.shape, 1) > 0;
      });
    });
    if (only == nullptr) return;
    for (const ParameterState& state : states) Tie(state, only->by_name.at(*state.name));
  }

  // The optimizer must train all of one model and nothing else. One shape alone may fit by chance.
  void TieByShapes(const std::vector<ParameterState>& states) {
    std::map<Shape, size_t> counts;
    for (const ParameterState& state : states) ++counts[state.shape];
    if (counts.size() < 2) return;
    const SavedModel* only = OnlyModelThat([&](const SavedModel& model) {
      return model.trainable == states.size() &&
             std::ranges::all_of(model.by_shape, [&counts](const auto& alike) {
               return counts.contains(alike.first) && counts.at(alike.first) == alike.second.size();
             });
    });
    for (const ParameterState& state : states) {
      if (only != nullptr && counts[state.shape] == 1)
        Tie(state, only->by_shape.at(state.shape)[0]);
    }
  }

  const std::vector<MetTensor>& met_;
  std::vector<StoredTensor>& tensors_;
  std::map<const Pickled*, std::vector<size_t>> slots_in_;
  std::map<const Pickled*, size_t> parameters_;  // By call.
  std::map<const Pickled*, SavedModel> models_;
};

}  // namespace

bool IsOptimizer(const Pickled& value) {
  return value["state"].parts != nullptr && value["param_groups"].is_sequence();
}

void TieOptimizers(const std::vector<const Pickled*>& optimizers, const std::vector<MetTensor>& met,
                   std::vector<StoredTensor>& tensors) {
  if (optimizers.empty()) return;
  OptimizerTies ties(met, tensors);
  for (size_t i = 0; i < std::min(optimizers.size(), kMostTiedOptimizers); ++i) {
    ties.Tie(*optimizers[i]);
  }
}

}  // namespace loupe::pytorch
