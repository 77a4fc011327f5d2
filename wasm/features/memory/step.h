// One step of a graph, recorded or simulated: what ran where and when, and what it kept alive.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "model/graph/shapes.h"

namespace loupe {

namespace pb {
class Node;
}

struct StepDevice {
  std::string name;
  bool is_channel = false;  // A simulated link between two devices, which holds nothing.
};

struct StepOp {
  std::string name;
  std::string type;
  uint32_t device = 0;
  int64_t start_us = 0;
  int64_t end_us = 0;

  // Where it is in the graph, which is borrowed. Both are empty for an op that is not there.
  std::string_view node;
  std::string_view function;
};

// A tensor is alive from `birth_us` through `last_use_us`, both included. Ops and devices are given
// by their index in the TimedStep.
struct StepTensor {
  uint32_t producer = 0;
  int32_t slot = 0;
  uint32_t device = 0;
  int64_t bytes = 0;
  TensorType type;
  int64_t birth_us = 0;
  int64_t last_use_us = INT64_MIN;
  uint32_t keeper = 0;  // The op whose end is the last use.

  bool IsAliveAt(int64_t time_us) const { return birth_us <= time_us && time_us <= last_use_us; }
};

struct StepUse {
  uint32_t tensor;
  uint32_t op;
};

// Times count from the first op's start.
struct TimedStep {
  std::vector<StepDevice> devices;
  std::vector<StepOp> ops;
  std::vector<StepTensor> tensors;
  std::vector<StepUse> uses;  // By op.

  // Makes `tensor` an output of `op`, which starts its life.
  void Produce(uint32_t tensor, uint32_t op);

  // Keeps `tensor` alive to the end of `op`.
  void Consume(uint32_t tensor, uint32_t op);

  // Through the microsecond in which the last op ends.
  int64_t DurationUs() const;
};

// Whether this input of the node is swapped out to host memory (`_swap_to_host`) on a GPU. Such a
// use does not keep the tensor alive.
bool IsSwappedToHost(const pb::Node& node, int input, std::string_view device);

// a + b, clamped to the range of int64_t.
int64_t SaturatingAdd(int64_t a, int64_t b);

}  // namespace loupe
