// A dump's executions and traces as the library gives them. Digests need no read of a file.
#include "features/debugger/value_lookup.h"
#include "features/library/library_tensor.h"
#include "model/tensor/tensor_proto.h"
#include "workspace/scope.h"

namespace loupe {
namespace {

constexpr uint32_t kPageRecords = 4096;

struct PlainHealth {
  bool is_finite = true;
  std::optional<uint64_t> size;
  std::optional<uint64_t> nan;
  std::optional<uint64_t> pos_inf;
  std::optional<uint64_t> neg_inf;
  LOUPE_FIELDS(PlainHealth, is_finite, size, nan, pos_inf, neg_inf)
};

std::optional<PlainHealth> PlainHealthOf(const Health& health) {
  if (health.level == HealthLevel::kNothing) return std::nullopt;
  if (health.level == HealthLevel::kFlag) return PlainHealth{health.faults == 0};
  const ValueCounts& counts = health.counts;
  return PlainHealth{health.faults == 0, health.size, counts.nan, counts.pos_inf, counts.neg_inf};
}

// The vector that describes a tensor in the modes that store one. Reading has reported a bad one.
std::optional<std::vector<double>> DebugValueOf(DebugMode mode, const SharedBytes& proto) {
  constexpr uint64_t kLongestDescription = 1024;
  if (!StoresDescription(mode)) return std::nullopt;
  const Result<Tensor> tensor = DecodeTensor(proto);
  if (!tensor || !tensor->info().is_real() || tensor->size() > kLongestDescription) {
    return std::nullopt;
  }
  std::vector<double> numbers;
  numbers.reserve(tensor->size());
  for (uint64_t i = 0; i < tensor->size(); ++i) numbers.push_back(tensor->Number(i));
  return numbers;
}

struct RecordRange {
  IndexRange range;
  bool has_detail = false;
  LOUPE_FIELDS(RecordRange, range, has_detail)
};

struct StoredOutput {
  std::optional<PlainHealth> health;
  std::optional<std::vector<double>> debug_value;
  LOUPE_FIELDS(StoredOutput, health, debug_value)
};

struct ExecutionMore {
  std::string debug_mode;
  std::optional<std::string> graph_id;
  std::vector<int64_t> input_tensor_ids;
  std::vector<int64_t> output_tensor_ids;
  std::vector<int64_t> output_device_ids;
  std::vector<StoredOutput> outputs;
  LOUPE_FIELDS(ExecutionMore, debug_mode, graph_id, input_tensor_ids, output_tensor_ids,
               output_device_ids, outputs)
};

struct PlainExecution {
  uint32_t index = 0;
  double wall_time = 0;
  std::string op_type;
  std::optional<ExecutionMore> detail;
  LOUPE_FIELDS(PlainExecution, index, wall_time, op_type, detail)
};

Result<ExecutionMore> DetailOfExecution(const Dump& dump, uint32_t index) {
  ASSIGN_OR_RETURN(const ExecutionRecord record, dump.ReadExecution(index));
  ExecutionMore more{NameOf(record.mode), std::nullopt, record.input_ids, record.output_ids,
                     record.output_device_ids};
  if (!record.graph_id.empty()) more.graph_id = record.graph_id;
  for (uint32_t i = 0; i < record.tensors.size(); ++i) {
    more.outputs.push_back({PlainHealthOf(HealthOf(dump, EagerValue(index, i))),
                            DebugValueOf(record.mode, {record.tensors[i], record.storage})});
  }
  return more;
}

struct TraceMore {
  std::string debug_mode;
  std::vector<std::string> graph_ids;
  std::string device_name;
  std::optional<int32_t> tensor_id;
  std::optional<PlainHealth> health;
  std::optional<std::vector<double>> debug_value;
  LOUPE_FIELDS(TraceMore, debug_mode, graph_ids, device_name, tensor_id, health, debug_value)
};

struct PlainGraphTrace {
  uint32_t index = 0;
  double wall_time = 0;
  std::string op_type;
  std::string op_name;
  int32_t output_slot = 0;
  std::string graph_id;
  std::optional<TraceMore> detail;
  LOUPE_FIELDS(PlainGraphTrace, index, wall_time, op_type, op_name, output_slot, graph_id, detail)
};

Result<TraceMore> DetailOfTrace(const Dump& dump, uint32_t index) {
  ASSIGN_OR_RETURN(const TraceRecord record, dump.ReadTrace(index));
  const Op& op = dump.OpOfTrace(index);
  TraceMore more{.debug_mode = NameOf(record.mode),
                 .device_name = std::string(record.device),
                 .health = PlainHealthOf(HealthOf(dump, TraceValue(index))),
                 .debug_value = DebugValueOf(record.mode, {record.tensor, record.storage})};
  for (const uint32_t graph : dump.graphs.Nesting(op.graph)) {
    more.graph_ids.push_back(dump.graphs.graphs()[graph].id);
  }
  const auto slot = static_cast<uint32_t>(record.slot);
  if (slot < op.output_tensor_ids.size()) more.tensor_id = op.output_tensor_ids[slot];
  return more;
}

// Adds their detail to a page of digests, and cuts it short where the records are large.
template <typename Digest, typename Detail, typename Size>
Result<std::vector<Digest>> WithDetail(const Dump& dump, std::vector<Digest> page,
                                       Result<Detail> (*read)(const Dump&, uint32_t),
                                       Size size_of) {
  bool is_pending = false;
  size_t count = 0;
  for (uint64_t bytes = 0; count < page.size() && bytes < kPageBytes; ++count) {
    bytes += size_of(page[count].index);
    Result<Detail> detail = read(dump, page[count].index);
    if (!detail && !IsPending(detail.problem())) return detail.problem();
    is_pending |= !detail;
    if (detail) page[count].detail = std::move(*detail);
  }
  if (is_pending) return Pending();
  page.resize(count);
  return page;
}

Result<std::vector<PlainExecution>> ListExecutions(const Scope& scope, const RecordRange& request) {
  const Dump& dump = scope.dump();
  std::vector<PlainExecution> page;
  const uint32_t end = PageEnd(request.range, dump.executions.size(), kPageRecords);
  for (uint32_t i = request.range.begin; i < end; ++i) {
    page.push_back({i, dump.executions[i].wall_time, dump.executions.type(i)});
  }
  if (!request.has_detail) return page;
  return WithDetail(dump, std::move(page), DetailOfExecution,
                    [&dump](uint32_t i) { return dump.executions[i].place.payload_bytes; });
}

Result<std::vector<PlainGraphTrace>> ListTraces(const Scope& scope, const RecordRange& request) {
  const Dump& dump = scope.dump();
  std::vector<PlainGraphTrace> page;
  const uint32_t end = PageEnd(request.range, dump.traces.size(), kPageRecords);
  for (uint32_t i = request.range.begin; i < end; ++i) {
    const Op& op = dump.OpOfTrace(i);
    page.push_back({i, dump.traces.wall_time(i), op.type, op.name, dump.traces.site(i).slot,
                    dump.graphs.graphs()[op.graph].id});
  }
  if (!request.has_detail) return page;
  return WithDetail(dump, std::move(page), DetailOfTrace,
                    [&dump](uint32_t i) { return dump.traces.place(i).payload_bytes; });
}

// Nothing unless the record stores the tensor itself.
Result<std::optional<WholeTensor>> ValueOf(const Scope& scope, const Value& asked) {
  const Value value = CheckedValue(scope, asked);
  if (ModeOf(scope.dump(), value) != DebugMode::kFullTensor) return std::optional<WholeTensor>();
  ASSIGN_OR_RETURN(const Tensor tensor, StoredTensor(scope, value));
  ASSIGN_OR_RETURN(WholeTensor whole, WholeTensorOf(tensor));
  return std::optional(std::move(whole));
}

const QueryGroup kLibraryRecordQueries([](QueryTable& table) {
  table.Add("library.executions", ListExecutions);
  table.Add("library.traces", ListTraces);
  table.Add("library.value", ValueOf);
});

}  // namespace
}  // namespace loupe
