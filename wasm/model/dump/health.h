// The health of a tensor: what a dump records about its NaNs, infinities and other elements.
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
enum class HealthLevel : uint8_t { kNothing, kFlag, kCounts, kSigns };

struct Health {
  HealthLevel level = HealthLevel::kNothing;
  Faults faults = 0;
  DType dtype = DType::kInvalid;  // Where recorded.
  uint64_t size = 0;              // From kCounts on.
  ValueCounts counts;             // As far as `level` goes. The range may be known at any level.

  bool has_signs() const { return level >= HealthLevel::kSigns; }
  bool has_range() const { return counts.min <= counts.max; }
};

// Whether two records could describe the same tensor, as far as their levels of detail tell.
bool CouldBeCopies(const Health& a, const Health& b);

// Reads the serialised TensorProto of an execution or a trace. Fails with "bad_tensor" if it is not
// what `mode` stores. The message is a noun phrase, for RecordFiles::Within().
Result<Health> ReadHealth(DebugMode mode, Bytes proto);

// The fast path of ReadHealth(). `doubles` are the raw float64 elements of the description, and are
// not checked: there must be as many as `mode` stores.
Health HealthOfDescription(DebugMode mode, const Bytes& doubles);

// What a record's stored tensor says of the shape of the value.
struct RecordedShape {
  std::optional<uint32_t> rank;
  // Every extent for FULL_TENSOR and from the PyTorch recorder, and the last six at most for SHAPE.
  // An invalid extent is -1.
  std::optional<Shape> extents;

  // The shape, if all of it is recorded.
  std::optional<Shape> whole() const {
    return extents && extents->size() == rank ? extents : std::nullopt;
  }
};

// `stored` is the tensor that a record in that `mode` holds.
RecordedShape ShapeIn(DebugMode mode, const Tensor& stored);

// An append-only column of Health, packed into about 12 bytes a row. faults() and level() are
// cheaper than unpacking a whole row.
class HealthColumn {
 public:
  void Append(const Health& health);
  void AppendCopyOf(uint32_t row) {
    tags_.Append(tags_[row]);
    starts_.Append(starts_[row]);
  }

  uint32_t size() const { return tags_.size(); }
  Faults faults(uint32_t row) const { return tags_[row] & kAnyFault; }
  HealthLevel level(uint32_t row) const { return static_cast<HealthLevel>(tags_[row] >> 5); }
  Health operator[](uint32_t row) const;

 private:
  static constexpr uint8_t kHasRange = 16;  // In a tag, between the faults and the level.

  void AppendVarint(uint64_t value);

  Column<uint8_t> tags_;
  Column<uint32_t> starts_;  // In varints_.
  Column<uint8_t> varints_;
};

}  // namespace loupe
