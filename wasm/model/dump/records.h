// The two frequent records of a dump, decoded. Their Bytes are views, which are valid for as long
// as `storage` is held or, if that is null, for as long as the payload that they came from.
#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "base/bytes.h"
#include "model/dump/health.h"

namespace loupe {

struct TraceRecord {
  double wall_time = 0;
  Bytes graph_id;
  Bytes op_name;
  Bytes device;
  int32_t slot = 0;
  DebugMode mode{};
  Bytes tensor;  // A serialised TensorProto.

  // What the views point into, if not the payload.
  std::shared_ptr<const void> storage;
};

struct ExecutionRecord {
  double wall_time = 0;
  Bytes op_type;
  Bytes graph_id;
  Bytes code_location;  // Serialised.
  int32_t num_outputs = 0;
  DebugMode mode{};
  std::vector<int64_t> input_ids;
  std::vector<int64_t> output_ids;
  std::vector<int64_t> output_device_ids;
  std::vector<Bytes> tensors;  // Serialised TensorProtos.

  std::shared_ptr<const void> storage;

  // Zero unless the recorder wrote them down.
  uint32_t step = 0;
  int64_t forward_id = 0;
};

}  // namespace loupe
