#include "debug/dump_reader.h"

#include "io/record_scanner.h"
#include "proto/debug_event.pb.h"

namespace loupe {
namespace {

DumpMetadata MetadataOf(const pb::DebugEvent& event) {
  const pb::DebugMetadata& metadata = event.debug_metadata();
  return {event.wall_time(), metadata.tensorflow_version(), metadata.file_version(),
          metadata.tfdbg_run_id()};
}

}  // namespace

void DumpReader::OnRecord(Bytes payload, const RecordPlace& place) {
  if (place.file != file_) {
    file_ = place.file;
    file_kind_ = ClassifyDumpFile(dump_.files.path(file_));
  }
  ++dump_.record_count;
  bool is_understood = false;
  if (file_kind_ == DumpFile::kTraces) {
    is_understood = AddTrace(payload, place);
  } else if (file_kind_ == DumpFile::kExecution) {
    is_understood = AddExecution(payload, place);
  } else {
    is_understood = AddOther(payload, place);
  }
  if (!is_understood) diagnostics_.Report(dump_.files.Undecodable(place));
}

size_t DumpReader::TakeExpected(Bytes data, uint64_t offset, uint32_t file) {
  if (file != file_ || file_kind_ != DumpFile::kTraces || moulds_.empty()) return 0;
  for (size_t done = 0;;) {
    const uint32_t site = dump_.traces.ExpectedSite();
    const TraceMould& mould = moulds_[site];
    if (!mould.form().Begins(data.substr(done))) return done;
    const char* payload = data.data() + done + kHeaderBytes;
    const uint32_t payload_bytes = mould.form().payload_bytes();
    dump_.traces.Append(site, TraceMould::WallTimeIn(payload), mould.HealthIn(payload),
                        {offset + done, payload_bytes, file});
    ++dump_.record_count;
    done += payload_bytes + kFramingBytes;
  }
}

bool DumpReader::AddTrace(Bytes payload, const RecordPlace& place) {
  const bool is_scanned = ScanRecord(payload, trace_);
  if (!is_scanned && !ParseRecord(payload, trace_)) return false;
  const std::optional<Health> health = HealthOf(trace_.mode, trace_.tensor, place);
  const uint32_t site = dump_.traces.InternSite(trace_, dump_.graphs);
  dump_.traces.Append(site, trace_.wall_time, health.value_or(Health{}), place);
  moulds_.resize(dump_.traces.sites().size());
  // Many sites are traced only once.
  const bool is_repeat = dump_.traces.sites()[site].trace_count > 1;
  if (is_scanned && health && is_repeat) moulds_[site].Learn(payload, trace_);
  return true;
}

bool DumpReader::AddExecution(Bytes payload, const RecordPlace& place) {
  if (!DecodeRecord(payload, execution_)) return false;
  healths_.clear();
  for (const Bytes tensor : execution_.tensors) {
    healths_.push_back(HealthOf(execution_.mode, tensor, place).value_or(Health{}));
  }
  const Bytes graph_id = execution_.graph_id;
  dump_.executions.Append(execution_, healths_, place,
                          graph_id.empty() ? kNone : dump_.graphs.InternGraph(graph_id),
                          dump_.code.InternStack(execution_.code_location));
  return true;
}

bool DumpReader::AddOther(Bytes payload, const RecordPlace& place) {
  pb::DebugEvent event;
  if (!Parse(payload, event)) return false;
  switch (event.what_case()) {
    case pb::DebugEvent::kDebugMetadata:
      if (!dump_.metadata) dump_.metadata = MetadataOf(event);
      return true;
    case pb::DebugEvent::kSourceFile:
      dump_.code.AddFile(event.source_file(), place);
      return true;
    case pb::DebugEvent::kStackFrameWithId:
      dump_.code.AddFrame(event.stack_frame_with_id(), event.wall_time());
      return true;
    case pb::DebugEvent::kDebuggedGraph:
      dump_.graphs.AddGraph(event.debugged_graph());
      return true;
    case pb::DebugEvent::kDebuggedDevice:
      dump_.devices[event.debugged_device().device_id()] = event.debugged_device().device_name();
      return true;
    case pb::DebugEvent::kGraphOpCreation: {
      const pb::GraphOpCreation& op = event.graph_op_creation();
      const uint32_t stack = dump_.code.InternStack(op.code_location().SerializeAsString());
      if (!dump_.graphs.AddOp(op, event.wall_time(), stack)) {
        diagnostics_.Report(dump_.files.At(
            place, "repeated_op",
            "creates op '" + op.op_name() + "' again in one graph. Traces use the later one."));
      }
      return true;
    }
    default:
      return false;
  }
}

std::optional<Health> DumpReader::HealthOf(DebugMode mode, Bytes tensor, const RecordPlace& place) {
  const Result<Health> health = ReadHealth(mode, tensor);
  if (health) return *health;
  diagnostics_.Report(dump_.files.Within(place, health.problem()));
  return std::nullopt;
}

std::optional<DumpMetadata> PeekDumpMetadata(Bytes head) {
  struct FirstMetadata final : RecordSink {
    void OnRecord(Bytes payload, const RecordPlace& /*place*/) override {
      pb::DebugEvent event;
      if (!found && Parse(payload, event) && event.has_debug_metadata()) found = MetadataOf(event);
    }
    std::optional<DumpMetadata> found;
  } sink;
  Diagnostics ignored;  // The full read reports them.
  RecordScanner scanner(0, "", sink, ignored);
  scanner.Begin(head.size());
  scanner.Feed(head);
  return sink.found;
}

}  // namespace loupe
