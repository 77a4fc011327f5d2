#include "features/memory/estimate.h"

#include <algorithm>

#include "features/memory/simulation.h"
#include "features/memory/usage.h"
#include "model/graph/shape_attributes.h"

namespace loupe {
namespace {

constexpr size_t kListed = 5;

void Note(std::vector<std::string>& list, const std::string& item) {
  if (list.size() < kListed && std::ranges::count(list, item) == 0) list.push_back(item);
}

bool HasUnknownSize(const TensorType& type) {
  if (type.dtype == DType::kResource) return false;
  if (!type.shape || std::ranges::count(*type.shape, -1) > 0) return true;
  // Of strings, lists and the like, only a single one is surely small.
  return type.dtype != DType::kInvalid && InfoOf(type.dtype).bytes == 0 && !type.shape->empty();
}

void NoteSizes(const TimedStep& step, EstimateNotes& notes) {
  std::vector<bool> inherits(step.ops.size());
  for (const auto [tensor, op] : step.uses) {
    if (HasUnknownSize(step.tensors[tensor].type)) inherits[op] = true;
  }
  notes.tensors = static_cast<uint32_t>(step.tensors.size());
  for (const StepTensor& tensor : step.tensors) {
    if (HasUnknownSize(tensor.type)) {
      ++notes.unknown_sizes;
      if (!inherits[tensor.producer]) Note(notes.unknown_from, step.ops[tensor.producer].type);
    } else if (tensor.type.dtype == DType::kInvalid) {
      ++notes.assumed_dtypes;
    }
  }
}

void NoteNodes(const StepPlan& plan, const Inference& inference, EstimateNotes& notes) {
  for (const uint32_t id : plan.targets) {
    // An optimiser leaves unused reads of what it has updated, which would say nothing.
    const bool is_read = plan.graph.nodes[id].op() == "ReadVariableOp";
    if (!is_read || (notes.targets.empty() && id == plan.targets.back())) {
      Note(notes.targets, plan.name[id]);
    }
  }
  for (const uint32_t id : inference.batched_inputs) {
    if (plan.runs[id]) Note(notes.batched_inputs, plan.name[id]);
  }
  for (uint32_t id = 0; id < plan.runs.size(); ++id) {
    if (!plan.runs[id]) continue;
    const std::string_view op = plan.graph.nodes[id].op();
    if (IsListed(op, "While StatelessWhile LoopCond")) ++notes.loops;
    if (inference.outputs[id].empty()) continue;
    const TensorFacts& output = inference.outputs[id].front();
    const TensorType* variable = IsListed(op, "Variable VariableV2") ? &output : nullptr;
    if (IsListed(op, "VarHandleOp _Arg Placeholder")) variable = output.content.get();
    if (variable != nullptr) {
      notes.variable_bytes = SaturatingAdd(notes.variable_bytes, variable->bytes());
    }
  }
}

int64_t PeakAt(const StepPlan& plan, int64_t batch) {
  const std::vector<Usage> usage = UsageOf(Simulate(plan, Infer(plan.graph, batch)));
  return usage.empty() ? 0 : usage[WorstDevice(usage)].peak_bytes;
}

}  // namespace

Estimate EstimateStep(const StepPlan& plan, int64_t batch) {
  const Inference inference = Infer(plan.graph, batch);
  Estimate estimate{Simulate(plan, inference)};
  NoteSizes(estimate.step, estimate.notes);
  NoteNodes(plan, inference, estimate.notes);
  return estimate;
}

BatchFit LargestBatch(const StepPlan& plan, int64_t budget_bytes) {
  struct Trial {
    int64_t batch;
    int64_t peak_bytes;
  };
  Trial low{1, PeakAt(plan, 1)};
  if (low.peak_bytes > budget_bytes) return {std::nullopt, low.peak_bytes};
  Trial high{kMaxBatch, PeakAt(plan, kMaxBatch)};
  if (high.peak_bytes <= budget_bytes) return {high.batch, high.peak_bytes, true};

  // The peak is nearly linear in the batch, so interpolation needs few trials. Every third trial
  // doubles or bisects, which bounds their number where it is not.
  for (int round = 0; high.batch - low.batch > 1; ++round) {
    const double share = static_cast<double>(budget_bytes - low.peak_bytes) /
                         static_cast<double>(high.peak_bytes - low.peak_bytes);
    const int64_t width = high.batch - low.batch;
    auto ahead = static_cast<int64_t>(share * static_cast<double>(width));
    if (round % 3 == 2) ahead = std::min(width / 2, low.batch);
    const int64_t batch = low.batch + std::clamp<int64_t>(ahead, 1, width - 1);
    const Trial trial{batch, PeakAt(plan, batch)};
    (trial.peak_bytes <= budget_bytes ? low : high) = trial;
  }
  return {low.batch, low.peak_bytes};
}

}  // namespace loupe
