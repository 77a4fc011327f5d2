// The form of one tag's events, for those that are a wall time, a step and one scalar.
#pragma once

#include <cstdint>

#include "formats/tfevents/scalar_scan.h"
#include "io/record_template.h"
#include "io/wire.h"

namespace loupe {

// A RecordTemplate for the events of one tag that hold only a wall time, a step and one scalar.
class ScalarTemplate {
 public:
  // Makes `payload` the template. `scanned` must be what ScanScalarEvent() made of it. Does nothing
  // unless it is laid out as writers lay it out: the wall time, the step unless that is 0, and the
  // summary.
  void Learn(Bytes payload, const ScalarEvent& scanned) {
    if (scanned.scalars.size() != 1 || record_template_.Matches(payload)) return;
    WireReader in(payload);
    if (in.Key() != Fixed64Field(1)) return;
    const Bytes wall_time = in.Take(sizeof(double));
    Bytes step;
    uint32_t key = in.Key();
    if (key == VarintField(2)) {
      size_t end = kStepAt;
      while ((payload[end] & 0x80) != 0) ++end;
      step = in.Take(end + 1 - kStepAt);
      key = in.Key();
    }
    if (key != BytesField(5) || step.size() > kLongestStep) return;
    in.Delimited();
    if (in.more()) return;
    const ScannedScalar& scalar = scanned.scalars[0];
    dtype_ = scalar.dtype;
    step_bytes_ = step.size();
    short_step_bits_ = step_bytes_ < sizeof(uint32_t) ? (1U << 8 * step_bytes_) - 1 : UINT32_MAX;
    number_at_ = scalar.number_at - payload.data();
    const Bytes number(scalar.number_at,
                       dtype_ == DType::kFloat32 ? sizeof(float) : sizeof(double));
    record_template_.Learn(payload, {{wall_time}, {step, 0x7F}, {number}});
  }

  const RecordTemplate& record_template() const { return record_template_; }
  uint32_t record_bytes() const { return record_template_.payload_bytes() + kFramingBytes; }
  DType dtype() const { return dtype_; }

  // These require a payload that matches record_template().
  static double WallTimeIn(const char* payload) { return Load<double>(payload + 1); }

  int64_t StepIn(const char* payload) const {
    // Joins the 7-bit groups of a short varint all at once. A payload is always long enough.
    if (step_bytes_ <= sizeof(uint32_t)) {
      const uint32_t bytes = Load<uint32_t>(payload + kStepAt) & short_step_bits_;
      const uint32_t pairs = (bytes & 0x007F007F) | (bytes & 0x7F007F00) >> 1;
      return (pairs & 0xFFFF) | (pairs >> 16) << 14;
    }
    int64_t step = 0;
    for (size_t i = step_bytes_; i-- > 0;) step = step << 7 | (payload[kStepAt + i] & 0x7F);
    return step;
  }

  double NumberIn(const char* payload) const {
    const char* at = payload + number_at_;
    return dtype_ == DType::kFloat32 ? Load<float>(at) : Load<double>(at);
  }

 private:
  static constexpr size_t kStepAt = 1 + sizeof(double) + 1;
  static constexpr size_t kLongestStep = 9;  // Only a negative step takes more.

  RecordTemplate record_template_;
  size_t step_bytes_ = 0;
  uint32_t short_step_bits_ = 0;
  size_t number_at_ = 0;
  DType dtype_ = DType::kInvalid;
};

}  // namespace loupe
