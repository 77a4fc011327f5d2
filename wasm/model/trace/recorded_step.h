// What ran in one traced step of a graph: where, when, and with which outputs.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "model/graph/shapes.h"

namespace loupe {

struct RecordedOutput {
  int32_t slot = 0;
  int64_t bytes = 0;
  TensorType type;
};

struct RecordedOp {
  std::string name;
  std::string type;  // Empty if the record does not say.
  int64_t start_us = 0;
  int64_t compute_us = 0;  // From its start until it had computed its outputs,
  int64_t total_us = 0;    // and until it had handed them on.
  std::vector<RecordedOutput> outputs;
};

struct RecordedDevice {
  std::string name;
  std::vector<RecordedOp> ops;
};

struct RecordedStep {
  std::vector<RecordedDevice> devices;  // As recorded, so a name may repeat.
  std::string stored;                   // The record's own bytes, which the library gives out.
};

}  // namespace loupe
