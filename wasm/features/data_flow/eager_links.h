#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "model/dump/executions.h"

namespace loupe {

// Joins executions by the ids of their tensors.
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

  // Constants and fed data have no producer on record.
  std::optional<End> Producer(int64_t id, uint32_t before_execution) const;

  // The first `limit` executions after `producer` that take the tensor.
  std::vector<uint32_t> Consumers(int64_t id, uint32_t producer, size_t limit) const;

  // Ids count up, so a smaller one belongs to a tensor that is older than every execution here.
  bool IsOlderThanRecord(int64_t id) const { return outputs_.empty() || id < outputs_[0].id; }

 private:
  std::vector<End> outputs_;
  std::vector<End> inputs_;  // Without those that are older than the record.
};

}  // namespace loupe
