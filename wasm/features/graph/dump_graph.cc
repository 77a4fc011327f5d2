#include "features/graph/dump_graph.h"

#include <algorithm>
#include <map>
#include <set>
#include <span>

#include "features/graph/captions.h"
#include "model/graph/tensor_name.h"
#include "proto/graph.pb.h"

namespace loupe {
namespace {

// Shapes are read again from the traces, so their number and size are bounded.
constexpr uint32_t kMostShapeReads = 2000;
constexpr uint32_t kLargestShapeRecord = 1 << 16;
constexpr int32_t kMostSlots = 1024;

std::string LabelOf(const Dump& dump, uint32_t graph) {
  constexpr size_t kMostNames = 12;
  constexpr size_t kLongestName = 200;
  const std::vector<uint32_t> nesting = dump.graphs.Nesting(graph);
  std::string label = nesting.size() > kMostNames ? "…" : "";
  for (const uint32_t id : std::span(nesting).last(std::min(nesting.size(), kMostNames))) {
    const std::string name = graph::Abridged(dump.graphs.graphs()[id].name, kLongestName);
    if (!name.empty()) label += (label.empty() ? "" : " › ") + name;
  }
  return label.empty() ? "Outermost graph" : label;
}

// A dump leaves out the calls of other functions, which are known only as inputs.
void AddUnrecorded(const Dump& dump, uint32_t id, pb::Graph& graph) {
  std::set<Bytes> added;
  for (const uint32_t op : dump.graphs.graphs()[id].ops) {
    for (const std::string& input : dump.graphs.ops()[op].input_names) {
      const Bytes name = ParseTensorName(input).node;
      const uint32_t producer = dump.graphs.FindOp(id, name);
      if (producer != kNone && dump.graphs.ops()[producer].is_known) continue;
      if (!added.insert(name).second) continue;
      pb::Node& node = *graph.add_node();
      node.set_name(std::string(name));
      node.set_op("(not recorded)");
    }
  }
}

std::optional<uint32_t> MarkFirstBadCall(const DataFlow& flow, const std::vector<uint32_t>& node_of,
                                         std::vector<OpHealth>& healths) {
  const Traces& traces = flow.dump().traces;
  const Column<uint32_t>& alerts = traces.alerts();
  uint32_t alert = 0;
  while (alert < alerts.size() && (traces.healths().faults(alerts[alert]) & ~kInf) == 0) ++alert;
  if (alert == alerts.size()) return std::nullopt;
  const Call* call = flow.CallOf(TraceValue(alerts[alert]));
  if (call == nullptr) return std::nullopt;
  std::optional<uint32_t> number;
  for (uint32_t i = 0; i < call->moments.size(); ++i) {
    const uint32_t trace = flow.timeline().TraceAt(call->moments.begin + i);
    const uint32_t node = node_of[traces.site(trace).op];
    if (node == kNone || traces.healths().level(trace) == HealthLevel::kNothing) continue;
    std::optional<Faults>& faults = healths[node].in_first_bad_call;
    faults = faults.value_or(0) | traces.healths().faults(trace);
    number = static_cast<uint32_t>(call - flow.timeline().calls().data()) + 1;
  }
  return number;
}

}  // namespace

std::vector<GraphSource> ListDumpGraphs(const Dump& dump) {
  const std::vector<Graph>& graphs = dump.graphs.graphs();
  std::vector<uint64_t> weights(graphs.size());
  for (const TraceSite& site : dump.traces.sites()) {
    weights[dump.graphs.ops()[site.op].graph] += site.trace_count;
  }
  if (!dump.traces.alerts().empty()) {
    weights[dump.OpOfTrace(dump.traces.alerts()[0]).graph] = UINT64_MAX / 2;
  }
  std::vector<GraphSource> sources;
  std::map<std::string, uint32_t> namesakes;
  size_t leader = 0;
  uint64_t most = 0;
  for (uint32_t id = 0; id < graphs.size(); ++id) {
    if (graphs[id].ops.empty()) continue;
    std::string label = LabelOf(dump, id);
    if (const uint32_t count = ++namesakes[label]; count > 1) label += " #" + std::to_string(count);
    if (const uint64_t weight = weights[id] + graphs[id].ops.size(); weight > most) {
      most = weight;
      leader = sources.size();
    }
    sources.push_back({graphs[id].id, label});
  }
  const auto first = sources.begin() + static_cast<ptrdiff_t>(leader);
  if (!sources.empty()) std::rotate(sources.begin(), first, first + 1);
  return sources;
}

std::vector<uint32_t> InnerGraphs(const Dump& dump, uint32_t graph) {
  std::vector<uint32_t> inner = dump.graphs.graphs()[graph].inner;
  std::erase_if(inner, [&dump](uint32_t id) { return dump.graphs.graphs()[id].ops.empty(); });
  return inner;
}

uint32_t FindDumpGraph(const Dump& dump, Bytes id) {
  for (uint32_t graph = 0; graph < dump.graphs.graphs().size(); ++graph) {
    if (dump.graphs.graphs()[graph].id == id) return graph;
  }
  return kNone;
}

Result<DumpGraph> ReadDumpGraph(const DataFlow& flow, uint32_t graph) {
  const Dump& dump = flow.dump();
  auto definition = std::make_shared<pb::Graph>();
  std::vector<uint32_t> node_of(dump.graphs.ops().size(), kNone);
  for (const uint32_t id : dump.graphs.graphs()[graph].ops) {
    const Op& op = dump.graphs.ops()[id];
    node_of[id] = definition->node_size();
    pb::Node& node = *definition->add_node();
    node.set_name(op.name);
    node.set_op(op.type);
    node.set_device(op.device);
    for (const std::string& input : op.input_names) node.add_input(input);
  }
  AddUnrecorded(dump, graph, *definition);

  GraphTypes types(definition->node_size());
  std::vector<OpHealth> healths(definition->node_size());
  std::vector<bool> is_seen(dump.traces.sites().size());
  uint32_t reads = 0;
  bool is_pending = false;
  for (uint32_t trace = 0; trace < dump.traces.size(); ++trace) {
    const TraceSite& site = dump.traces.site(trace);
    const uint32_t node = node_of[site.op];
    if (node == kNone) continue;
    OpHealth& health = healths[node];
    const Faults faults = dump.traces.healths().faults(trace);
    if (health.traces++ == 0) health.trace = trace;
    if (faults != 0 && health.bad_traces++ == 0) health.trace = trace;
    health.faults |= faults;
    health.is_known |= dump.traces.healths().level(trace) != HealthLevel::kNothing;

    if (is_seen[dump.traces.site_id(trace)] || site.slot < 0 || site.slot > kMostSlots) continue;
    is_seen[dump.traces.site_id(trace)] = true;
    definition->mutable_node(static_cast<int>(node))->set_device(site.device);
    types[node].resize(std::max<size_t>(types[node].size(), site.slot + 1));
    TensorType& type = types[node][site.slot];
    type.dtype = dump.traces.healths()[trace].dtype;
    const bool has_shape = site.mode == DebugMode::kShape || site.mode == DebugMode::kFullTensor;
    if (!has_shape || dump.traces.place(trace).payload_bytes > kLargestShapeRecord) continue;
    if (++reads > kMostShapeReads) continue;
    const Result<Tensor> stored = dump.ReadTraceTensor(trace);
    is_pending |= !stored && IsPending(stored.problem());
    if (stored) type.shape = ShapeIn(site.mode, *stored).whole();
  }
  if (is_pending) return Pending();
  const std::optional<uint32_t> call = MarkFirstBadCall(flow, node_of, healths);
  return DumpGraph{{std::move(definition), std::move(types)}, std::move(healths), call};
}

}  // namespace loupe
