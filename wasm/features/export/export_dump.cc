#include "features/debugger/value_lookup.h"
#include "features/export/export.h"
#include "model/dump/value.h"
#include "model/tensor/tensor_proto.h"

namespace loupe {
namespace {

template <typename Ids>
void WriteIdsOrNull(const Ids& ids, JsonStream& out) {
  ids.empty() ? out.Raw("null") : out.Array(ids, [&out](int64_t id) { out.Int(id); });
}

void WriteStack(const Code& code, uint32_t stack, JsonStream& out) {
  out.Key("host_name").Text(code.stacks()[stack].host);
  out.Key("stack_trace").Array(code.stacks()[stack].frames, [&](uint32_t id) {
    const Frame& frame = code.frames()[id];
    const SourceFile* file = code.FileOf(frame);
    out.Raw("[").Text(file != nullptr ? Bytes(file->path) : "<unknown>").Raw(",");
    out.Int(frame.line).Raw(",").Text(frame.function).Raw("]");
  });
}

// A stored tensor that cannot be decoded is null. Reading the dump has reported it.
void WriteStored(DebugMode mode, const SharedBytes& proto, JsonStream& out) {
  const Result<Tensor> tensor = DecodeTensor(proto);
  if (!tensor) {
    out.Raw("null");
  } else if (mode == DebugMode::kFullTensor) {
    WriteTensor(*tensor, out);
  } else {
    WriteElements(*tensor, out);
  }
}

bool WriteSourceFile(const Scope& scope, uint32_t index, JsonStream& out) {
  const SourceFile& file = scope.dump().code.files()[index];
  out.Raw("{").Key("host_name").Text(file.host).Key("file_path").Text(file.path).Key("lines");
  const bool is_done = WriteOrNull(
      scope.unit(), scope.dump().ReadSourceLines(index), out,
      [&out](const auto& lines) { out.Array(lines, [&out](Bytes line) { out.Text(line); }); });
  out.Raw("}");
  return is_done;
}

bool WriteDumpGraph(const Scope& scope, uint32_t index, JsonStream& out) {
  const std::vector<Graph>& graphs = scope.dump().graphs.graphs();
  const Graph& graph = graphs[scope.dump().graphs.graphs_in_file_order()[index]];
  out.Raw("{").Key("graph_id").Text(graph.id).Key("name").TextOrNull(graph.name);
  out.Key("outer_graph_id").TextOrNull(graph.outer == kNone ? Bytes() : graphs[graph.outer].id);
  out.Key("inner_graph_ids").Array(graph.inner, [&](uint32_t inner) {
    out.Text(graphs[inner].id);
  });
  out.Raw("}");
  return true;
}

bool WriteOp(const Scope& scope, uint32_t index, JsonStream& out) {
  const Graphs& graphs = scope.dump().graphs;
  const uint32_t id = graphs.ops_in_file_order()[index];
  const Op& op = graphs.ops()[id];
  out.Raw("{").Key("wall_time").Float(op.wall_time);
  out.Key("graph_id").Text(graphs.graphs()[op.graph].id);
  out.Key("op_type").Text(op.type).Key("op_name").Text(op.name);
  out.Key("device_name").TextOrNull(op.device).Key("input_names");
  op.input_names.empty() ? out.Raw("null")
                         : out.Array(op.input_names, [&out](Bytes name) { out.Text(name); });
  WriteIdsOrNull(op.output_tensor_ids, out.Key("output_tensor_ids"));
  out.Key("consumers").Array(FlowOf(scope).wiring().consumers(id), [&](const Consumer& consumer) {
    out.Raw("[").Int(consumer.slot).Raw(",").Text(graphs.ops()[consumer.op].name).Raw(",");
    out.Count(consumer.input).Raw("]");
  });
  WriteStack(scope.dump().code, op.stack, out);
  out.Raw("}");
  return true;
}

bool WriteExecution(const Scope& scope, uint32_t index, JsonStream& out) {
  const Dump& dump = scope.dump();
  return WriteOrNull(
      scope.unit(), dump.ReadExecution(index), out, [&](const ExecutionRecord& record) {
        out.Raw("{").Key("wall_time").Float(record.wall_time).Key("op_type").Text(record.op_type);
        out.Key("graph_id").Text(record.graph_id);
        out.Key("tensor_debug_mode").Int(static_cast<int32_t>(record.mode));
        WriteIdsOrNull(record.input_ids, out.Key("input_tensor_ids"));
        WriteIdsOrNull(record.output_ids, out.Key("output_tensor_ids"));
        WriteIdsOrNull(record.output_device_ids, out.Key("output_tensor_device_ids"));
        const auto write = [&](Bytes proto) {
          WriteStored(record.mode, {proto, record.storage}, out);
        };
        out.Key("debug_tensor_values");
        const bool is_described = StoresDescription(record.mode) && !record.tensors.empty();
        is_described ? out.Array(record.tensors, write) : out.Raw("null");
        if (record.mode == DebugMode::kFullTensor)
          out.Key("tensor_values").Array(record.tensors, write);
        WriteStack(dump.code, dump.executions[index].stack, out);
        out.Raw("}");
      });
}

bool WriteTrace(const Scope& scope, uint32_t index, JsonStream& out) {
  const Dump& dump = scope.dump();
  return WriteOrNull(scope.unit(), dump.ReadTrace(index), out, [&](const TraceRecord& record) {
    const Op& op = dump.OpOfTrace(index);
    out.Raw("{").Key("wall_time").Float(record.wall_time).Key("op_name").Text(record.op_name);
    out.Key("output_slot").Int(record.slot);
    out.Key("tensor_debug_mode").Int(static_cast<int32_t>(record.mode));
    out.Key("graph_id").Text(record.graph_id);
    out.Key("graph_ids").Array(dump.graphs.Nesting(op.graph), [&](uint32_t graph) {
      out.Text(dump.graphs.graphs()[graph].id);
    });
    out.Key("op_type").TextOrNull(op.type).Key("tensor_id");
    const auto slot = static_cast<uint32_t>(record.slot);
    slot < op.output_tensor_ids.size() ? out.Int(op.output_tensor_ids[slot]) : out.Raw("null");
    out.Key("device_name").TextOrNull(record.device).Key("debug_tensor_value");
    if (!StoresDescription(record.mode)) out.Raw("null");
    if (record.mode == DebugMode::kFullTensor) out.Key("tensor_value");
    if (record.mode != DebugMode::kNoTensor) {
      WriteStored(record.mode, {record.tensor, record.storage}, out);
    }
    out.Raw("}");
  });
}

bool WriteAlert(const Scope& scope, uint32_t index, JsonStream& out) {
  const Dump& dump = scope.dump();
  const uint32_t of_traces = dump.traces.alerts().size();
  const Value value = index < of_traces
                          ? TraceValue(dump.traces.alerts()[index])
                          : StoredRowValue(dump, dump.executions.alerts()[index - of_traces]);
  const Health health = HealthOf(dump, value);
  const auto write_if = [&out](const char* key, bool is_known, uint64_t count) {
    is_known ? out.Key(key).Count(count) : out.Key(key).Raw("null");
  };
  out.Raw("{").Key("wall_time").Float(WallTimeOf(dump, value));
  out.Key("op_type").TextOrNull(TypeOf(dump, value));
  out.Key("output_slot").Int(static_cast<int32_t>(SiteOf(dump, value).slot));
  const bool is_counted = health.level >= HealthLevel::kCounts;
  write_if("size", is_counted, health.size);
  write_if("num_neg_inf", is_counted, health.counts.neg_inf);
  write_if("num_pos_inf", is_counted, health.counts.pos_inf);
  write_if("num_nan", is_counted, health.counts.nan);
  write_if("execution_index", !value.is_trace(), value.index);
  write_if("graph_execution_trace_index", value.is_trace(), value.index);
  out.Raw("}");
  return true;
}

}  // namespace

void ExportDump(const Scope& scope, JsonStream& out) {
  const Dump& dump = scope.dump();
  const DumpMetadata metadata = dump.metadata.value_or(DumpMetadata{});
  out.Raw("{").Key("name").Text(scope.unit().plan().name);
  out.Key("tensorflow_version").Text(metadata.tensorflow_version);
  out.Key("tfdbg_run_id").Text(metadata.run_id).Key("file_version").Text(metadata.file_version);
  out.Key("starting_wall_time");
  dump.metadata ? out.Float(metadata.wall_time) : out.Raw("null");
  out.Key("devices").Raw("{");
  for (const auto& [id, name] : dump.devices) out.Key(std::to_string(id)).Text(name);
  out.Raw("}");

  const auto list = [&](const char* key, uint64_t count,
                        bool (*write)(const Scope&, uint32_t, JsonStream&)) {
    out.Key(key).ArrayLater(count, [scope, write](JsonStream& item, uint64_t index) {
      return write(scope, static_cast<uint32_t>(index), item);
    });
  };
  list("source_files", dump.code.files().size(), WriteSourceFile);
  list("graphs", dump.graphs.graphs_in_file_order().size(), WriteDumpGraph);
  list("graph_ops", dump.graphs.ops_in_file_order().size(), WriteOp);
  list("executions", dump.executions.size(), WriteExecution);
  list("graph_execution_traces", dump.traces.size(), WriteTrace);
  list("alerts", dump.traces.alerts().size() + dump.executions.alerts().size(), WriteAlert);
  out.Raw("}");
}

}  // namespace loupe
