#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/result.h"
#include "debug/code.h"
#include "debug/executions.h"
#include "debug/graphs.h"
#include "debug/records.h"
#include "debug/traces.h"
#include "io/record.h"

namespace loupe {

struct DumpMetadata {
  double wall_time = 0;
  std::string tensorflow_version;
  std::string file_version;
  std::string run_id;
};

// What one run of a program wrote through enable_dump_debug_info. DumpReader fills it.
struct Dump {
  RecordFiles files;
  std::optional<DumpMetadata> metadata;
  std::map<int32_t, std::string> devices;
  Code code;
  Graphs graphs;
  Executions executions;
  Traces traces;
  uint64_t record_count = 0;  // Tells an analysis whether it is out of date.

  const Op& OpOfTrace(uint32_t trace) const { return graphs.ops()[traces.site(trace).op]; }
};

// Detail is read again from the file. The record's `storage` keeps its views valid.
Result<TraceRecord> ReadTrace(const Dump& dump, uint32_t trace);
Result<ExecutionRecord> ReadExecution(const Dump& dump, uint32_t execution);
Result<std::vector<std::string>> ReadSourceLines(const Dump& dump, uint32_t file);

// The tensor that a trace stores, or the one at `position` among an execution's. Whether that
// is the value itself or a description of it depends on the record's mode.
Result<Tensor> ReadTraceTensor(const Dump& dump, uint32_t trace);
Result<Tensor> ReadExecutionTensor(const Dump& dump, uint32_t execution, uint32_t position);

// Names the ops, graphs and frames that records refer to but that have no record of their own.
std::vector<Problem> FindMissingRecords(const Dump& dump);

}  // namespace loupe
