#include "features/graph/graph_colours.h"

#include <algorithm>
#include <map>

#include "base/text.h"
#include "model/series/kept_points.h"
#include "model/series/run.h"
#include "proto/graph.pb.h"

namespace loupe {
namespace {

constexpr size_t kMostDevices = 64;
constexpr const char* kAllCalls = "All calls";

// A GPU's kernels are listed again under its streams, so a node's time is the most that any one
// entry gives it, and not the sum.
void AddDevice(const RecordedDevice& device, ShownGraph& shown) {
  const bool is_lane = device.name.find("/stream") != std::string::npos ||
                       device.name.find("/memcpy") != std::string::npos ||
                       device.name.starts_with("/host:");
  std::map<uint32_t, double> micros;
  for (const RecordedOp& op : device.ops) {
    const Bytes name = op.name;
    uint32_t node = shown.model.Find(name);
    if (node == kNone) node = shown.model.Find(name.substr(0, name.find(':')));
    if (node == kNone) continue;
    NodeCost& cost = shown.costs[node];
    micros[node] += static_cast<double>(std::max({op.total_us, op.compute_us, int64_t{0}}));
    if (!is_lane) cost.device = device.name;
    double bytes = 0;
    for (const RecordedOutput& output : op.outputs) {
      bytes += static_cast<double>(std::max<int64_t>(output.bytes, 0));
    }
    cost.bytes = std::max(cost.bytes.value_or(0), bytes);
  }
  for (const auto& [node, time] : micros) {
    shown.costs[node].micros = std::max(shown.costs[node].micros.value_or(0), time);
  }
}

void EstimateSizes(ShownGraph& shown) {
  for (uint32_t node = 0; node < shown.model.size(); ++node) {
    double bytes = 0;
    for (int32_t slot = 0; const TensorType* type = shown.model.TypeOf(node, slot); ++slot) {
      bytes += static_cast<double>(type->bytes());
    }
    if (bytes > 0) shown.costs[node].bytes = bytes;
  }
}

uint32_t CategoryOf(const OpHealth& health, bool of_one_call) {
  if (of_one_call ? !health.in_first_bad_call : !health.is_known) return kNone;
  const Faults faults = of_one_call ? *health.in_first_bad_call : health.faults;
  if ((faults & kNaN) != 0) return 3;
  if ((faults & kUnspecified) != 0) return 2;
  return faults != 0 ? 1 : 0;
}

// Leaves out what every device of a single process begins with.
std::string ShortDevice(Bytes name) {
  for (const Bytes prefix : {"/job:localhost/replica:0/task:0", "/device:"}) {
    if (name.starts_with(prefix) && name != prefix) name.remove_prefix(prefix.size());
  }
  return std::string(name);
}

void ColourByDevice(const ShownGraph& shown, NodeColours& colours) {
  std::map<std::string, uint32_t> ids;
  std::vector<std::string> devices;
  for (uint32_t node = 0; node < shown.model.size(); ++node) {
    devices.push_back(ShortDevice(DeviceOf(shown, node)));
    if (!devices.back().empty()) ids.emplace(devices.back(), 0);
  }
  for (auto& [name, id] : ids) {
    id = std::min(colours.names.size(), kMostDevices);
    if (colours.names.size() <= kMostDevices) {
      colours.names.push_back(id == kMostDevices ? "Others" : name);
    }
  }
  for (const std::string& name : devices) {
    colours.categories.push_back(name.empty() ? kNone : ids[name]);
  }
}

}  // namespace

std::vector<std::string> StepsOf(const Scope& scope, const ShownGraph& shown) {
  if (shown.first_bad_call) {
    const bool is_vague =
        std::any_of(shown.healths.begin(), shown.healths.end(),
                    [](const OpHealth& health) { return (health.faults & kUnspecified) != 0; });
    return {kAllCalls, "Call " + WithCommas(*shown.first_bad_call) +
                           (is_vague ? " (first alert)" : " (first NaN)")};
  }
  std::vector<std::string> steps;
  const Run* run = scope.FindRun();
  if (run == nullptr || shown.name != kOwnGraph || !shown.function.empty()) return steps;
  for (uint32_t id = 0; id < run->run_metadata.size(); ++id) {
    if (LastPointOf(run->run_metadata[id])) steps.push_back(run->run_metadata[id].tag());
  }
  return steps;
}

std::optional<Problem> ReadCosts(const Scope& scope, const std::string& step, ShownGraph& shown) {
  const std::vector<std::string> steps = StepsOf(scope, shown);
  std::string tag = steps.empty() ? "" : steps.back();
  if (std::find(steps.begin(), steps.end(), step) != steps.end()) tag = step;
  if (shown.costs_step == tag) return std::nullopt;
  shown.costs_step.reset();
  shown.costs.assign(shown.model.size(), {});
  std::optional<Problem> problem;
  if (!steps.empty() && !shown.first_bad_call) {
    const Run& run = scope.run();
    const Series& series = run.run_metadata[run.run_metadata.Find(tag)];
    const Result<RecordedStep> read = run.ReadStep(*series.Stored(*LastPointOf(series)));
    if (read) {
      for (const RecordedDevice& device : read->devices) AddDevice(device, shown);
    } else {
      problem = read.problem();
    }
  }
  const auto is_timed = [](const NodeCost& cost) { return cost.micros.has_value(); };
  if (std::none_of(shown.costs.begin(), shown.costs.end(), is_timed)) EstimateSizes(shown);
  if (!problem) shown.costs_step = tag;
  return problem;
}

std::string DeviceOf(const ShownGraph& shown, uint32_t node) {
  const std::string& recorded = shown.costs[node].device;
  return recorded.empty() ? shown.model.definition(node).device() : recorded;
}

std::vector<GraphColouring> ColouringsOf(const ShownGraph& shown) {
  bool has_health = false;
  bool has_device = false;
  bool has_time = false;
  bool has_memory = false;
  for (const OpHealth& health : shown.healths) has_health |= health.is_known;
  for (uint32_t node = 0; node < shown.model.size(); ++node) {
    has_device = has_device || !DeviceOf(shown, node).empty();
    has_time |= shown.costs[node].micros.has_value();
    has_memory |= shown.costs[node].bytes.has_value();
  }
  std::vector<GraphColouring> colourings;
  if (has_health) colourings.push_back(GraphColouring::kHealth);
  colourings.push_back(GraphColouring::kOpType);
  if (has_device) colourings.push_back(GraphColouring::kDevice);
  if (has_time) colourings.push_back(GraphColouring::kTime);
  if (has_memory) colourings.push_back(GraphColouring::kMemory);
  return colourings;
}

NodeColours ColourNodes(const ShownGraph& shown, const graph::Hierarchy& hierarchy,
                        GraphColouring colouring) {
  NodeColours colours;
  if (colouring == GraphColouring::kOpType) {
    for (const Bytes name : graph::kOpKindNames) colours.names.emplace_back(name);
    for (const graph::OpKind kind : hierarchy.kinds) {
      colours.categories.push_back(static_cast<uint32_t>(kind));
    }
  } else if (colouring == GraphColouring::kHealth) {
    for (const char* name : kHealthNames) colours.names.emplace_back(name);
    const bool of_one_call = shown.first_bad_call && shown.costs_step != kAllCalls;
    for (const OpHealth& health : shown.healths) {
      colours.categories.push_back(CategoryOf(health, of_one_call));
    }
  } else if (colouring == GraphColouring::kDevice) {
    ColourByDevice(shown, colours);
  } else {
    for (const NodeCost& cost : shown.costs) {
      colours.amounts.push_back(colouring == GraphColouring::kTime ? cost.micros : cost.bytes);
    }
  }
  return colours;
}

}  // namespace loupe
