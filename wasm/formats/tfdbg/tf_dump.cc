#include "formats/tfdbg/tf_dump.h"

#include <utility>

#include "base/diagnostics.h"
#include "base/download_mark.h"
#include "base/limits.h"
#include "base/text.h"
#include "formats/archive/packing.h"
#include "formats/tfdbg/decode_records.h"
#include "model/tensor/tensor_proto.h"
#include "proto/debug_event.pb.h"

namespace loupe {
namespace {

template <typename Record>
Result<Record> Read(const Dump& dump, const RecordPlace& place) {
  ASSIGN_OR_RETURN(const SharedBytes payload, dump.files.Read(place));
  Record record;
  if (!DecodeRecord(payload.bytes, record)) return dump.files.Undecodable(place);
  if (!record.storage) record.storage = payload.owner;
  return record;
}

Result<Tensor> DecodeAt(const Dump& dump, const RecordPlace& place, const SharedBytes& proto) {
  Result<Tensor> tensor = DecodeTensor(proto);
  if (!tensor) return dump.files.Within(place, tensor.problem());
  return tensor;
}

void FindUnknownOps(const Dump& dump, Diagnostics& found) {
  // Sites are numbered in order of first appearance, so one pass finds each one's first trace.
  uint32_t trace = 0;
  for (uint32_t site = 0; site < dump.traces.sites().size(); ++site) {
    const Op& op = dump.graphs.ops()[dump.traces.sites()[site].op];
    if (op.is_known) continue;
    while (dump.traces.site_id(trace) != site) ++trace;
    found.Report(dump.files.At(dump.traces.place(trace), "unknown_op",
                               "traces op '" + op.name +
                                   "', which the .graphs file lacks. It is listed without its "
                                   "type, inputs and stack."));
  }
}

// Any graph that lies deeper than Nesting() goes, or null.
const Graph* FindTooDeep(const std::vector<Graph>& graphs) {
  std::vector<uint32_t> level;
  for (uint32_t id = 0; id < graphs.size(); ++id) {
    if (graphs[id].outer == kNone) level.push_back(id);
  }
  for (size_t depth = 0; depth < kMaxGraphNesting && !level.empty(); ++depth) {
    for (const uint32_t id : std::exchange(level, {})) {
      level.insert(level.end(), graphs[id].inner.begin(), graphs[id].inner.end());
    }
  }
  return level.empty() ? nullptr : &graphs[level[0]];
}

}  // namespace

Result<TraceRecord> TfDump::ReadTrace(uint32_t trace) const {
  return Read<TraceRecord>(*this, traces.place(trace));
}

Result<ExecutionRecord> TfDump::ReadExecution(uint32_t execution) const {
  return Read<ExecutionRecord>(*this, executions[execution].place);
}

Result<std::vector<std::string>> TfDump::ReadSourceLines(uint32_t file) const {
  ASSIGN_OR_RETURN(const pb::DebugEvent event,
                   files.ReadMessage<pb::DebugEvent>(code.files()[file].place));
  const auto& lines = event.source_file().lines();
  return std::vector<std::string>(lines.begin(), lines.end());
}

Result<Tensor> TfDump::ReadTraceTensor(uint32_t trace) const {
  ASSIGN_OR_RETURN(const TraceRecord record, ReadTrace(trace));
  return DecodeAt(*this, traces.place(trace), {record.tensor, record.storage});
}

Result<Tensor> TfDump::ReadExecutionTensor(uint32_t execution, uint32_t position) const {
  ASSIGN_OR_RETURN(const ExecutionRecord record, ReadExecution(execution));
  if (position >= record.tensors.size()) return BadRequest("The execution has no such tensor.");
  return DecodeAt(*this, executions[execution].place, {record.tensors[position], record.storage});
}

std::vector<Problem> FindMissingRecords(const Dump& dump) {
  Diagnostics found;
  FindUnknownOps(dump, found);
  const std::string first_file = WithoutDownloadMark(WithoutGz(dump.files.path(0)));
  const std::string prefix = first_file.substr(0, first_file.rfind('.'));
  for (const Graph& graph : dump.graphs.graphs()) {
    if (graph.is_known) continue;
    found.Report({"unknown_graph", prefix + ".graphs", 0,
                  "other records refer to graph '" + graph.id +
                      "', which this file lacks. Its name and nesting are unknown."});
  }
  if (const Graph* graph = FindTooDeep(dump.graphs.graphs())) {
    found.Report({"too_large", prefix + ".graphs", 0,
                  "graph '" + graph->id + "' is nested over " + WithCommas(kMaxGraphNesting) +
                      " deep. The outermost graphs around it are left out."});
  }
  for (const Frame& frame : dump.code.frames()) {
    if (dump.code.FileOf(frame) != nullptr) continue;
    found.Report(
        {"unknown_frame", prefix + (frame.is_known ? ".source_files" : ".stack_frames"), 0,
         "a stack refers to a place that this file lacks. That frame is shown as unknown."});
  }
  return found.problems();
}

}  // namespace loupe
