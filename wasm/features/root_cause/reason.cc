#include "features/root_cause/reason.h"

#include <algorithm>
#include <array>
#include <cstdio>

#include "base/text.h"
#include "features/data_flow/uses.h"
#include "features/root_cause/evidence.h"
#include "features/root_cause/names.h"

namespace loupe {
namespace {

std::string Rounded(double number) {
  std::array<char, 32> text{};
  std::snprintf(text.data(), text.size(), "%.2g", number);
  return text.data();
}

bool IsHalf(const DataFlow& flow, Value value) {
  return HealthOf(flow.dump(), value).dtype == DType::kFloat16;
}

// The nearest op before `value` that does more than move, scale or sum elements. A product's zeros
// come from the factor that has some.
OpFamily FamilyBehind(const DataFlow& flow, std::optional<Value> value) {
  for (int depth = 0; value && depth < 6; ++depth) {
    const OpFamily family = flow.FamilyOf(*value);
    if (IsFloatOnly(family)) return family;
    if (TypeOf(flow.dump(), *value).find("MatMul") != std::string::npos) break;
    const Evidence inputs(flow, *value);
    const std::optional<Value> first = inputs.Input(0);
    const bool is_computed = first && flow.FamilyOf(*first) != OpFamily::kConstant &&
                             flow.FamilyOf(*first) != OpFamily::kFeed;
    const bool is_second = inputs.HasZeros(0) == false && inputs.HasZeros(1) == true;
    value = is_computed && !is_second ? first : inputs.Input(1);
  }
  return OpFamily::kOther;
}

// A softmax or a logsumexp that is written out: the exponentials are summed, and the sum goes into
// a quotient or a logarithm.
bool IsSummedForSoftmax(const DataFlow& flow, Value exp) {
  for (const Value sum : UsesOf(flow, exp).values) {
    if (flow.FamilyOf(sum) != OpFamily::kSum ||
        HealthOf(flow.dump(), sum).size == HealthOf(flow.dump(), exp).size) {
      continue;
    }
    for (const Value use : UsesOf(flow, sum).values) {
      if (flow.FamilyOf(use) == OpFamily::kDivide || flow.FamilyOf(use) == OpFamily::kLog)
        return true;
    }
  }
  return false;
}

std::string OnsetText(const DataFlow& flow, Value value, const Growth& growth) {
  const std::string unit = growth.onset == Onset::kInLoop ? "iteration" : "step";
  if (growth.onset == Onset::kAtOnce) {
    return StepOf(flow, value).number == 1U ? " in the first step, before any update" : "";
  }
  if (growth.onset == Onset::kLater) return " after " + Counted(growth.finite_runs, "finite step");
  std::string sizes;
  for (const double size : growth.largest) sizes += (sizes.empty() ? "" : ", ") + Rounded(size);
  if (growth.onset == Onset::kSudden) {
    if (sizes.empty())
      return ". It came suddenly, after " + Counted(growth.finite_runs, "finite result");
    return ". It came suddenly: before, the largest magnitude was " + sizes;
  }
  const bool is_steady = std::is_sorted(growth.largest.begin(), growth.largest.end());
  const std::string how = growth.onset == Onset::kInLoop ? "through the loop"
                          : is_steady                    ? "from step to step"
                                                         : "over the last steps";
  if (growth.largest.size() >= 2)
    return ". The values grew " + how + ": their largest magnitude was " + sizes;
  return " after " + Counted(growth.finite_runs, "finite " + unit) + ". The values probably grew " +
         how;
}

Reason Overflow(const DataFlow& flow, Value value) {
  const DType dtype = HealthOf(flow.dump(), value).dtype;
  const Growth growth = GrowthBefore(flow, value);
  constexpr std::array kByOnset = {Remedy::kOverflowAtStart, Remedy::kSuddenOverflow,
                                   Remedy::kSuddenOverflow, Remedy::kGrowthOverSteps,
                                   Remedy::kGrowthInLoop};
  Reason reason{(dtype == DType::kInvalid ? "" : NameOf(dtype) + " ") + "overflow: the result " +
                    (dtype == DType::kFloat16 ? "passed 65504" : "was too large to hold") +
                    OnsetText(flow, value, growth),
                kByOnset[static_cast<size_t>(growth.onset)], growth};
  if (dtype == DType::kFloat16) {
    reason.remedy =
        flow.ContextOf(value).is_gradient ? Remedy::kHalfGradient : Remedy::kHalfOverflow;
  }
  if (flow.FamilyOf(value) == OpFamily::kExp) {
    if (IsSummedForSoftmax(flow, value)) {
      reason.remedy = Remedy::kExpInSoftmax;
    } else if (growth.onset < Onset::kOverSteps || growth.largest.empty()) {
      reason.remedy = Remedy::kExp;
    }
  }
  return reason;
}

// Whether float16 has turned a guard such as 1e-8 into 0: a constant of 0 is added, or clamped to.
bool HasLostEpsilon(const DataFlow& flow, std::optional<Value> value) {
  for (int depth = 0; value && IsHalf(flow, *value) && depth < 3; ++depth) {
    const Evidence inputs(flow, *value);
    for (const uint32_t input : {0U, 1U}) {
      const std::optional<Value> constant = inputs.Input(input);
      if (constant && flow.FamilyOf(*constant) == OpFamily::kConstant &&
          HealthOf(flow.dump(), *constant).size == 1 && inputs.HasZeros(input).value_or(false)) {
        return true;
      }
    }
    value = inputs.Input(0);
  }
  return false;
}

Reason Division(const DataFlow& flow, Value value, Faults fault, uint32_t denominator) {
  const Evidence inputs(flow, value);
  const std::optional<bool> has_zeros = inputs.HasZeros(denominator);
  if (fault == kUnspecified) return {"probably a division by zero", Remedy::kDivision};
  if (fault == kNaN) {
    const bool is_shown = inputs.HasZeros(0).value_or(false) && has_zeros.value_or(false);
    return {is_shown ? "0/0: both inputs hold zeros"
                     : "0/0, the only way to get NaN by dividing finite numbers",
            Remedy::kDivision};
  }
  if (has_zeros == false) {
    return {"a quotient too large to hold: the denominator is tiny, though not zero",
            IsHalf(flow, value) ? Remedy::kHalfOverflow : Remedy::kDivision};
  }
  return {has_zeros ? "division by zero: the denominator holds zeros"
                    : "division by zero, or by a number close to it",
          Remedy::kDivision};
}

Reason Logarithm(const DataFlow& flow, Value value, Faults fault) {
  const Evidence inputs(flow, value);
  const std::string of =
      flow.FamilyOf(value) == OpFamily::kLog1p ? "log(1 + x), where 1 + x is " : "log of ";
  if (fault == kNaN) return {of + "a negative number", Remedy::kLog};
  const OpFamily behind = FamilyBehind(flow, inputs.Input(inputs.last_input()));
  return {of + (fault == kUnspecified ? "zero or a negative number" : "zero"),
          behind == OpFamily::kSoftmax   ? Remedy::kLogOfSoftmax
          : behind == OpFamily::kSigmoid ? Remedy::kLogOfSigmoid
                                         : Remedy::kLog};
}

Reason Power(const DataFlow& flow, Value value, Faults fault) {
  if (fault == kNaN) return {"a negative number to a fractional power", Remedy::kPowerOfNegative};
  if (fault == kUnspecified) {
    return {"a negative number to a fractional power, zero to a negative one, or an overflow",
            Remedy::kPowerOfNegative};
  }
  const Evidence inputs(flow, value);
  if (inputs.HasZeros(0) == false || inputs.HasNegatives(1) == false) return Overflow(flow, value);
  return {inputs.HasZeros(0) && inputs.HasNegatives(1)
              ? "zero to a negative power"
              : "a power that overflowed, or zero to a negative power",
          Remedy::kPowerOfZero};
}

Reason Computed(const DataFlow& flow, Value value, Faults fault) {
  const OpFamily family = flow.FamilyOf(value);
  const Evidence inputs(flow, value);
  if (inputs.HasEmptyInput()) {
    if (family == OpFamily::kMean)
      return {"the mean of no elements, which is 0/0", Remedy::kEmptyMean};
    return {"its input has no elements", Remedy::kEmptyInput};
  }
  if (const OpReason* listed = ReasonOf(flow.framework(), TypeOf(flow.dump(), value), fault)) {
    return {std::string(listed->what), listed->remedy};
  }
  switch (family) {
    case OpFamily::kDivide:
      return Division(flow, value, fault, 1);
    case OpFamily::kReciprocal:
      return Division(flow, value, fault, 0);
    case OpFamily::kLog:
    case OpFamily::kLog1p:
      return Logarithm(flow, value, fault);
    case OpFamily::kRsqrt:
      if (fault != kNaN) {
        return {fault == kUnspecified ? "1/sqrt of zero or a negative number" : "1/sqrt of zero",
                Remedy::kRootAtZero};
      }
      [[fallthrough]];
    case OpFamily::kSqrt:
      return {"square root of a negative number", Remedy::kRootOfNegative};
    case OpFamily::kRootGradient:
      return {"the gradient of a square root at zero, which is infinite", Remedy::kRootAtZero};
    case OpFamily::kPow:
      return Power(flow, value, fault);
    case OpFamily::kBoundedDomain:
      return {"an argument outside the function's domain, or on its edge", Remedy::kDomain};
    case OpFamily::kCholesky:
      return {"the matrix is not positive definite, at least within rounding", Remedy::kCholesky};
    case OpFamily::kUninitialized:
      return {"the tensor was never filled, and holds whatever was in memory",
              Remedy::kUninitialized};
    case OpFamily::kCrossEntropy:
      if (fault != kNaN) return Overflow(flow, value);
      return {"a label is out of range, or every label is ignored", Remedy::kLabels};
    case OpFamily::kSpread:
      if (fault != kNaN) return Overflow(flow, value);
      return {"the spread of a single element, which is 0/0", Remedy::kSpreadOfOne};
    case OpFamily::kNorm:
      return Overflow(flow, value);
    case OpFamily::kNormalize:
      return {
          "a variance is zero or negative with no epsilon to make up for it, or too large to hold",
          Remedy::kBuiltInLayer};
    case OpFamily::kMean:
      if (fault == kNaN)
        return {"probably the mean of no elements, which is 0/0", Remedy::kEmptyMean};
      if (fault == kUnspecified)
        return {"the mean of no elements, or an overflow", Remedy::kEmptyMean};
      [[fallthrough]];
    default:
      if (CanOnlyOverflow(family)) return Overflow(flow, value);
      return {inputs.HasBadInput() ? "the record does not show how"
                                   : "no recorded input was bad, and the output is"};
  }
}

// Why the slope of a forward op is not finite, or nullopt if it has no such point.
std::optional<Reason> Slope(const DataFlow& flow, Value forward) {
  const OpFamily family = flow.FamilyOf(forward);
  const Faults faults = FaultsOf(flow.dump(), forward);
  if (faults != 0 && HasSingularity(family)) {
    Reason reason = Computed(flow, forward, (faults & kNaN) != 0 ? kNaN : faults);
    reason.what += ", where the gradient is not finite either";
    return reason;
  }
  switch (family) {
    case OpFamily::kSqrt:
      return {{"the gradient of a square root at zero, which is infinite", Remedy::kRootAtZero}};
    case OpFamily::kNorm:
    case OpFamily::kSpread:
      return {{"the gradient of a norm or a standard deviation at zero, which is 0/0",
               Remedy::kNormAtZero}};
    case OpFamily::kPow:
      if (Evidence(flow, forward).HasZeros(0) == false) return std::nullopt;
      return {
          {"the gradient of a fractional power at zero, which is infinite", Remedy::kPowerOfZero}};
    case OpFamily::kBoundedDomain:
      return {{"the gradient at the edge of the function's domain, which is infinite",
               Remedy::kDomain}};
    case OpFamily::kCholesky:
      return {
          {"the matrix is close to singular, so the gradient is not finite", Remedy::kCholesky}};
    case OpFamily::kDivide:
    case OpFamily::kReciprocal:
    case OpFamily::kLog:
    case OpFamily::kLog1p:
    case OpFamily::kRsqrt:
      return {
          {"the op's result is finite, but its argument is so close to zero that its gradient is "
           "not",
           IsHalf(flow, forward) ? Remedy::kHalfOverflow : Remedy::kSlope}};
    default:
      return std::nullopt;
  }
}

Reason OfGradient(const DataFlow& flow, const Culprit& culprit) {
  const Value value = culprit.link.value;
  const bool has_overflowed = CanOnlyOverflow(flow.FamilyOf(value));
  const OpReason* listed =
      ReasonOf(flow.framework(), TypeOf(flow.dump(), culprit.op()), culprit.link.fault, true);
  if (listed != nullptr && !has_overflowed) return {std::string(listed->what), listed->remedy};
  if (!has_overflowed || FaultsOf(flow.dump(), culprit.op()) != 0) {
    if (const std::optional<Reason> reason = Slope(flow, culprit.op())) return *reason;
  }
  if (has_overflowed ||
      ((culprit.link.fault & kInf) != 0 && CanOnlyOverflow(flow.FamilyOf(culprit.op())))) {
    return Overflow(flow, value);
  }
  return {"the op's result is finite, but its slope at one of its inputs is not", Remedy::kSlope};
}

// How the lineage's infinity turned into NaN, as the end of a sentence.
std::string Conversion(const DataFlow& flow, const Lineage& lineage) {
  const auto nan = std::find_if(lineage.links.begin(), lineage.links.end(),
                                [](const Link& link) { return link.fault == kNaN; });
  if (nan == lineage.links.begin() || nan == lineage.links.end()) return "it was not removed again";
  std::string made = TypeOf(flow.dump(), nan->value) + " made NaN of it";
  switch (flow.FamilyOf(nan->value)) {
    case OpFamily::kSoftmax:
      return made + (std::prev(nan)->fault == kNegInf ? ": a row is masked entirely" : "");
    case OpFamily::kProduct:
      return made + ": 0 × Inf, or Inf - Inf";
    case OpFamily::kSum:
    case OpFamily::kMean:
      return made + ": Inf - Inf";
    case OpFamily::kDivide:
      return made + ": Inf / Inf";
    default:
      return made;
  }
}

// Whether the line of a float16 infinity spells out a finite number, rather than "inf".
bool IsTooLargeForHalf(const DataFlow& flow, Value value) {
  const Dump& dump = flow.dump();
  const Frame* frame = dump.code.UserFrame(StackOf(dump, value));
  if (!IsHalf(flow, value) || frame == nullptr) return false;
  const auto lines = dump.ReadSourceLines(frame->file);
  return !lines || frame->line < 1 || std::cmp_greater(frame->line, lines->size()) ||
         !ContainsIgnoringCase((*lines)[frame->line - 1], "inf");
}

Reason OfConstant(const DataFlow& flow, const Lineage& lineage) {
  const Link& origin = lineage.origin();
  const std::string fault = NameOfFaults(origin.fault);
  if (const OpReason* listed =
          ReasonOf(flow.framework(), TypeOf(flow.dump(), origin.value), origin.fault)) {
    return {std::string(listed->what), listed->remedy};
  }
  if (origin.fault == kNaN)
    return {"the NaN is a constant of the program, and it was not removed again",
            Remedy::kNaNConstant};
  if (IsTooLargeForHalf(flow, origin.value)) {
    return {"a constant is " + fault +
                " in float16, which cannot hold a number past 65504, such as -1e9, and " +
                Conversion(flow, lineage),
            Remedy::kHalfConstant};
  }
  return {"the " + fault + " is a constant of the program, and " + Conversion(flow, lineage),
          Remedy::kMask};
}

Reason OfData(const DataFlow& flow, const Lineage& lineage) {
  const Link& origin = lineage.origin();
  const Faults faults = FaultsOf(flow.dump(), origin.value);
  if (!origin.value.is_trace() && (faults & kInf) != 0 &&
      IsArithmetic(flow.FamilyOf(origin.value)) && IsTooLargeForHalf(flow, origin.value)) {
    return {
        "an input that is not on record was infinite, as a Python number past 65504, such as -1e9, "
        "is in float16",
        Remedy::kHalfConstant};
  }
  return {"nothing on record made the " + NameOfFaults(origin.fault) + ", so it came in with " +
              DataName(flow, lineage),
          Remedy::kData};
}

Reason OfVariable(const DataFlow& flow, const Culprit& culprit) {
  const std::string fault = NameOfFaults(culprit.link.fault);
  if (flow.FamilyOf(culprit.link.value) != OpFamily::kRead ||
      (culprit.write && culprit.write->role == Role::kLoading)) {
    return {"the saved weights already held " + fault + " when they were loaded", Remedy::kLoaded};
  }
  if (!culprit.write) {
    return {"the variable already held " + fault + ", though no bad write to it is on record",
            Remedy::kVariable};
  }
  if (culprit.write->family == OpFamily::kAssign) {
    return {"the variable was given a value that no op computed, and held " + fault + " afterwards",
            Remedy::kAssigned};
  }
  return {"an update in place, whose result is not recorded, overflowed or was given " + fault,
          Remedy::kGrowthOverSteps};
}

// The write, if all that happened to a lineage's value is that one eager line put it in a variable.
std::optional<Write> AssignmentOnOneLine(const DataFlow& flow, const Lineage& lineage) {
  const Dump& dump = flow.dump();
  const Value last = lineage.links.back().value;
  const Frame* line = dump.code.UserFrame(StackOf(dump, last));
  const bool is_one_line =
      std::all_of(lineage.links.begin(), lineage.links.end(), [&](const Link& link) {
        return !link.value.is_trace() && dump.code.UserFrame(StackOf(dump, link.value)) == line;
      });
  if (!is_one_line || flow.framework().records_outputs ||
      flow.ContextOf(last).phase != Phase::kUnknown)
    return std::nullopt;
  const std::vector<Write> writes = WritesOf(flow, last);
  return !writes.empty() && writes[0].replaces_all ? std::optional(writes[0]) : std::nullopt;
}

// The user called one function, and not the ops that it is made of.
void ExplainAsComposite(const DataFlow& flow, Value value, Reason& reason) {
  const Code& code = flow.dump().code;
  const uint32_t stack = StackOf(flow.dump(), value);
  if (stack == kNone) return;
  const std::vector<uint32_t>& frames = code.stacks()[stack].frames;
  for (auto id = frames.rbegin(); id != frames.rend(); ++id) {
    const Frame& frame = code.frames()[*id];
    if (&frame == code.UserFrame(stack)) return;
    for (const Composite& composite : flow.framework().composites) {
      if (composite.function != frame.function || composite.in_place_of != reason.remedy) continue;
      reason = {std::string(composite.what), composite.remedy};
      return;
    }
  }
}

// The user cannot edit a library's formula, only its settings and what goes into it.
Remedy ForBuiltIn(Remedy remedy, const OpContext& context) {
  const bool edits_formula = remedy != Remedy::kNone && remedy <= Remedy::kEmptyMean &&
                             remedy != Remedy::kLogOfSoftmax && remedy != Remedy::kLogOfSigmoid;
  if (!context.is_built_in || context.role == Role::kNone) return remedy;
  if (context.role == Role::kOptimizer) {
    return edits_formula || remedy == Remedy::kHalfEpsilon ? Remedy::kBuiltInOptimizer : remedy;
  }
  if (!edits_formula) return remedy;
  return context.role == Role::kLayer ? Remedy::kBuiltInLayer : Remedy::kBuiltInLoss;
}

}  // namespace

std::string DataName(const DataFlow& flow, const Lineage& lineage) {
  const auto name_by = [&flow](Value value) -> std::string {
    const OpContext& context = flow.ContextOf(value);
    if (FaultsOf(flow.dump(), value) == 0 || context.is_gradient) return "";
    if (context.role == Role::kLayer) return "the features";
    if (context.role != Role::kLoss && context.role != Role::kMetric) return "";
    return context.name.empty() ? "the labels or sample weights" : "the labels";
  };
  if (const auto write = AssignmentOnOneLine(flow, lineage))
    return "the value given to " + VariableName(flow, write->variable, *write->context);
  // It is told by the first part of the model that takes it.
  for (const Link& link : lineage.links) {
    if (std::string name = name_by(link.value); !name.empty()) return name;
    if (IsArithmetic(flow.FamilyOf(link.value)) && !IsInPipeline(flow, link.value)) break;
    for (const Value use : UsesOf(flow, link.value).values) {
      if (std::string name = name_by(use); !name.empty()) return name;
    }
  }
  return "the data";
}

Reason ReasonFor(const DataFlow& flow, const Lineage& lineage, const Culprit& culprit) {
  const Link& origin = lineage.origin();
  switch (lineage.cause) {
    case Cause::kConstant:
      return OfConstant(flow, lineage);
    case Cause::kData:
      if (culprit.is_masked_late) {
        return {
            "the program tests for such values, but computes with them first. Multiplying by 0 "
            "keeps a NaN, and a selection afterwards leaves it in the gradient",
            Remedy::kLateMask};
      }
      return OfData(flow, lineage);
    case Cause::kVariable:
      return OfVariable(flow, culprit);
    case Cause::kDropped:
      if (flow.FamilyOf(origin.value) == OpFamily::kUnrecorded) {
        return {"it was made before recording began, or by code that the recorder cannot see",
                Remedy::kUntracedCall};
      }
      return {"what came before it is no longer in the dump"};
    case Cause::kReceived:
      return {"it came from another process", Remedy::kOtherProcess};
    case Cause::kUntraced:
      if (const auto slope = culprit.forward ? Slope(flow, culprit.op()) : std::nullopt)
        return *slope;
      if (culprit.is_gradient) {
        return {"it arose in the gradient of a function, whose ops are not traced",
                Remedy::kUntracedGradient};
      }
      return {"it arose inside a function whose ops are not on record", Remedy::kUntracedCall};
    case Cause::kFiltered:
      if (!IsFloatOnly(flow.FamilyOf(origin.value)))
        return {"the ops before it were left out of the dump"};
      break;
    case Cause::kComputed:
      break;
  }
  Reason reason =
      culprit.forward ? OfGradient(flow, culprit) : Computed(flow, origin.value, origin.fault);
  const Evidence inputs(flow, culprit.op());
  const OpFamily family = flow.FamilyOf(culprit.op());
  const uint32_t guarded = family == OpFamily::kDivide ? 1 : inputs.last_input();
  if (HasSingularity(family) && HasLostEpsilon(flow, inputs.Input(guarded))) {
    reason.what += ". The constant that guards it is 0 in float16";
    reason.remedy = Remedy::kHalfEpsilon;
  }
  ExplainAsComposite(flow, culprit.op(), reason);
  reason.remedy = ForBuiltIn(reason.remedy, flow.ContextOf(culprit.op()));
  return reason;
}

}  // namespace loupe
