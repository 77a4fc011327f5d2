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

bool DumpReader::AddTrace(Bytes payload, const RecordPlace& place) {
  if (!DecodeRecord(payload, trace_)) return false;
  dump_.traces.Append(trace_, HealthOf(trace_.mode, trace_.tensor, place), place, dump_.graphs);
  return true;
}

bool DumpReader::AddExecution(Bytes payload, const RecordPlace& place) {
  if (!DecodeRecord(payload, execution_)) return false;
  healths_.clear();
  for (const Bytes tensor : execution_.tensors) {
    healths_.push_back(HealthOf(execution_.mode, tensor, place));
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

Health DumpReader::HealthOf(DebugMode mode, Bytes tensor, const RecordPlace& place) {
  const Result<Health> health = ReadHealth(mode, tensor);
  if (health) return *health;
  diagnostics_.Report(dump_.files.Within(place, health.problem()));
  return {};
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
