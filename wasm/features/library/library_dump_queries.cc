// A dump's graphs and code as the library gives them.
#include "features/debugger/value_lookup.h"
#include "features/library/library_tensor.h"
#include "workspace/scope.h"

namespace loupe {
namespace {

struct DumpedGraph {
  std::string id;
  std::string name;
  std::optional<std::string> outer_id;
  std::vector<std::string> inner_ids;
  LOUPE_FIELDS(DumpedGraph, id, name, outer_id, inner_ids)
};

struct DumpedFile {
  std::string host_name;
  std::string path;
  LOUPE_FIELDS(DumpedFile, host_name, path)
};

struct DumpedDevice {
  int32_t id = 0;
  std::string name;
  LOUPE_FIELDS(DumpedDevice, id, name)
};

struct DumpInfo {
  std::string tensorflow_version;
  std::string run_id;
  std::optional<double> start_time;
  uint32_t executions = 0;
  uint32_t traces = 0;
  uint32_t ops = 0;
  std::vector<DumpedGraph> graphs;
  std::vector<DumpedFile> files;
  std::vector<DumpedDevice> devices;
  LOUPE_FIELDS(DumpInfo, tensorflow_version, run_id, start_time, executions, traces, ops, graphs,
               files, devices)
};

Result<DumpInfo> InfoOfDump(const Scope& scope, const Nothing& /*arguments*/) {
  const Dump& dump = scope.dump();
  DumpInfo info{.executions = dump.executions.size(),
                .traces = dump.traces.size(),
                .ops = static_cast<uint32_t>(dump.graphs.ops_in_file_order().size())};
  if (dump.metadata) {
    info.tensorflow_version = dump.metadata->tensorflow_version;
    info.run_id = dump.metadata->run_id;
    info.start_time = dump.metadata->wall_time;
  }
  const std::vector<Graph>& graphs = dump.graphs.graphs();
  for (const uint32_t id : dump.graphs.graphs_in_file_order()) {
    const Graph& graph = graphs[id];
    DumpedGraph& out = info.graphs.emplace_back(DumpedGraph{graph.id, graph.name});
    if (graph.outer != kNone) out.outer_id = graphs[graph.outer].id;
    for (const uint32_t inner : graph.inner) out.inner_ids.push_back(graphs[inner].id);
  }
  for (const SourceFile& file : dump.code.files()) info.files.push_back({file.host, file.path});
  for (const auto& [id, name] : dump.devices) info.devices.push_back({id, name});
  return info;
}

struct DumpedConsumer {
  int32_t output_slot = 0;
  std::string op_name;
  uint32_t input_slot = 0;
  LOUPE_FIELDS(DumpedConsumer, output_slot, op_name, input_slot)
};

struct DumpedOp {
  uint32_t index = 0;
  double wall_time = 0;
  std::string graph_id;
  std::string op_type;
  std::string op_name;
  std::string device_name;
  std::vector<std::string> input_names;
  std::vector<int32_t> output_tensor_ids;
  std::vector<DumpedConsumer> consumers;
  LOUPE_FIELDS(DumpedOp, index, wall_time, graph_id, op_type, op_name, device_name, input_names,
               output_tensor_ids, consumers)
};

struct OpSearch {
  IndexRange range;  // Of all ops. The reply covers the whole of it.
  std::optional<std::string> op_type;
  std::optional<std::string> graph_id;
  LOUPE_FIELDS(OpSearch, range, op_type, graph_id)
};

Result<std::vector<DumpedOp>> Ops(const Scope& scope, const OpSearch& search) {
  const Graphs& graphs = scope.dump().graphs;
  std::vector<DumpedOp> found;
  const uint32_t end = PageEnd(search.range, graphs.ops_in_file_order().size(), UINT32_MAX);
  for (uint32_t index = search.range.begin; index < end; ++index) {
    const uint32_t id = graphs.ops_in_file_order()[index];
    const Op& op = graphs.ops()[id];
    const std::string& graph_id = graphs.graphs()[op.graph].id;
    if (search.op_type && search.op_type != op.type) continue;
    if (search.graph_id && search.graph_id != graph_id) continue;
    found.push_back({index, op.wall_time, graph_id, op.type, op.name, op.device, op.input_names,
                     op.output_tensor_ids});
    for (const Consumer& consumer : FlowOf(scope).wiring().consumers(id)) {
      found.back().consumers.push_back(
          {consumer.slot, graphs.ops()[consumer.op].name, consumer.input});
    }
  }
  return found;
}

enum class StackOwner { kOp, kExecution, kTrace };
LOUPE_ENUM(StackOwner, "op, execution, trace")

struct StackRequest {
  StackOwner owner = StackOwner::kOp;
  uint32_t index = 0;
  LOUPE_FIELDS(StackRequest, owner, index)
};

struct DumpedFrame {
  std::string host_name;
  std::optional<std::string> path;
  int32_t line = 0;
  std::string function_name;
  LOUPE_FIELDS(DumpedFrame, host_name, path, line, function_name)
};

uint32_t StackIdOf(const Scope& scope, const StackRequest& request) {
  const Dump& dump = scope.dump();
  if (request.owner == StackOwner::kOp) {
    const std::vector<uint32_t>& ops = dump.graphs.ops_in_file_order();
    return dump.graphs.ops()[ops[Scope::Checked(request.index, ops.size(), "op")]].stack;
  }
  const bool is_trace = request.owner == StackOwner::kTrace;
  return StackOf(dump, CheckedValue(scope, is_trace ? TraceValue(request.index)
                                                    : EagerValue(request.index, 0)));
}

Result<std::vector<DumpedFrame>> Frames(const Scope& scope, const StackRequest& request) {
  const Code& code = scope.dump().code;
  const uint32_t id = StackIdOf(scope, request);
  std::vector<DumpedFrame> frames;
  if (id == kNone) return frames;
  for (const uint32_t frame_id : code.stacks()[id].frames) {
    const Frame& frame = code.frames()[frame_id];
    frames.push_back({code.stacks()[id].host, std::nullopt, frame.line, frame.function});
    if (const SourceFile* file = code.FileOf(frame)) frames.back().path = file->path;
  }
  return frames;
}

struct FileIndex {
  uint32_t index = 0;
  LOUPE_FIELDS(FileIndex, index)
};

Result<std::vector<std::string>> Lines(const Scope& scope, const FileIndex& file) {
  const Dump& dump = scope.dump();
  return dump.ReadSourceLines(Scope::Checked(file.index, dump.code.files().size(), "file"));
}

const QueryGroup kLibraryDumpQueries([](QueryTable& table) {
  table.Add("library.dump", InfoOfDump);
  table.Add("library.ops", Ops);
  table.Add("library.stack", Frames);
  table.Add("library.source", Lines);
});

}  // namespace
}  // namespace loupe
