#include "features/memory/traced_peak.h"

#include <algorithm>
#include <map>
#include <string_view>
#include <tuple>
#include <unordered_map>
#include <utility>

#include "base/sort.h"
#include "features/memory/usage.h"
#include "model/graph/tensor_name.h"
#include "proto/graph.pb.h"

namespace loupe {
namespace {

using TensorIds = std::map<std::pair<std::string_view, int32_t>, uint32_t>;

void AddOp(const RecordedOp& recorded, uint32_t device, int64_t origin_us, TensorIds& ids,
           TimedStep& step) {
  int64_t start_us = 0;
  if (__builtin_sub_overflow(recorded.start_us, origin_us, &start_us)) start_us = INT64_MAX;
  const auto op = static_cast<uint32_t>(step.ops.size());
  step.ops.push_back({recorded.name, recorded.type, device, start_us,
                      SaturatingAdd(start_us, recorded.compute_us)});
  for (const RecordedOutput& output : recorded.outputs) {
    const auto [at, is_new] =
        ids.try_emplace({recorded.name, output.slot}, static_cast<uint32_t>(step.tensors.size()));
    if (is_new) step.tensors.push_back({.slot = output.slot, .device = device});
    StepTensor& tensor = step.tensors[at->second];
    tensor.bytes = output.bytes;
    tensor.type = output.type;
    step.Produce(at->second, op);
  }
}

void AddConsumers(const pb::Graph& graph, const TensorIds& ids, TimedStep& step) {
  std::unordered_map<std::string_view, const pb::Node*> nodes;
  for (const pb::Node& node : graph.node()) nodes[node.name()] = &node;
  for (uint32_t id = 0; id < step.ops.size(); ++id) {
    StepOp& op = step.ops[id];
    const auto found = nodes.find(op.name);
    if (found == nodes.end()) continue;
    const pb::Node& node = *found->second;
    op.node = node.name();
    if (op.type.empty()) op.type = node.op();
    for (int i = 0; i < node.input_size(); ++i) {
      const TensorName input = ParseTensorName(node.input(i));
      if (input.is_control || IsSwappedToHost(node, i, step.devices[op.device].name)) continue;
      const auto tensor = ids.find({input.node, input.slot});
      if (tensor != ids.end()) step.Consume(tensor->second, id);
    }
  }
}

}  // namespace

TimedStep TracedStep(const RecordedStep& trace, const pb::Graph& graph) {
  std::map<std::string_view, uint32_t> devices;
  int64_t origin_us = INT64_MAX;
  for (const RecordedDevice& device : trace.devices) {
    devices[device.name];
    for (const RecordedOp& op : device.ops) {
      origin_us = std::min(origin_us, op.start_us);
    }
  }
  TimedStep step;
  for (auto& [name, id] : devices) {
    id = static_cast<uint32_t>(step.devices.size());
    step.devices.push_back({std::string(name)});
  }
  TensorIds ids;
  for (const RecordedDevice& device : trace.devices) {
    for (const RecordedOp& op : device.ops) {
      AddOp(op, devices[device.name], origin_us, ids, step);
    }
  }
  AddConsumers(graph, ids, step);
  return step;
}

std::vector<DevicePeak> PeaksOf(const TimedStep& step) {
  const std::vector<Usage> usage = UsageOf(step);
  std::vector<DevicePeak> peaks(usage.size());
  for (const StepTensor& tensor : step.tensors) {
    const Usage& own = usage[tensor.device];
    if (own.peak_bytes == 0 || !tensor.IsAliveAt(own.peak_us)) continue;
    peaks[tensor.device].live.push_back(
        {step.ops[tensor.producer].name, tensor.slot, tensor.bytes});
  }
  std::vector<DevicePeak> kept;
  for (size_t device = 0; device < peaks.size(); ++device) {
    if (step.devices[device].is_channel) continue;
    Sort(peaks[device].live, {},
         [](const LiveTensor& tensor) { return std::tie(tensor.node, tensor.slot); });
    kept.push_back(
        {step.devices[device].name, usage[device].peak_bytes, std::move(peaks[device].live)});
  }
  return kept;
}

std::vector<DevicePeak> TracedPeaks(const RecordedStep& trace, const pb::Graph& graph) {
  return PeaksOf(TracedStep(trace, graph));
}

}  // namespace loupe
