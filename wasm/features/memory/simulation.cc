#include "features/memory/simulation.h"

#include <algorithm>
#include <functional>
#include <map>
#include <queue>
#include <tuple>
#include <utility>

#include "features/memory/op_cost.h"
#include "model/graph/node_attributes.h"

namespace loupe {
namespace {

using Role = FlatNode::Role;
constexpr uint32_t kNoTensor = UINT32_MAX;

std::string ShortName(const std::string& device) {
  return device.substr(device.rfind("device:") + 7);
}

class Simulation {
 public:
  Simulation(const StepPlan& plan, const Inference& inference)
      : plan_(plan), nodes_(plan.graph.nodes), inference_(inference), states_(nodes_.size()) {
    for (const std::string& name : plan.devices) step_.devices.push_back({name});
    free_us_.resize(plan.devices.size());
  }

  TimedStep Run() {
    for (uint32_t id = 0; id < nodes_.size(); ++id) {
      if (plan_.runs[id]) Link(id);
    }
    for (uint32_t turn = 1; !ready_.empty(); ++turn) {
      const uint32_t id = std::get<3>(ready_.top());
      ready_.pop();
      const int64_t end_us = Execute(id);
      for (const uint32_t consumer : states_[id].consumers) {
        State& state = states_[consumer];
        state.ready_us = std::max(state.ready_us, end_us);
        if (--state.missing == 0)
          ready_.emplace(state.ready_us, turn, plan_.name[consumer], consumer);
      }
    }
    return std::move(step_);
  }

 private:
  struct State {
    std::vector<uint32_t> consumers;
    uint32_t missing = 0;
    int64_t ready_us = 0;
    bool is_returned = false;
    std::vector<uint32_t> outputs;  // Tensors, by slot.
  };
  // When it became ready, in which turn, its name and the node.
  using Entry = std::tuple<int64_t, uint32_t, std::string_view, uint32_t>;

  void Link(uint32_t id) {
    const FlatNode& node = nodes_[id];
    const auto wait_for = [&](uint32_t source) {
      if (!plan_.graph.Precedes(source, id)) return;
      states_[source].consumers.push_back(id);
      ++states_[id].missing;
    };
    for (const FlatPort input : node.inputs) {
      wait_for(input.node);
      const bool returns = node.role == Role::kCall || node.op() == "_Retval";
      if (returns && input.node != kNoFlatNode) states_[input.node].is_returned = true;
    }
    for (const uint32_t control : node.controls) wait_for(control);
    if (states_[id].missing == 0) ready_.emplace(0, 0, plan_.name[id], id);
  }

  uint32_t TensorAt(FlatPort port, uint32_t consumer) const {
    if (!plan_.graph.Precedes(port.node, consumer)) return kNoTensor;
    const auto& outputs = states_[port.node].outputs;
    return std::cmp_less(port.slot, outputs.size()) ? outputs[static_cast<size_t>(port.slot)]
                                                    : kNoTensor;
  }

  // Puts an op on its device as soon as both are ready.
  uint32_t Schedule(StepOp op, int64_t ready_us, int64_t cost_us) {
    op.start_us = std::max(ready_us, free_us_[op.device]);
    op.end_us = free_us_[op.device] = SaturatingAdd(op.start_us, cost_us);
    step_.ops.push_back(std::move(op));
    return static_cast<uint32_t>(step_.ops.size() - 1);
  }

  uint32_t AddTensor(StepTensor tensor, uint32_t producer) {
    const auto id = static_cast<uint32_t>(step_.tensors.size());
    step_.tensors.push_back(std::move(tensor));
    step_.Produce(id, producer);
    return id;
  }

  uint32_t Channel(uint32_t from, uint32_t to) {
    const auto [channel, is_new] =
        channels_.try_emplace({from, to}, static_cast<uint32_t>(step_.devices.size()));
    if (is_new) {
      step_.devices.push_back({plan_.devices[from] + " to " + plan_.devices[to], true});
      free_us_.push_back(0);
    }
    return channel->second;
  }

