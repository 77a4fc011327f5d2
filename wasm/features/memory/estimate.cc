#include "features/memory/estimate.h"

#include <algorithm>

#include "features/memory/simulation.h"
#include "features/memory/usage.h"
#include "model/graph/node_attributes.h"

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
  }
}

bool IsGradient(std::string_view op, std::string_view name) {
  return op.ends_with("Grad") || op.find("Backprop") != std::string_view::npos ||
         op == "BroadcastGradientArgs" || name.find("gradient_tape/") != std::string_view::npos ||
         name.find("gradients/") != std::string_view::npos;
}

// Batch normalisation and metrics write variables in a forward pass too, so that alone is no sign.
StepKind KindOf(const StepPlan& plan) {
  bool has_gradients = false;
  bool writes_variables = false;
  for (uint32_t id = 0; id < plan.runs.size(); ++id) {
    if (!plan.runs[id]) continue;
    const std::string_view op = plan.graph.nodes[id].op();
    if (WritesVariable(op) && op.find("Apply") != std::string_view::npos) {
      return StepKind::kTrainingStep;
    }
    has_gradients |= IsGradient(op, plan.name[id]);
    writes_variables |= WritesVariable(op);
  }
  if (!has_gradients) return StepKind::kForwardPass;
  return writes_variables ? StepKind::kTrainingStep : StepKind::kGradients;
}

BatchFit NeedsAt(const StepPlan& plan, const GraphVariables& variables, int64_t batch) {
  const TimedStep step = Simulate(plan, Infer(plan.graph, batch));
  if (step.devices.empty()) return {batch};
  const std::vector<Usage> usage = UsageOf(step);
  const Footprint fullest =
      std::ranges::max(FootprintsOf(step, variables), {}, &Footprint::total_bytes);
  return {batch, false, usage[WorstDevice(usage)].peak_bytes, fullest.variable_bytes,
          fullest.total_bytes};
}

}  // namespace

Estimate EstimateStep(const StepPlan& plan, int64_t batch) {
  const Inference inference = Infer(plan.graph, batch);
  Estimate estimate{Simulate(plan, inference), VariablesOf(plan, inference)};
  NoteSizes(estimate.step, estimate.notes);
  NoteNodes(plan, inference, estimate.notes);
  estimate.notes.variable_bytes = estimate.variables.bytes;
  estimate.notes.has_unsized_variables = estimate.variables.has_unsized;
  estimate.notes.kind = KindOf(plan);
  return estimate;
}

BatchFit LargestBatch(const StepPlan& plan, int64_t budget_bytes) {
  const GraphVariables variables = VariablesOf(plan, Infer(plan.graph, 1));
  BatchFit low = NeedsAt(plan, variables, 1);
  if (low.total_bytes > budget_bytes) {
    low.batch.reset();
    return low;
  }
  BatchFit high = NeedsAt(plan, variables, kMaxBatch);
  high.is_unbounded = high.total_bytes <= budget_bytes;
  if (high.is_unbounded) return high;

  // The total is nearly linear in the batch, so interpolation needs few trials. Every third trial
  // doubles or bisects, which bounds their number where it is not.
  int64_t fitting = 1;
  int64_t too_large = kMaxBatch;
  for (int round = 0; too_large - fitting > 1; ++round) {
    const double share = static_cast<double>(budget_bytes - low.total_bytes) /
                         static_cast<double>(high.total_bytes - low.total_bytes);
    const int64_t width = too_large - fitting;
    auto ahead = static_cast<int64_t>(share * static_cast<double>(width));
    if (round % 3 == 2) ahead = std::min(width / 2, fitting);
    const int64_t batch = fitting + std::clamp<int64_t>(ahead, 1, width - 1);
    const BatchFit trial = NeedsAt(plan, variables, batch);
    const bool fits = trial.total_bytes <= budget_bytes;
    (fits ? low : high) = trial;
    (fits ? fitting : too_large) = batch;
  }
  return low;
}

}  // namespace loupe
