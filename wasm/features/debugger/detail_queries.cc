// Everything about one trace or execution.
#include "features/data_flow/history.h"
#include "features/debugger/neighbours.h"
#include "features/debugger/selection.h"
#include "features/debugger/value_lookup.h"
#include "workspace/scope.h"

namespace loupe {
namespace {

constexpr size_t kMostNeighbours = 200;

struct OutputDetail {
  Digest digest;
  std::optional<std::string> tensor_id;
  std::optional<uint32_t> rank;
  std::optional<Shape> shape;  // SHAPE mode keeps only the last six extents.
  bool has_values = false;
  LOUPE_FIELDS(OutputDetail, digest, tensor_id, rank, shape, has_values)
};

struct RecordDetail {
  Digest digest;
  double wall_time = 0;
  std::string mode;
  std::string device;
  std::vector<std::string> graphs;  // The names of those around it, outermost first.
  std::optional<CallReport> call;
  uint32_t output_count = 0;
  std::vector<OutputDetail> outputs;  // Those that are stored.
  std::vector<Neighbour> inputs;
  std::vector<Neighbour> consumers;
  std::optional<uint32_t> step;
  std::optional<Digest> forward;  // The op whose gradient this computes, if a recorder says.
  LOUPE_FIELDS(RecordDetail, digest, wall_time, mode, device, graphs, call, output_count, outputs,
               inputs, consumers, step, forward)
};

std::optional<std::string> TensorIdOf(const Dump& dump, Value value) {
  if (value.is_trace()) {
    const std::vector<int32_t>& ids = dump.OpOfTrace(value.index).output_tensor_ids;
    const uint32_t slot = SiteOf(dump, value).slot;
    return slot < ids.size() ? std::optional(std::to_string(ids[slot])) : std::nullopt;
  }
  const Execution& execution = dump.executions[value.index];
  if (!execution.stores_every_output()) return std::nullopt;
  return std::to_string(dump.executions.output_ids()[execution.outputs.begin + value.position]);
}

std::vector<Neighbour> Shortened(std::vector<Neighbour> neighbours, size_t most) {
  neighbours.resize(std::min(neighbours.size(), most));
  return neighbours;
}

Result<RecordDetail> Detail(const Scope& scope, const Value& asked) {
  const Value value = CheckedValue(scope, asked);
  const DataFlow& flow = FlowOf(scope);
  const Dump& dump = flow.dump();
  const DebugMode mode = ModeOf(dump, value);
  RecordDetail detail{
      .digest = DigestOf(dump, value),
      .wall_time = WallTimeOf(dump, value),
      .mode = NameOf(mode),
      .device = DeviceOf(dump, value),
      .call = CallReportOf(flow, value),
      .output_count = value.is_trace() ? 1 : dump.executions[value.index].outputs.size(),
      .inputs = Shortened(InputsOf(flow, value), kMostNeighbours),
      .consumers = Shortened(ConsumersOf(flow, value), kMostNeighbours)};
  if (!value.is_trace()) {
    const Execution& execution = dump.executions[value.index];
    if (execution.step != kNone) detail.step = execution.step;
    if (execution.forward != kNone)
      detail.forward = DigestOf(dump, EagerValue(execution.forward, 0));
  }
  const uint32_t graph =
      value.is_trace() ? dump.OpOfTrace(value.index).graph : dump.executions[value.index].graph;
  for (const uint32_t id : dump.graphs.Nesting(graph)) {
    if (const std::string& name = dump.graphs.graphs()[id].name; !name.empty())
      detail.graphs.push_back(name);
  }
  const uint32_t stored = value.is_trace() ? 1 : dump.executions[value.index].stored.size();
  for (uint32_t position = 0; position < std::min<size_t>(stored, kMostNeighbours); ++position) {
    const Value output{value.list, value.index, position};
    detail.outputs.push_back({DigestOf(dump, output), TensorIdOf(dump, output)});
    if (HealthOf(dump, output).dtype == DType::kInvalid) continue;
    ASSIGN_OR_RETURN(const Tensor tensor, StoredTensor(scope, output));
    const RecordedShape shape = ShapeIn(mode, tensor);
    detail.outputs.back().rank = shape.rank;
    detail.outputs.back().shape = shape.extents;
    detail.outputs.back().has_values = mode == DebugMode::kFullTensor;
  }
  return detail;
}

struct StackFrame {
  std::optional<Place> place;
  bool is_library = false;
  std::string text;  // Of its line, if the dump has that.
  LOUPE_FIELDS(StackFrame, place, is_library, text)
};

// Outermost call first.
Result<std::vector<StackFrame>> StackTrace(const Scope& scope, const Value& value) {
  const Dump& dump = scope.dump();
  const uint32_t stack = StackOf(dump, CheckedValue(scope, value));
  std::vector<StackFrame> frames;
  if (stack == kNone) return frames;
  std::map<uint32_t, Result<std::vector<std::string>>> texts;
  for (const uint32_t id : dump.code.stacks()[stack].frames) {
    const Frame& frame = dump.code.frames()[id];
    StackFrame& added = frames.emplace_back(StackFrame{PlaceOf(dump.code, &frame)});
    if (!added.place) continue;
    added.is_library = dump.code.files()[frame.file].is_library;
    if (!texts.contains(frame.file)) texts.emplace(frame.file, dump.ReadSourceLines(frame.file));
    const auto& lines = texts.at(frame.file);
    if (lines && frame.line >= 1 && std::cmp_less_equal(frame.line, lines->size())) {
      added.text = (*lines)[frame.line - 1];
    }
  }
  return frames;
}

struct NeighbourhoodNode {
  Neighbour op;
  int32_t level = 0;   // Negative upstream, positive downstream.
  uint32_t inner = 0;  // The node that it feeds, or is fed by, on the way to the centre.
  LOUPE_FIELDS(NeighbourhoodNode, op, level, inner)
};

// Two levels either way. The centre comes first. Bad neighbours are kept before healthy ones.
Result<std::vector<NeighbourhoodNode>> Neighbourhood(const Scope& scope, const Value& asked) {
  constexpr int32_t kLevels = 2;
  const DataFlow& flow = FlowOf(scope);
  const Digest centre = DigestOf(flow.dump(), CheckedValue(scope, asked));
  std::vector<NeighbourhoodNode> nodes = {{{centre.op_name, centre.op_type, centre}}};
  for (uint32_t i = 0; i < nodes.size(); ++i) {
    const int32_t level = nodes[i].level;
    const std::optional<Digest> digest = nodes[i].op.digest;
    for (const int32_t direction : {-1, 1}) {
      if (!digest || level * direction < 0 || std::abs(level) == kLevels) continue;
      auto next = direction < 0 ? InputsOf(flow, digest->value) : ConsumersOf(flow, digest->value);
      const size_t room = level == 0 ? 6 : 3;
      if (next.size() > room) {
        std::stable_partition(next.begin(), next.end(), [](const Neighbour& neighbour) {
          return neighbour.digest && neighbour.digest->health.condition > Condition::kHealthy;
        });
      }
      for (Neighbour& neighbour : Shortened(std::move(next), room)) {
        nodes.push_back({std::move(neighbour), level + direction, i});
      }
    }
  }
  return nodes;
}

struct HistoryRequest {
  Value value;
  uint32_t first = 0;
  uint32_t last = UINT32_MAX;
  uint32_t pixels = 0;
  LOUPE_FIELDS(HistoryRequest, value, first, last, pixels)
};

Result<History> HistoryQuery(const Scope& scope, const HistoryRequest& request) {
  return HistoryOf(FlowOf(scope), CheckedValue(scope, request.value), request.first, request.last,
                   request.pixels);
}

const QueryGroup kDetailQueries([](QueryTable& table) {
  table.Add("record.detail", Detail, kForPages);
  table.Add("record.stack", StackTrace, kForPages);
  table.Add("record.neighbourhood", Neighbourhood, kForPages);
  table.Add("record.history", HistoryQuery, kForPages);
});

}  // namespace
}  // namespace loupe
