#include "features/memory/chrome_trace.h"

#include "model/trace/sort_runs.h"
#include "rpc/json_stream.h"

namespace loupe {

std::string ChromeTraceOf(const OpenStep& open) {
  JsonStream out;
  out.Raw(R"({"displayTimeUnit":"ms","traceEvents":[)");
  std::string_view separator = "\n";
  const auto begin = [&](std::string_view phase, Bytes name, size_t device) -> JsonStream& {
    out.Raw(std::exchange(separator, ",\n")).Raw("{").Key("ph").Text(phase).Key("name").Text(name);
    // Perfetto keeps process 0 for the idle task.
    return out.Key("pid").Count(device + 1);
  };
  for (size_t device = 0; device < open.step.devices.size(); ++device) {
    begin("M", "process_name", device).Key("args").Raw("{");
    out.Key("name").Text(open.step.devices[device].name).Raw("}}");
    if (open.usage[device].peak_bytes == 0) continue;
    for (const auto [from_us, bytes] : open.usage[device].levels) {
      begin("C", "Memory", device).Key("ts").Int(from_us).Key("args").Raw("{");
      out.Key("bytes").Int(bytes).Raw("}}");
    }
  }
  // Nor does it allow two processes one thread id.
  std::vector<uint64_t> first_thread = {open.step.devices.size() + 1};
  for (uint32_t device = 0; device < open.step.devices.size(); ++device) {
    // One more takes the ops that have no row.
    const uint32_t rows = open.timeline->RowsOf(device);
    first_thread.push_back(first_thread.back() + rows + (rows == kMaxLaneRows ? 1 : 0));
  }
  std::vector<int64_t> starts;
  starts.reserve(open.step.ops.size());
  for (const StepOp& op : open.step.ops) starts.push_back(op.start_us);
  for (const uint32_t id : OrderOf(starts)) {
    const uint32_t row = std::min(open.timeline->layout.RowOf(id), kMaxLaneRows);
    const OpReport op = ReportOf(open.step.ops[id]);
    begin("X", op.name, op.device).Key("tid").Count(first_thread[op.device] + row);
    out.Key("cat").Text(op.type).Key("ts").Int(op.start_us).Key("dur").Int(op.duration_us);
    out.Key("args").Raw("{").Key("op").Text(op.type).Raw("}}");
  }
  return out.Raw("\n]}\n").Drain(SIZE_MAX).value_or("");
}

}  // namespace loupe
