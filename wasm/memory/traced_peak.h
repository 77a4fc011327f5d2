#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace loupe {

namespace pb {
class Graph;
class RunMetadata;
}  // namespace pb

struct LiveTensor {
  std::string node;
  int32_t slot = 0;
  int64_t bytes = 0;
};

struct DevicePeak {
  std::string device;
  int64_t bytes = 0;
  std::vector<LiveTensor> live;  // When the peak is first reached, by node and slot.
};

// The peak memory of every device in a traced step, by device name, as Grappler computes it:
// a recorded output lives from its node's start to the end of its last consumer in `graph`,
// both included. Scratch memory and shared buffers are not modelled.
std::vector<DevicePeak> TracedPeaks(const pb::RunMetadata& trace, const pb::Graph& graph);

}  // namespace loupe
