#include "features/root_cause/reason.h"

#include <algorithm>

namespace loupe {
namespace {

// The facts about an op's inputs that the record may hold.
class Evidence {
 public:
  Evidence(const DataFlow& flow, Value value)
      : dump_(flow.dump()), sources_(SourcesOf(flow, value)) {}

  // Null unless the signs of the input's elements were counted.
  std::optional<ValueCounts> Signs(uint32_t input) const {
    for (const Source& source : sources_) {
      if (source.input != input || !source.value || source.skips_ops) continue;
      const Health health = HealthOf(dump_, *source.value);
      if (health.level >= HealthLevel::kSigns) return health.counts;
    }
    return std::nullopt;
  }

  bool HasZeros(uint32_t input) const { return Signs(input).value_or(ValueCounts{}).zero > 0; }
  bool LacksZeros(uint32_t input) const { return Signs(input) && !HasZeros(input); }

 private:
  const Dump& dump_;
  std::vector<Source> sources_;
};

Reason Overflow(DType dtype, const std::string& otherwise) {
  if (dtype == DType::kFloat16) {
    return {"float16 overflow: the result passed 65504",
            "Do this part in float32, or use bfloat16, or scale the values down first."};
  }
  return {(dtype == DType::kInvalid ? "" : NameOf(dtype) + " ") +
              "overflow: finite inputs gave a result too large to hold",
          otherwise};
}

Reason Division(Faults fault, const Evidence& inputs, uint32_t denominator, DType dtype) {
  const std::string remedy =
      "Guard the denominator: use tf.math.divide_no_nan, or add a small epsilon to it.";
  if (fault == kNaN) {
    const bool is_shown = inputs.HasZeros(0) && inputs.HasZeros(1);
    return {is_shown ? "0/0: both inputs hold zeros"
                     : "0/0, the only way to get NaN by dividing finite numbers",
            remedy};
  }
  if (fault == kUnspecified) return {"probably a division by zero", remedy};
  if (inputs.LacksZeros(denominator)) return Overflow(dtype, remedy);
  return {inputs.HasZeros(denominator) ? "division by zero: the denominator holds zeros"
                                       : "division by zero, or by a number close to it",
          remedy};
}

Reason Logarithm(Faults fault, bool of_one_plus) {
  const std::string remedy =
      "Keep the argument above zero with tf.maximum(x, epsilon). For probabilities, work from "
      "the logits instead: tf.nn.log_softmax, or from_logits=True.";
  const std::string of = of_one_plus ? "log(1 + x), where 1 + x is " : "log of ";
  if (fault == kUnspecified) return {of + "zero or a negative number", remedy};
  return {of + (fault == kNaN ? "a negative number" : "zero"), remedy};
}

Reason Computed(const DataFlow& flow, const Link& origin) {
  const Faults fault = origin.fault;
  const Evidence inputs(flow, origin.value);
  const DType dtype = HealthOf(flow.dump(), origin.value).dtype;
  switch (flow.FamilyOf(origin.value)) {
    case OpFamily::kDivide:
      return Division(fault, inputs, 1, dtype);
    case OpFamily::kReciprocal:
      return Division(fault, inputs, 0, dtype);
    case OpFamily::kLog:
      return Logarithm(fault, TypeOf(flow.dump(), origin.value) == "Log1p");
    case OpFamily::kRsqrt:
      if (fault != kNaN) {
        return {fault == kUnspecified ? "1/sqrt of zero or a negative number" : "1/sqrt of zero",
                "Add a small epsilon under the root."};
      }
      [[fallthrough]];
    case OpFamily::kSqrt:
      return {"square root of a negative number",
              "Clamp the argument with tf.maximum(x, 0), and check why it went below zero."};
    case OpFamily::kRootGradient:
      return {"the gradient of a square root at zero, which is infinite",
              "Add a small epsilon under the root. tf.norm and standard deviations hold one too."};
    case OpFamily::kPow:
      if (fault == kUnspecified) {
        return {"a negative number to a fractional power, zero to a negative one, or an overflow",
                "Keep the base above zero, and the exponent small."};
      }
      if (fault == kNaN) {
        return {"a negative number to a fractional power", "Keep the base at or above zero."};
      }
      return {"a power that overflowed, or zero to a negative power",
              "Keep the base away from zero, and the exponent small."};
    case OpFamily::kExp:
      return Overflow(dtype,
                      "Subtract the maximum before taking exp, or use tf.nn.softmax or "
                      "tf.math.reduce_logsumexp, which do so.");
    case OpFamily::kBoundedDomain:
      return {"an argument outside the function's domain, or on its edge",
              "Clip the argument with tf.clip_by_value, a little inside the domain."};
    case OpFamily::kCast:
    case OpFamily::kSum:
    case OpFamily::kProduct:
      return Overflow(dtype,
                      "Lower the learning rate, clip the gradients or normalise the inputs.");
    case OpFamily::kCall:
      return {"it arose inside this function, whose ops TensorFlow did not trace",
              "Put the whole step, gradient tape included, in one tf.function, or call "
              "tf.config.run_functions_eagerly(True), and dump again."};
    default:
      return {"no recorded input was bad, and the output is"};
  }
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
      return made + ": Inf - Inf";
    case OpFamily::kDivide:
      return made + ": Inf / Inf";
    default:
      return made;
  }
}

}  // namespace

Reason ReasonFor(const DataFlow& flow, const Lineage& lineage) {
  const std::string fault = NameOfFaults(lineage.origin().fault);
  switch (lineage.cause) {
    case Cause::kConstant:
      return {
          "the " + fault + " is a constant of the program, and " + Conversion(flow, lineage),
          "If it is a mask, make sure that no row is masked entirely and that masked values are "
          "not multiplied, or use a large finite number such as -1e9."};
    case Cause::kData:
      return {"nothing on record made the " + fault + ", so it came in with the data",
              "Check the batch, or the constant, that is passed in here, for example with "
              "np.isfinite(batch).all()."};
    case Cause::kVariable:
      return {"the variable already held " + fault + ", though nothing bad was written to it",
              "Check its initial or restored value, and whether an update in place overflowed."};
    case Cause::kDropped:
      return {"what came before it is no longer in the dump"};
    case Cause::kFiltered:
      if (!IsFloatOnly(flow.FamilyOf(lineage.origin().value))) {
        return {"the ops before it were left out of the dump"};
      }
      [[fallthrough]];
    case Cause::kComputed:
      break;
  }
  return Computed(flow, lineage.origin());
}

}  // namespace loupe
