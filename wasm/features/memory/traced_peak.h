// Peak memory from a step that TensorFlow traced (RunMetadata).
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "features/memory/step.h"
#include "model/trace/recorded_step.h"

namespace loupe {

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

// A traced step as Grappler sees it: a recorded output lives from its node's start to the end of
// its last consumer in `graph`, both included. Scratch memory and shared buffers are not modelled.
// Devices are in order of name. The step borrows `graph`.
TimedStep TracedStep(const RecordedStep& trace, const pb::Graph& graph);

// The peak of every device but the simulated channels.
std::vector<DevicePeak> PeaksOf(const TimedStep& step);

// PeaksOf(TracedStep(trace, graph)).
std::vector<DevicePeak> TracedPeaks(const RecordedStep& trace, const pb::Graph& graph);

}  // namespace loupe
