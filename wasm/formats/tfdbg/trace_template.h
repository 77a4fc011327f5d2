// The form of one site's traces, for those that differ only in their time and their description.
#pragma once

#include <utility>
#include <vector>

#include "formats/tfdbg/decode_records.h"
#include "io/record_template.h"
#include "io/wire.h"
#include "model/dump/health.h"
#include "model/tensor/tensor_proto.h"

namespace loupe {

// A RecordTemplate for the traces of one TraceSite. They differ only in their wall time and in the
// vector that describes the tensor's health.
class TraceTemplate {
 public:
  // Makes `payload` the template. `record` must be what ScanRecord() made of it, and its health
  // must have been readable. Does nothing if the payload is not laid out as writers lay it out.
  void Learn(Bytes payload, const TraceRecord& record) {
    if (record.mode == DebugMode::kFullTensor || record_template_.Matches(payload)) return;
    WireReader in(payload);
    if (in.Key() != Fixed64Field(1)) return;
    const Bytes wall_time = in.Take(sizeof(double));
    if (in.Key() == Fixed64Field(1)) return;
    in.Delimited();
    if (in.more()) return;
    ScannedTensor tensor;
    if (StoresDescription(record.mode) &&
        !(ScanTensor(record.tensor, tensor) && tensor.dtype == DType::kFloat64)) {
      return;
    }
    mode_ = record.mode;
    description_at_ = tensor.elements.empty() ? 0 : tensor.elements.data() - payload.data();
    description_.assign(tensor.elements.size() / sizeof(double), 0);
    described_trace_ = kNone;
    record_template_.Learn(payload, {{wall_time}, {tensor.elements}});
  }

  const RecordTemplate& record_template() const { return record_template_; }

  // These require a payload that matches record_template().
  static double WallTimeIn(const char* payload) { return Load<double>(payload + 1); }

  Health HealthIn(const char* payload) const {
    return HealthOfDescription(
        mode_, Bytes(payload + description_at_, description_.size() * sizeof(double)));
  }

  // Notes the description in the payload of `trace`. Returns the trace of the call before if that
  // had the same, as it has for most weights and constants, and else kNone.
  uint32_t NoteDescription(const char* payload, uint32_t trace) {
    const char* at = payload + description_at_;
    uint64_t difference = 0;
    for (uint64_t& bits : description_) {
      difference |= std::exchange(bits, Load<uint64_t>(at)) ^ Load<uint64_t>(at);
      at += sizeof(bits);
    }
    const uint32_t before = std::exchange(described_trace_, trace);
    return difference == 0 ? before : kNone;
  }

 private:
  RecordTemplate record_template_;
  DebugMode mode_{};
  size_t description_at_ = 0;
  std::vector<uint64_t> description_;  // The bits of each double, in described_trace_.
  uint32_t described_trace_ = kNone;
};

}  // namespace loupe
