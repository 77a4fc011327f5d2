#include "memory/traced_peak.h"

#include <algorithm>
#include <map>
#include <string_view>
#include <tuple>
#include <unordered_map>
#include <utility>

#include "base/text.h"
#include "graph/tensor_name.h"
#include "proto/graph.pb.h"
#include "proto/run_metadata.pb.h"

namespace loupe {
namespace {

struct Lifetime {
  std::string_view device;
  int64_t bytes = 0;
  int64_t birth_us = 0;
  int64_t last_use_us = INT64_MIN;
};
using Lifetimes = std::map<std::pair<std::string_view, int32_t>, Lifetime>;

int64_t SaturatingAdd(int64_t a, int64_t b) {
  int64_t sum = 0;
  if (!__builtin_add_overflow(a, b, &sum)) return sum;
  return b < 0 ? INT64_MIN : INT64_MAX;
}

int64_t EndUs(const pb::NodeStats& node) {
  return SaturatingAdd(node.all_start_micros(), node.op_end_rel_micros());
}

bool IsSwappedToHost(const pb::Node& node, int input) {
  return std::any_of(node.attr().begin(), node.attr().end(), [input](const pb::Attribute& attr) {
    const auto& inputs = attr.value().list().i();
    return attr.key() == "_swap_to_host" && std::count(inputs.begin(), inputs.end(), input) > 0;
  });
}

Lifetimes RecordedOutputs(const pb::RunMetadata& trace) {
  Lifetimes lifetimes;
  for (const pb::DeviceStats& device : trace.step_stats().dev_stats()) {
    for (const pb::NodeStats& node : device.node_stats()) {
      for (const pb::NodeOutput& output : node.output()) {
        Lifetime& life =
            lifetimes.try_emplace({node.node_name(), output.slot()}, Lifetime{device.device()})
                .first->second;
        life.bytes = output.tensor_description().allocation_description().allocated_bytes();
        life.birth_us = node.all_start_micros();
        life.last_use_us = std::max({life.last_use_us, life.birth_us, EndUs(node)});
      }
    }
  }
  return lifetimes;
}

void ExtendToConsumers(const pb::RunMetadata& trace, const pb::Graph& graph, Lifetimes& lifetimes) {
  std::unordered_map<std::string_view, const pb::Node*> nodes;
  for (const pb::Node& node : graph.node()) nodes[node.name()] = &node;
  for (const pb::DeviceStats& device : trace.step_stats().dev_stats()) {
    const bool is_gpu = ContainsIgnoringCase(device.device(), "GPU:");
    for (const pb::NodeStats& stats : device.node_stats()) {
      const auto found = nodes.find(stats.node_name());
      if (found == nodes.end()) continue;
      const pb::Node& node = *found->second;
      for (int i = 0; i < node.input_size(); ++i) {
        const TensorName input = ParseTensorName(node.input(i));
        if (input.is_control || (is_gpu && IsSwappedToHost(node, i))) continue;
        const auto life = lifetimes.find({input.node, input.slot});
        if (life == lifetimes.end()) continue;
        life->second.last_use_us = std::max(life->second.last_use_us, EndUs(stats));
      }
    }
  }
}

DevicePeak PeakOf(std::string_view device,
                  const std::vector<const Lifetimes::value_type*>& tensors) {
  // Sorted, births come before the deaths of the same microsecond, so that the two overlap.
  std::vector<std::tuple<int64_t, bool, int64_t>> changes;
  for (const auto* tensor : tensors) {
    const Lifetime& life = tensor->second;
    const int64_t bytes = std::max<int64_t>(life.bytes, 0);
    changes.emplace_back(life.birth_us, false, bytes);
    changes.emplace_back(life.last_use_us, true, -bytes);
  }
  std::sort(changes.begin(), changes.end());

  DevicePeak peak{std::string(device)};
  int64_t peak_us = 0;
  int64_t total = 0;
  for (const auto& [time_us, is_death, bytes] : changes) {
    total = SaturatingAdd(total, bytes);
    if (total > peak.bytes) std::tie(peak.bytes, peak_us) = std::pair(total, time_us);
  }
  if (peak.bytes == 0) return peak;
  for (const auto* tensor : tensors) {
    const auto& [name, life] = *tensor;
    if (life.birth_us <= peak_us && peak_us <= life.last_use_us) {
      peak.live.push_back({std::string(name.first), name.second, life.bytes});
    }
  }
  return peak;
}

}  // namespace

std::vector<DevicePeak> TracedPeaks(const pb::RunMetadata& trace, const pb::Graph& graph) {
  Lifetimes lifetimes = RecordedOutputs(trace);
  ExtendToConsumers(trace, graph, lifetimes);

  std::map<std::string_view, std::vector<const Lifetimes::value_type*>> by_device;
  for (const pb::DeviceStats& device : trace.step_stats().dev_stats()) by_device[device.device()];
  for (const auto& tensor : lifetimes) by_device[tensor.second.device].push_back(&tensor);

  std::vector<DevicePeak> peaks;
  peaks.reserve(by_device.size());
  for (const auto& [device, tensors] : by_device) peaks.push_back(PeakOf(device, tensors));
  return peaks;
}

}  // namespace loupe
