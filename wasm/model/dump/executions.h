#pragma once

#include <cstdint>
#include <span>
#include <string>

#include "base/column.h"
#include "base/string_pool.h"
#include "io/record.h"
#include "model/dump/health.h"
#include "model/dump/records.h"

namespace loupe {

// The rows [begin, end) of a column.
struct Rows {
  uint32_t begin = 0;
  uint32_t end = 0;

  uint32_t size() const { return end - begin; }
};

// An op that ran eagerly, or a call of a whole function.
struct Execution {
  double wall_time;
  RecordPlace place;
  uint32_t type;   // In Executions::types().
  uint32_t graph;  // kNone if the record names none.
  uint32_t stack;
  uint32_t device;  // The id of its first output's device, or kNone.
  DebugMode mode;
  Rows inputs;               // In Executions::input_ids().
  Rows outputs;              // In Executions::output_ids().
  Rows stored;               // In Executions::healths(), one for each stored tensor.
  uint32_t step = kNone;     // The training step, from 1, if the recorder wrote it down.
  uint32_t forward = kNone;  // Likewise the execution of which this one computes a gradient.

  // Filtered, resource and variant outputs store nothing, and the record does not say which.
  bool stores_every_output() const { return stored.size() == outputs.size(); }
};

// What is kept in memory of each execution, in file order. Dump::ReadExecution() gives the rest.
class Executions {
 public:
  // `healths` has one entry for each of the record's tensors.
  void Append(const ExecutionRecord& record, std::span<const Health> healths,
              const RecordPlace& place, uint32_t graph, uint32_t stack, uint32_t forward);

  uint32_t size() const { return executions_.size(); }
  const Execution& operator[](uint32_t execution) const { return executions_[execution]; }
  const std::string& type(uint32_t execution) const { return types_[executions_[execution].type]; }
  const StringPool& types() const { return types_; }
  const Column<int64_t>& input_ids() const { return input_ids_; }
  const Column<int64_t>& output_ids() const { return output_ids_; }
  const HealthColumn& healths() const { return healths_; }

  // The rows of healths() that hold a NaN or an infinity.
  const Column<uint32_t>& alerts() const { return alerts_; }

  // The execution that stored a row of healths().
  uint32_t OwnerOfStored(uint32_t row) const;

  // The faults of all the execution's stored tensors together.
  Faults FaultsOf(uint32_t execution) const;

 private:
  Column<Execution> executions_;
  StringPool types_;
  Column<int64_t> input_ids_;
  Column<int64_t> output_ids_;
  HealthColumn healths_;
  Column<uint32_t> alerts_;
};

}  // namespace loupe
