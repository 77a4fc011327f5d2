#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "model/dump/executions.h"

namespace loupe {

// The edges between eager ops, found by matching the ids of their input and output tensors. Keeps
// no reference to `executions`.
class EagerLinks {
 public:
  // The `slot`th input or output of an execution.
  struct End {
    int64_t id;
    uint32_t execution;
    uint32_t slot;

    auto operator<=>(const End&) const = default;
  };

  explicit EagerLinks(const Executions& executions);

  // The last output with that id before `before_execution`. Constants and fed data have none.
  std::optional<End> Producer(int64_t id, uint32_t before_execution) const;

  // The first `limit` executions after `producer` that take the tensor.
  std::vector<uint32_t> Consumers(int64_t id, uint32_t producer, size_t limit) const;

  // Whether the tensor was made before every execution in the dump. Ids count up, so its id tells.
  bool IsOlderThanRecord(int64_t id) const { return outputs_.empty() || id < outputs_[0].id; }

 private:
  std::vector<End> outputs_;
  std::vector<End> inputs_;  // Without those that are older than the record.
};

}  // namespace loupe
