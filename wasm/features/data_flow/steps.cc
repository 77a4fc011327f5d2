#include "features/data_flow/steps.h"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

namespace loupe {
namespace {

Phase PhaseOfCall(const DataFlow& flow, const Call& call) {
  return call.execution == kNone ? Phase::kUnknown
                                 : flow.ContextOf(EagerValue(call.execution, 0)).phase;
}

// Whether one call runs several steps: the same op writes to a variable more than once.
bool RunsSeveralSteps(const DataFlow& flow, const Call& call) {
  const Timeline& timeline = flow.timeline();
  for (uint32_t moment = call.moments.begin; moment < call.moments.end; ++moment) {
    const uint32_t trace = timeline.TraceAt(moment);
    if (!flow.ReachOfTrace(trace).writers.empty() &&
        timeline.MomentsOf(timeline.PortOf(trace), call.moments).size() > 1) {
      return true;
    }
  }
  return false;
}

bool TakesGradients(const DataFlow& flow, const Call& call) {
  for (uint32_t moment = call.moments.begin; moment < call.moments.end; ++moment) {
    if (flow.ContextOf(TraceValue(flow.timeline().TraceAt(moment))).is_gradient) return true;
  }
  return false;
}

// Under fit(), the calls made for training. Elsewhere, the calls of the same function.
TrainingStep StepOfCall(const DataFlow& flow, const Call& call, Phase phase) {
  const auto& graphs = flow.dump().graphs.graphs();
  const bool is_fit = phase == Phase::kTraining || phase == Phase::kValidation;
  TrainingStep step{phase == Phase::kUnknown ? Phase::kTraining : phase};
  if (call.graph == kNone || (!is_fit && phase != Phase::kUnknown)) return step;
  uint32_t count = 0;
  std::set<uint32_t> checked;
  for (const Call* other = flow.timeline().calls().data(); other <= &call; ++other) {
    if (other->graph == kNone || !other->is_traced ||
        (is_fit ? PhaseOfCall(flow, *other) != Phase::kTraining
                : graphs[other->graph].name != graphs[call.graph].name)) {
      continue;
    }
    if (checked.insert(other->graph).second && RunsSeveralSteps(flow, *other)) return step;
    ++count;
  }
  if (count > 0) step.number = count;
  return step;
}

// An eager op is part of training if it runs once for each backward pass from some line.
TrainingStep StepOfEagerOp(const DataFlow& flow, uint32_t execution) {
  const Dump& dump = flow.dump();
  const Site site = SiteOf(dump, EagerValue(execution, 0));
  std::map<const Frame*, uint32_t> passes;
  uint32_t runs = 0;
  uint32_t number = 0;
  bool was_gradient = false;
  bool has_run = false;
  for (uint32_t i = 0; i < dump.executions.size(); ++i) {
    const Value value = EagerValue(i, 0);
    const bool is_gradient = flow.ContextOf(value).is_gradient;
    if (is_gradient && !was_gradient) {
      ++passes[dump.code.UserFrame(dump.executions[i].stack)];
      has_run = false;
    }
    was_gradient = is_gradient;
    if (SiteOf(dump, value) == site && !std::exchange(has_run, true)) ++runs;
    if (i == execution) number = runs;
  }
  // The last step may have stopped before its backward pass.
  const bool keeps_pace = std::any_of(passes.begin(), passes.end(), [runs](const auto& pass) {
    return pass.second == runs || (runs > 1 && pass.second + 1 == runs);
  });
  const Phase phase = flow.ContextOf(EagerValue(execution, 0)).phase;
  if (!keeps_pace || phase > Phase::kTraining) return {phase};
  return {Phase::kTraining, number};
}

}  // namespace

TrainingStep StepOf(const DataFlow& flow, Value value) {
  if (IsInPipeline(flow, value)) return {};
  const OpContext& context = flow.ContextOf(value);
  if (!value.is_trace() && flow.framework().context_of == nullptr) {
    const uint32_t step = flow.dump().executions[value.index].step;
    if (step == kNone) return {context.phase};
    return {context.phase == Phase::kUnknown ? Phase::kTraining : context.phase, step};
  }
  const Call* call = flow.CallOf(value);
  if (call == nullptr) return StepOfEagerOp(flow, value.index);
  if (call->execution != kNone && flow.ContextOf(EagerValue(call->execution, 0)).is_gradient)
    return StepOfEagerOp(flow, call->execution);
  const Phase phase = call->execution == kNone ? context.phase : PhaseOfCall(flow, *call);
  if (phase != Phase::kUnknown || TakesGradients(flow, *call))
    return StepOfCall(flow, *call, phase);
  return call->execution == kNone ? TrainingStep{} : StepOfEagerOp(flow, call->execution);
}

bool IsInPipeline(const DataFlow& flow, Value value) {
  return value.is_trace() &&
         flow.wiring().pipeline(flow.dump().OpOfTrace(value.index).graph) != kNone;
}

}  // namespace loupe
