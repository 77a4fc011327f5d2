#include "features/root_cause/culprit.h"

#include "features/data_flow/uses.h"

namespace loupe {
namespace {

// An argument has no trace of its own, so ask its consumers.
bool TakesCheckedTensor(const DataFlow& flow, Value value) {
  if (!value.is_trace()) return false;
  const Wiring& wiring = flow.wiring();
  for (const Port input : wiring.inputs(flow.timeline().PortOf(value.index).op)) {
    if (input.op == kNone || wiring.family(input.op) != OpFamily::kArgument) continue;
    for (const Consumer& consumer : wiring.consumers(input.op)) {
      if (wiring.family(consumer.op) == OpFamily::kFiniteTest) return true;
    }
  }
  return false;
}

// The first op to compute with a lineage's data, if the program tests that data for NaN itself.
std::optional<Link> UseBeforeMask(const DataFlow& flow, const Lineage& lineage) {
  bool is_checked = false;
  for (const Link& link : lineage.links) {
    const OpFamily family = flow.FamilyOf(link.value);
    is_checked = is_checked || TakesCheckedTensor(flow, link.value);
    if (IsArithmetic(family) && family != OpFamily::kCast) {
      const OpContext& context = flow.ContextOf(link.value);
      if (is_checked && !context.is_built_in && !context.is_gradient) return link;
      break;
    }
    is_checked = is_checked || UsesOf(flow, link.value).is_checked;
  }
  return std::nullopt;
}

}  // namespace

Culprit CulpritOf(const DataFlow& flow, const Lineage& lineage) {
  Culprit culprit{lineage.blamed()};
  if (const auto use =
          lineage.cause == Cause::kData ? UseBeforeMask(flow, lineage) : std::nullopt) {
    culprit.link = *use;
    culprit.is_masked_late = true;
  }
  const Value value = culprit.link.value;
  culprit.is_gradient = flow.ContextOf(value).is_gradient;
  if (lineage.cause != Cause::kUntraced) {
    culprit.forward = ForwardOf(flow, value);
  } else if (culprit.is_gradient || value.is_trace()) {
    culprit.suspects = SlopeSuspectsOf(flow, value);
    if (const std::vector<Value>& suspects = culprit.suspects.values; !suspects.empty()) {
      culprit.forward = {suspects[0], suspects.size() == 1};
      culprit.is_gradient = true;
    }
  }
  if (flow.FamilyOf(value) == OpFamily::kRead &&
      (lineage.cause == Cause::kVariable || lineage.cause == Cause::kUntraced)) {
    culprit.write = UnseenWriteBehind(flow, value);
  }
  // A recorder gives a gradient the stack of its forward op, and adds to it for a custom gradient.
  const bool has_own_line = flow.framework().context_of == nullptr;
  culprit.stack = culprit.write ? culprit.write->stack
                                : StackOf(flow.dump(), has_own_line ? value : culprit.op());
  return culprit;
}

TrainingStep StepInRecord(const DataFlow& flow, const Coverage& coverage, Value value) {
  TrainingStep step = StepOf(flow, value);
  if (coverage.lost_records && !flow.framework().records_outputs) step.number.reset();
  return step;
}

TrainingStep StepOfCulprit(const DataFlow& flow, const Coverage& coverage, const Lineage& lineage,
                           const Culprit& culprit) {
  if (culprit.write) return {};
  if (!IsInPipeline(flow, culprit.link.value))
    return StepInRecord(flow, coverage, culprit.link.value);
  for (const Link& link : lineage.links) {
    const TrainingStep step = StepInRecord(flow, coverage, link.value);
    const bool is_used = IsArithmetic(flow.FamilyOf(link.value)) && !IsInPipeline(flow, link.value);
    if (step.phase != Phase::kUnknown || is_used) return step;
  }
  return {};
}

}  // namespace loupe
