#include "features/root_cause/evidence.h"

#include <algorithm>

namespace loupe {

Evidence::Evidence(const DataFlow& flow, Value value)
    : flow_(flow), value_(value), sources_(SourcesOf(flow, value)) {}

std::optional<Value> Evidence::Input(uint32_t input) const {
  for (const Source& source : sources_) {
    if (source.input == input && !source.skips_ops && source.route == Route::kEdge)
      return source.value;
  }
  return std::nullopt;
}

std::optional<bool> Evidence::HasZeros(uint32_t input) const {
  const std::optional<Value> value = Input(input);
  const Health health = value ? HealthOf(flow_.dump(), *value) : Health{};
  const ValueCounts& counts = health.counts;
  if (health.has_signs()) return counts.zero > 0;
  if (!health.has_range() || (counts.min < 0 && counts.max > 0)) return std::nullopt;
  return counts.min == 0 || counts.max == 0;
}

std::optional<bool> Evidence::HasNegatives(uint32_t input) const {
  const std::optional<Value> value = Input(input);
  const Health health = value ? HealthOf(flow_.dump(), *value) : Health{};
  if (health.has_signs()) return health.counts.negative > 0;
  return health.has_range() ? std::optional(health.counts.min < 0) : std::nullopt;
}

bool Evidence::HasEmptyInput() const {
  const std::optional<Value> value = Input(0);
  const Health health = value ? HealthOf(flow_.dump(), *value) : Health{};
  return health.level >= HealthLevel::kCounts && health.size == 0;
}

bool Evidence::HasBadInput() const {
  return std::any_of(sources_.begin(), sources_.end(), [this](const Source& source) {
    return source.value && FaultsOf(flow_.dump(), *source.value) != 0;
  });
}

bool Evidence::HasUnseenInput() const {
  return std::any_of(sources_.begin(), sources_.end(), [this](const Source& source) {
    // A constant without a trace holds integers, such as the axes of a sum.
    return !source.value &&
           (source.skipped_ops.empty() ||
            flow_.wiring().family(source.skipped_ops.back()) != OpFamily::kConstant);
  });
}

bool Evidence::CouldMake(Faults fault) const {
  const OpFamily family = flow_.FamilyOf(value_);
  if (HasEmptyInput() && (family == OpFamily::kMean || family == OpFamily::kRearrange)) return true;
  if (!CanMake(family, fault)) return false;
  const auto may_be = [](std::optional<bool> fact) { return fact.value_or(true); };
  switch (family) {
    case OpFamily::kDivide:
      return fault != kNaN || (may_be(HasZeros(0)) && may_be(HasZeros(1)));
    case OpFamily::kLog:
      if (fault == kNegInf) return may_be(HasZeros(last_input()));
      return fault != kNaN || may_be(HasNegatives(last_input()));
    case OpFamily::kSqrt:
    case OpFamily::kRsqrt:
    case OpFamily::kPow:
      return fault != kNaN || may_be(HasNegatives(0));
    default:
      return true;
  }
}

}  // namespace loupe
