// A debugger dump: the record of every op that a program ran, with the health of what each one
// produced. An "execution" is an op or a whole function that ran eagerly. A "trace" is one output
// of an op that ran inside a graph.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/result.h"
#include "io/record.h"
#include "model/dump/code.h"
#include "model/dump/executions.h"
#include "model/dump/graphs.h"
#include "model/dump/records.h"
#include "model/dump/traces.h"

namespace loupe {

struct DumpMetadata {
  double wall_time = 0;
  std::string tensorflow_version;
  std::string file_version;
  std::string run_id;
  std::string framework;  // Empty for TensorFlow.
  std::string framework_version;
  bool dropped_before = false;     // The recorder says that it let earlier records go.
  std::vector<std::string> notes;  // Sentences from the recorder, for the verdict to pass on.
  std::vector<std::string> gaps;   // Likewise, on what it missed. A NaN may be hidden there.
};

// A format's reader fills this with a few bytes for each record. It grows while the unit reads.
struct Dump {
  virtual ~Dump() = default;

  // These read a record again from its file, which may be pending, and fail if the file has
  // changed. Indexes must be in range. A record's `storage` keeps its views valid.
  virtual Result<TraceRecord> ReadTrace(uint32_t trace) const = 0;
  virtual Result<ExecutionRecord> ReadExecution(uint32_t execution) const = 0;
  virtual Result<std::vector<std::string>> ReadSourceLines(uint32_t file) const = 0;

  // The tensor that a trace stores, or the one at `position` among an execution's. Whether that
  // is the value itself or a description of it depends on the record's mode.
  virtual Result<Tensor> ReadTraceTensor(uint32_t trace) const = 0;
  virtual Result<Tensor> ReadExecutionTensor(uint32_t execution, uint32_t position) const = 0;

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

}  // namespace loupe
