#include "formats/tfdbg/dump_reader.h"

#include "formats/archive/packing.h"
#include "io/record_scanner.h"
#include "proto/debug_event.pb.h"

namespace loupe {
namespace {

DumpMetadata MetadataOf(const pb::DebugEvent& event) {
  const pb::DebugMetadata& metadata = event.debug_metadata();
  return {.wall_time = event.wall_time(),
          .tensorflow_version = metadata.tensorflow_version(),
          .file_version = metadata.file_version(),
          .run_id = metadata.tfdbg_run_id(),
          .framework = metadata.framework(),
          .framework_version = metadata.framework_version()};
}

void AddMetadata(const pb::DebugEvent& event, Dump& dump) {
  if (!dump.metadata) dump.metadata = MetadataOf(event);
  const pb::DebugMetadata& latest = event.debug_metadata();
  dump.metadata->notes.assign(latest.notes().begin(), latest.notes().end());
  dump.metadata->gaps.assign(latest.gaps().begin(), latest.gaps().end());
}

Role RoleNamed(Bytes name) {
  if (name == "layer") return Role::kLayer;
  if (name == "loss") return Role::kLoss;
  if (name == "metric") return Role::kMetric;
  if (name == "optimizer") return Role::kOptimizer;
  return name == "loading" ? Role::kLoading : Role::kNone;
}

OpContext ContextFrom(const pb::CodeLocation::Context& context) {
  // The path of a module in a Sequential is a mere number, so the class is given as well.
  const std::string& path = context.module_path();
  return {.role = RoleNamed(context.role()),
          .name = path.empty() ? context.class_name() : path + " (" + context.class_name() + ")",
          .phase = context.is_evaluation() ? Phase::kEvaluation : Phase::kUnknown,
          .is_built_in = context.is_built_in(),
          .is_gradient = context.is_gradient(),
          .gradient_of = context.gradient_of(),
          .variable = context.variable()};
}

// Takes a serialised CodeLocation. A malformed one is an empty stack.
uint32_t InternStack(Bytes code_location, Code& code) {
  return code.InternStack(code_location, [&] {
    Stack stack;
    if (pb::CodeLocation location; Parse(code_location, location)) {
      stack.host = location.host_name();
      stack.context = ContextFrom(location.context());
      for (const auto& id : location.stack_frame_ids())
        stack.frames.push_back(code.InternFrame(id));
    }
    return stack;
  });
}

void AddSourceFile(const pb::SourceFile& file, const RecordPlace& place, Code& code) {
  code.AddFile(
      {file.host_name(), file.file_path(), place, static_cast<uint32_t>(file.lines_size())});
}

void AddFrame(const pb::StackFrame& frame, double wall_time, Code& code) {
  const auto& at = frame.file_line_col();
  code.AddFrame(frame.id(),
                {true, wall_time, static_cast<uint32_t>(at.file_index()), at.line(), at.func()});
}

// Returns false if it repeats a name.
bool AddOp(const pb::GraphOpCreation& op, double wall_time, Dump& dump) {
  return dump.graphs.AddOp(
      {.is_known = true,
       .graph = dump.graphs.InternGraph(op.graph_id()),
       .name = op.op_name(),
       .type = op.op_type(),
       .device = op.device_name(),
       .wall_time = wall_time,
       .stack = InternStack(op.code_location().SerializeAsString(), dump.code),
       .input_names = {op.input_names().begin(), op.input_names().end()},
       .output_tensor_ids = {op.output_tensor_ids().begin(), op.output_tensor_ids().end()}});
}

}  // namespace

void DumpReader::OnRecord(Bytes payload, const RecordPlace& place) {
  if (place.file != file_) {
    file_ = place.file;
    file_kind_ = ClassifyDumpFile(WithoutGz(dump_.files.path(file_)));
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
  if (file != file_ || file_kind_ != DumpFile::kTraces || templates_.empty()) return 0;
  for (size_t done = 0;;) {
    const uint32_t site = dump_.traces.ExpectedSite();
    TraceTemplate& trace_template = templates_[site];
    if (!trace_template.record_template().MatchesStartOf(data.substr(done))) return done;
    const char* payload = data.data() + done + kHeaderBytes;
    const uint32_t payload_bytes = trace_template.record_template().payload_bytes();
    const RecordPlace place{offset + done, payload_bytes, file};
    const double wall_time = TraceTemplate::WallTimeIn(payload);
    const uint32_t alike = trace_template.NoteDescription(payload, dump_.traces.size());
    if (alike != kNone) {
      dump_.traces.AppendLike(site, wall_time, alike, place);
    } else {
      dump_.traces.Append(site, wall_time, trace_template.HealthIn(payload), place);
    }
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
  templates_.resize(dump_.traces.sites().size());
  // Many sites are traced only once.
  const bool is_repeat = dump_.traces.sites()[site].trace_count > 1;
  if (is_scanned && health && is_repeat) templates_[site].Learn(payload, trace_);
  return true;
}

bool DumpReader::AddExecution(Bytes payload, const RecordPlace& place) {
  if (!DecodeRecord(payload, execution_)) return false;
  healths_.clear();
  for (const Bytes tensor : execution_.tensors) {
    healths_.push_back(HealthOf(execution_.mode, tensor, place).value_or(Health{}));
  }
  const Bytes graph_id = execution_.graph_id;
  const auto forward = executions_by_output_.find(execution_.forward_id);
  dump_.executions.Append(execution_, healths_, place,
                          graph_id.empty() ? kNone : dump_.graphs.InternGraph(graph_id),
                          InternStack(execution_.code_location, dump_.code),
                          forward == executions_by_output_.end() ? kNone : forward->second);
  if (execution_.step != 0 && !execution_.output_ids.empty() && execution_.output_ids[0] != 0) {
    executions_by_output_[execution_.output_ids[0]] = dump_.executions.size() - 1;
  }
  return true;
}

bool DumpReader::AddOther(Bytes payload, const RecordPlace& place) {
  pb::DebugEvent event;
  if (!Parse(payload, event)) return false;
  switch (event.what_case()) {
    case pb::DebugEvent::kDebugMetadata:
      AddMetadata(event, dump_);
      return true;
    case pb::DebugEvent::kSourceFile:
      AddSourceFile(event.source_file(), place, dump_.code);
      return true;
    case pb::DebugEvent::kStackFrameWithId:
      AddFrame(event.stack_frame_with_id(), event.wall_time(), dump_.code);
      return true;
    case pb::DebugEvent::kDebuggedGraph: {
      const pb::DebuggedGraph& graph = event.debugged_graph();
      dump_.graphs.AddGraph(graph.graph_id(), graph.graph_name(), graph.outer_context_id());
      return true;
    }
    case pb::DebugEvent::kDebuggedDevice:
      dump_.devices[event.debugged_device().device_id()] = event.debugged_device().device_name();
      return true;
    case pb::DebugEvent::kGraphOpCreation: {
      const pb::GraphOpCreation& op = event.graph_op_creation();
      if (!AddOp(op, event.wall_time(), dump_)) {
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
