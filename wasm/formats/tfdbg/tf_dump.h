// A dump in the files that TensorFlow's enable_dump_debug_info writes.
#pragma once

#include "model/dump/dump.h"

namespace loupe {

// DumpReader fills it.
struct TfDump final : Dump {
  Result<TraceRecord> ReadTrace(uint32_t trace) const override;
  Result<ExecutionRecord> ReadExecution(uint32_t execution) const override;
  Result<std::vector<std::string>> ReadSourceLines(uint32_t file) const override;
  Result<Tensor> ReadTraceTensor(uint32_t trace) const override;
  Result<Tensor> ReadExecutionTensor(uint32_t execution, uint32_t position) const override;
};

// Returns problems for the ops, graphs and frames that records refer to, but that have no record of
// their own so far. `dump.files` must not be empty.
std::vector<Problem> FindMissingRecords(const Dump& dump);

}  // namespace loupe
