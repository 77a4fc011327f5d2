// The form of one site's traces, for those that differ only in their time and their description.
#pragma once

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
    description_bytes_ = tensor.elements.size();
    record_template_.Learn(payload, {{wall_time}, {tensor.elements}});
  }

  const RecordTemplate& record_template() const { return record_template_; }

  // These require a payload that matches record_template().
  static double WallTimeIn(const char* payload) { return Load<double>(payload + 1); }

  Health HealthIn(const char* payload) const {
    return HealthOfDescription(mode_, Bytes(payload + description_at_, description_bytes_));
  }

 private:
  RecordTemplate record_template_;
  DebugMode mode_{};
  size_t description_at_ = 0;
  size_t description_bytes_ = 0;
};

}  // namespace loupe
