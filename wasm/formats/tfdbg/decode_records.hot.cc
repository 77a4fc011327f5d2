#include "formats/tfdbg/decode_records.h"

#include <deque>
#include <string>

#include "io/wire.h"
#include "proto/debug_event.pb.h"

namespace loupe {
namespace {

constexpr uint32_t kExecutionField = 9;
constexpr uint32_t kTraceField = 10;

// Returns a reader of the DebugEvent's one message, which has failed if there is anything else.
WireReader ScanEnvelope(Bytes payload, uint32_t field, double& wall_time) {
  Bytes body;
  WireReader in(payload);
  wall_time = 0;
  while (in.more()) {
    const uint32_t key = in.Key();
    if (key == Fixed64Field(1)) {
      wall_time = in.Fixed<double>();
    } else if (key == BytesField(field)) {
      in.DelimitedOnce(body);
    } else {
      in.Fail();
    }
  }
  WireReader reader(body);
  if (!in.ok() || body.data() == nullptr) reader.Fail();
  return reader;
}

template <typename Integer>
void ScanPacked(WireReader& in, std::vector<int64_t>& out) {
  WireReader packed(in.Delimited());
  while (packed.more()) out.push_back(static_cast<Integer>(packed.Varint()));
  if (!packed.ok()) in.Fail();
}

struct Parsed {
  pb::DebugEvent event;
  std::deque<std::string> serialised;

  Bytes Keep(const google::protobuf::MessageLite& message) {
    return serialised.emplace_back(message.SerializeAsString());
  }
};

}  // namespace

bool ScanRecord(Bytes payload, TraceRecord& record) {
  record = {};
  WireReader in = ScanEnvelope(payload, kTraceField, record.wall_time);
  while (in.more()) {
    switch (in.Key()) {
      case BytesField(1):
        record.graph_id = in.Delimited();
        break;
      case BytesField(2):
        record.op_name = in.Delimited();
        break;
      case VarintField(3):
        record.slot = static_cast<int32_t>(in.Varint());
        break;
      case VarintField(4):
        record.mode = static_cast<DebugMode>(in.Varint());
        break;
      case BytesField(5):
        in.DelimitedOnce(record.tensor);
        break;
      case BytesField(6):
        record.device = in.Delimited();
        break;
      default:
        return false;
    }
  }
  return in.ok();
}

bool ScanRecord(Bytes payload, ExecutionRecord& record) {
  record.op_type = record.graph_id = record.code_location = {};
  record.num_outputs = 0;
  record.mode = {};
  record.step = 0;
  record.forward_id = 0;
  for (auto* ids : {&record.input_ids, &record.output_ids, &record.output_device_ids}) ids->clear();
  record.tensors.clear();
  record.storage.reset();
  WireReader in = ScanEnvelope(payload, kExecutionField, record.wall_time);
  while (in.more()) {
    switch (in.Key()) {
      case BytesField(1):
        record.op_type = in.Delimited();
        break;
      case VarintField(2):
        record.num_outputs = static_cast<int32_t>(in.Varint());
        break;
      case BytesField(3):
        record.graph_id = in.Delimited();
        break;
      case BytesField(4):
        ScanPacked<int64_t>(in, record.input_ids);
        break;
      case BytesField(5):
        ScanPacked<int64_t>(in, record.output_ids);
        break;
      case VarintField(6):
        record.mode = static_cast<DebugMode>(in.Varint());
        break;
      case BytesField(7):
        record.tensors.push_back(in.Delimited());
        break;
      case BytesField(8):
        in.DelimitedOnce(record.code_location);
        break;
      case BytesField(9):
        ScanPacked<int32_t>(in, record.output_device_ids);
        break;
      case VarintField(14):
        record.step = static_cast<uint32_t>(in.Varint());
        break;
      case VarintField(15):
        record.forward_id = static_cast<int64_t>(in.Varint());
        break;
      default:
        return false;
    }
  }
  return in.ok();
}

bool ParseRecord(Bytes payload, TraceRecord& record) {
  const auto parsed = std::make_shared<Parsed>();
  if (!Parse(payload, parsed->event) || !parsed->event.has_graph_execution_trace()) return false;
  const pb::GraphExecutionTrace& trace = parsed->event.graph_execution_trace();
  record = {parsed->event.wall_time(),
            trace.tfdbg_context_id(),
            trace.op_name(),
            trace.device_name(),
            trace.output_slot(),
            static_cast<DebugMode>(trace.tensor_debug_mode()),
            parsed->Keep(trace.tensor_proto()),
            parsed};
  return true;
}

bool ParseRecord(Bytes payload, ExecutionRecord& record) {
  const auto parsed = std::make_shared<Parsed>();
  if (!Parse(payload, parsed->event) || !parsed->event.has_execution()) return false;
  const pb::Execution& execution = parsed->event.execution();
  const auto copy = [](const auto& ids) { return std::vector<int64_t>(ids.begin(), ids.end()); };
  record = {parsed->event.wall_time(),
            execution.op_type(),
            execution.graph_id(),
            parsed->Keep(execution.code_location()),
            execution.num_outputs(),
            static_cast<DebugMode>(execution.tensor_debug_mode()),
            copy(execution.input_tensor_ids()),
            copy(execution.output_tensor_ids()),
            copy(execution.output_tensor_device_ids()),
            {},
            parsed,
            execution.step(),
            execution.forward_tensor_id()};
  for (const auto& tensor : execution.tensor_protos())
    record.tensors.push_back(parsed->Keep(tensor));
  return true;
}

}  // namespace loupe
