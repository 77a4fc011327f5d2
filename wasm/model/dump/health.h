#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include "base/column.h"
#include "base/result.h"
#include "model/tensor/statistics.h"
#include "model/tensor/tensor.h"

namespace loupe {

// The tensor_debug_mode of a record.
enum class DebugMode : int32_t {
  kNoTensor = 1,
  kCurtHealth = 2,
  kConciseHealth = 3,
  kFullHealth = 4,
  kShape = 5,
  kFullTensor = 7,
};

// "FULL_HEALTH", as enable_dump_debug_info spells it.
std::string NameOf(DebugMode mode);

// Whether the stored tensor is a vector that describes the real one.
inline bool StoresDescription(DebugMode mode) {
  return mode != DebugMode::kNoTensor && mode != DebugMode::kFullTensor;
}

// The kinds of non-finite element in a tensor, as bits.
using Faults = uint8_t;
constexpr Faults kNaN = 1;
constexpr Faults kPosInf = 2;
constexpr Faults kNegInf = 4;
constexpr Faults kUnspecified = 8;  // CURT_HEALTH does not say which.
constexpr Faults kInf = kPosInf | kNegInf;
constexpr Faults kAnyFault = kNaN | kInf | kUnspecified;
constexpr std::array<Faults, 4> kEachFault = {kNaN, kPosInf, kNegInf, kUnspecified};

// "NaN", "-Inf", "NaN and +Inf", "NaN or Inf".
std::string NameOfFaults(Faults faults);

// How much the record says about the elements. Each level includes those before it.
enum class HealthLevel : uint8_t { kNothing, kFlag, kCounts, kSigns, kRange };

struct Health {
  HealthLevel level = HealthLevel::kNothing;
  Faults faults = 0;
  DType dtype = DType::kInvalid;  // Where recorded.
  uint64_t size = 0;              // From kCounts on.
  ValueCounts counts;             // As far as `level` goes.
};

// Whether two records could describe the same tensor.
bool CouldBeCopies(const Health& a, const Health& b);

// Reads the TensorProto of an execution or a trace. A problem's message is a noun phrase.
Result<Health> ReadHealth(DebugMode mode, Bytes proto);

// Takes the doubles of a tensor of which ReadHealth() would make sense.
Health HealthOfDescription(DebugMode mode, Bytes doubles);

// What a record's stored tensor says of the shape of the value.
struct RecordedShape {
  std::optional<uint32_t> rank;
  // The last extents: all of them, but for the six at most that SHAPE mode keeps. An extent that is
  // no count is -1.
  std::optional<Shape> extents;

  std::optional<Shape> whole() const {
    return extents && extents->size() == rank ? extents : std::nullopt;
  }
};

RecordedShape ShapeIn(DebugMode mode, const Tensor& stored);

// Healths, packed into about 12 bytes each.
class HealthColumn {
 public:
  void Append(const Health& health);

  uint32_t size() const { return tags_.size(); }
  Faults faults(uint32_t row) const { return tags_[row] & kAnyFault; }
  HealthLevel level(uint32_t row) const { return static_cast<HealthLevel>(tags_[row] >> 4); }
  Health operator[](uint32_t row) const;

 private:
  void AppendVarint(uint64_t value);

  Column<uint8_t> tags_;
  Column<uint32_t> starts_;  // In varints_.
  Column<uint8_t> varints_;
};

}  // namespace loupe