  // The tensor itself if it is on `device`, and else its copy there.
  uint32_t Bring(uint32_t tensor, uint32_t device) {
    const StepTensor& source = step_.tensors[tensor];
    if (source.device == device) return tensor;
    const auto [copy, is_new] = copies_.try_emplace({tensor, device});
    if (!is_new) return copy->second;
    StepOp transfer = step_.ops[source.producer];
    const int64_t ready_us = transfer.end_us;
    transfer.name += " (to " + ShortName(plan_.devices[device]) + ")";
    transfer.type = "transfer";
    transfer.device = Channel(source.device, device);
    const uint32_t op = Schedule(std::move(transfer), ready_us, TransferCostUs(source.bytes));
    step_.Consume(tensor, op);
    return copy->second = AddTensor({0, source.slot, device, source.bytes, source.type}, op);
  }

  // Returns when the node's outputs are there.
  int64_t Execute(uint32_t id) {
    const FlatNode& node = nodes_[id];
    State& state = states_[id];
    std::vector<uint32_t> inputs;
    inputs.reserve(node.inputs.size());
    for (const FlatPort input : node.inputs) inputs.push_back(TensorAt(input, id));
    // The edges of a function are gone once it is inlined.
    if (node.role != Role::kOp || (state.is_returned && node.op() == "Identity")) {
      state.outputs = std::move(inputs);
      return state.ready_us;
    }
    const uint32_t device = plan_.device[id];
    int64_t ready_us = state.ready_us;
    for (uint32_t& tensor : inputs) {
      if (tensor == kNoTensor) continue;
      // A result stays where it was made.
      if (node.op() != "_Retval") tensor = Bring(tensor, device);
      ready_us = std::max(ready_us, step_.ops[step_.tensors[tensor].producer].end_us);
    }
    StepOp description{plan_.name[id], node.def->op(), device, 0, 0, node.def->name()};
    if (node.function != nullptr) description.function = node.function->signature().name();
    const uint32_t op = Schedule(std::move(description), ready_us, CostOf(id, inputs));
    for (size_t i = 0; i < inputs.size(); ++i) {
      const bool is_swapped =
          IsSwappedToHost(*node.def, static_cast<int>(i), plan_.devices[device]);
      if (inputs[i] != kNoTensor && !is_swapped) step_.Consume(inputs[i], op);
    }
    // The one round of a loop stands for all, so the list that it adds to has its full length.
    const bool fills_list = IsListed(node.op(), "TensorListSetItem TensorListPushBack");
    for (const TensorFacts& output : inference_.outputs[id]) {
      const TensorType& type = fills_list && output.content ? *output.content : output;
      const auto slot = static_cast<int32_t>(state.outputs.size());
      // PyTorch's graphs have shapes but no dtypes.
      const int64_t bytes = type.dtype == DType::kInvalid ? type.elements() * 4 : type.bytes();
      state.outputs.push_back(AddTensor({0, slot, device, bytes, type}, op));
    }
    return step_.ops[op].end_us;
  }

  int64_t CostOf(uint32_t id, const std::vector<uint32_t>& tensors) const {
    std::vector<const TensorType*> inputs;
    std::vector<const TensorType*> outputs;
    for (const uint32_t tensor : tensors) {
      if (tensor != kNoTensor) inputs.push_back(&step_.tensors[tensor].type);
    }
    for (const TensorType& type : inference_.outputs[id]) outputs.push_back(&type);
    const bool is_on_cpu = plan_.devices[plan_.device[id]].find("device:CPU") != std::string::npos;
    return OpCostUs(nodes_[id].op(), inputs, outputs, is_on_cpu);
  }

  const StepPlan& plan_;
  const std::vector<FlatNode>& nodes_;
  const Inference& inference_;
  std::vector<State> states_;
  std::priority_queue<Entry, std::vector<Entry>, std::greater<>> ready_;
  std::vector<int64_t> free_us_;                                // By device.
  std::map<std::pair<uint32_t, uint32_t>, uint32_t> channels_;  // By their two ends.
  std::map<std::pair<uint32_t, uint32_t>, uint32_t> copies_;    // By tensor and device.
  TimedStep step_;
};

}  // namespace

TimedStep Simulate(const StepPlan& plan, const Inference& inference) {
  return Simulation(plan, inference).Run();
}

}  // namespace loupe
