#include "model/dump/health.h"

#include <algorithm>
#include <array>
#include <tuple>

#include "base/limits.h"
#include "model/tensor/tensor_proto.h"

namespace loupe {
namespace {

// TensorFlow's longest description is FULL_HEALTH's. The PyTorch recorder goes on from its end,
// with the least and the greatest finite element and then the shape.
constexpr size_t kRangeAt = 11;
constexpr size_t kShapeAt = 13;
using Description = std::array<double, kShapeAt>;

uint64_t ToCount(double number) {
  return number >= 0 && number < 0x1p63 ? static_cast<int64_t>(number) : 0;
}

DType ToDType(double number) { return static_cast<DType>(ToCount(number) & INT32_MAX); }

Faults FaultsOf(const ValueCounts& counts) {
  return (counts.nan > 0 ? kNaN : 0) | (counts.pos_inf > 0 ? kPosInf : 0) |
         (counts.neg_inf > 0 ? kNegInf : 0);
}

Result<Health> CheckedDescription(DebugMode mode, Bytes doubles) {
  const size_t length = doubles.size() / sizeof(double);
  if ((mode == DebugMode::kCurtHealth && length >= 2) ||
      (mode == DebugMode::kShape && length >= 4) ||
      (mode == DebugMode::kConciseHealth && length >= 5) ||
      (mode == DebugMode::kFullHealth && length >= 11)) {
    return HealthOfDescription(mode, doubles);
  }
  return Problem{.code = "bad_tensor",
                 .message = "a tensor that is not a description in mode " + NameOf(mode) +
                            ". Its health is unknown."};
}

Health FromValues(const Tensor& tensor) {
  if (!tensor.info().is_real()) return {.dtype = tensor.dtype(), .size = tensor.size()};
  const ValueCounts counts = ValueCountsOf(tensor);
  return {HealthLevel::kSigns, FaultsOf(counts), tensor.dtype(), tensor.size(), counts};
}

// The recorder writes -1 for what it did not count: as a rule the signs, and on a GPU the elements
// of a kind that the range shows to be there.
void AddRecordersPart(Bytes doubles, Health& health) {
  const auto at = [&doubles](size_t i) { return Load<double>(&doubles[i * sizeof(double)]); };
  if (at(8) < 0) health.level = HealthLevel::kCounts;
  const Faults uncounted =
      (at(5) < 0 ? kNegInf : 0) | (at(6) < 0 ? kPosInf : 0) | (at(7) < 0 ? kNaN : 0);
  if (uncounted != 0) health.level = HealthLevel::kFlag;
  health.faults |= uncounted;
  if (at(kRangeAt) <= at(kRangeAt + 1)) {
    health.counts.min = at(kRangeAt);
    health.counts.max = at(kRangeAt + 1);
  }
}

}  // namespace

std::string NameOf(DebugMode mode) {
  switch (mode) {
    case DebugMode::kNoTensor:
      return "NO_TENSOR";
    case DebugMode::kCurtHealth:
      return "CURT_HEALTH";
    case DebugMode::kConciseHealth:
      return "CONCISE_HEALTH";
    case DebugMode::kFullHealth:
      return "FULL_HEALTH";
    case DebugMode::kShape:
      return "SHAPE";
    case DebugMode::kFullTensor:
      return "FULL_TENSOR";
  }
  return std::to_string(static_cast<int32_t>(mode));
}

std::string NameOfFaults(Faults faults) {
  if ((faults & kUnspecified) != 0) return "NaN or Inf";
  constexpr std::array<const char*, 8> kNames = {"",     "NaN",          "+Inf", "NaN and +Inf",
                                                 "-Inf", "NaN and -Inf", "±Inf", "NaN and ±Inf"};
  return kNames[faults];
}

bool CouldBeCopies(const Health& a, const Health& b) {
  if (a.level < HealthLevel::kCounts || b.level < HealthLevel::kCounts) {
    return (a.faults != 0) == (b.faults != 0);
  }
  const auto counts = [](const Health& h) {
    return std::tie(h.size, h.counts.nan, h.counts.pos_inf, h.counts.neg_inf);
  };
  return counts(a) == counts(b) && (a.level != b.level || a.has_range() != b.has_range() ||
                                    a.counts.Fields() == b.counts.Fields());
}

Health HealthOfDescription(DebugMode mode, const Bytes& doubles) {
  const auto at = [&doubles](size_t i) { return Load<double>(&doubles[i * sizeof(double)]); };
  if (mode == DebugMode::kNoTensor) return {};
  if (mode == DebugMode::kCurtHealth) {
    return {HealthLevel::kFlag, at(1) != 0 ? kUnspecified : Faults{0}};
  }
  if (mode == DebugMode::kShape) return {.dtype = ToDType(at(1)), .size = ToCount(at(3))};
  Health health{HealthLevel::kCounts};
  size_t size_at = 1;
  if (mode == DebugMode::kFullHealth) {
    size_at = 4;
    health.level = HealthLevel::kSigns;
    health.dtype = ToDType(at(2));
    health.counts.negative = ToCount(at(8));
    health.counts.zero = ToCount(at(9));
    health.counts.positive = ToCount(at(10));
  }
  health.size = ToCount(at(size_at));
  health.counts.neg_inf = ToCount(at(size_at + 1));
  health.counts.pos_inf = ToCount(at(size_at + 2));
  health.counts.nan = ToCount(at(size_at + 3));
  health.faults = FaultsOf(health.counts);
  if (mode == DebugMode::kFullHealth && doubles.size() >= kShapeAt * sizeof(double)) {
    AddRecordersPart(doubles, health);
  }
  return health;
}

Result<Health> ReadHealth(DebugMode mode, Bytes proto) {
  if (mode == DebugMode::kNoTensor) return Health{};
  ScannedTensor scanned;
  if (StoresDescription(mode) && ScanTensor(proto, scanned) && scanned.dtype == DType::kFloat64) {
    return CheckedDescription(mode, scanned.elements);
  }
  if (IsPlaceholderTensor(proto)) return Health{};
  ASSIGN_OR_RETURN(const Tensor tensor, DecodeTensor(SharedBytes{proto}));
  if (mode == DebugMode::kFullTensor) return FromValues(tensor);
  if (!tensor.info().is_real()) return CheckedDescription(mode, {});
  Description description{};
  tensor.Widen(0, description);
  const auto length = static_cast<size_t>(std::min<uint64_t>(tensor.size(), description.size()));
  return CheckedDescription(
      mode, Bytes(reinterpret_cast<const char*>(description.data()), length * sizeof(double)));
}

// SHAPE mode stores an id, the dtype, the rank, the size and the last six extents. FULL_HEALTH has
// the rank in fourth place.
RecordedShape ShapeIn(DebugMode mode, const Tensor& stored) {
  constexpr uint32_t kFirstExtent = 4;
  constexpr uint32_t kMostExtents = 6;
  if (mode == DebugMode::kFullTensor) return {stored.shape().size(), stored.shape()};
  const bool has_rank = mode == DebugMode::kShape || mode == DebugMode::kFullHealth;
  if (!has_rank || !stored.info().is_real() || stored.size() < kFirstExtent + kMostExtents)
    return {};
  const double rank = stored.Number(mode == DebugMode::kShape ? 2 : 3);
  if (!(rank >= 0 && rank <= kMaxRank)) return {};
  RecordedShape shape{static_cast<uint32_t>(rank)};
  const bool is_whole = mode == DebugMode::kFullHealth;
  if (is_whole && stored.size() < kShapeAt + *shape.rank) return shape;
  shape.extents.emplace();
  for (uint32_t i = 0; i < (is_whole ? *shape.rank : std::min(*shape.rank, kMostExtents)); ++i) {
    const double extent = stored.Number((is_whole ? kShapeAt : kFirstExtent) + i);
    shape.extents->push_back(extent >= 0 && extent < 0x1p53 ? static_cast<int64_t>(extent) : -1);
  }
  return shape;
}

void HealthColumn::Append(const Health& health) {
  tags_.Append(static_cast<uint8_t>(static_cast<int>(health.level) << 5 |
                                    (health.has_range() ? kHasRange : 0) | health.faults));
  starts_.Append(varints_.size());
  AppendVarint(static_cast<uint32_t>(health.dtype));
  AppendVarint(health.size);
  const ValueCounts& counts = health.counts;
  if (health.faults != 0) {
    for (const uint64_t count : {counts.nan, counts.pos_inf, counts.neg_inf}) AppendVarint(count);
  }
  if (health.level >= HealthLevel::kSigns) {
    for (const uint64_t count : {counts.negative, counts.zero, counts.positive})
      AppendVarint(count);
  }
  if (health.has_range()) {
    for (const double end : {counts.min, counts.max}) AppendVarint(std::bit_cast<uint64_t>(end));
  }
}

[[gnu::always_inline]] inline void HealthColumn::AppendVarint(uint64_t value) {
  for (; value >= 0x80; value >>= 7) varints_.Append(static_cast<uint8_t>(value | 0x80));
  varints_.Append(static_cast<uint8_t>(value));
}

Health HealthColumn::operator[](uint32_t row) const {
  auto read = [this, at = starts_[row]]() mutable {
    uint64_t value = 0;
    for (int shift = 0;; shift += 7) {
      const uint8_t byte = varints_[at++];
      value |= static_cast<uint64_t>(byte & 0x7F) << shift;
      if (byte < 0x80) return value;
    }
  };
  Health health{level(row), faults(row), static_cast<DType>(read()), read()};
  ValueCounts& counts = health.counts;
  if (health.faults != 0) {
    for (uint64_t* count : {&counts.nan, &counts.pos_inf, &counts.neg_inf}) *count = read();
  }
  if (health.level >= HealthLevel::kSigns) {
    for (uint64_t* count : {&counts.negative, &counts.zero, &counts.positive}) *count = read();
  }
  if ((tags_[row] & kHasRange) != 0) {
    for (double* end : {&counts.min, &counts.max}) *end = std::bit_cast<double>(read());
  }
  return health;
}

}  // namespace loupe
