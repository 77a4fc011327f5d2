#include "features/data_flow/timeline.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "features/frameworks/framework.h"

namespace loupe {
namespace {

using Moments = std::span<const uint32_t>;

size_t CountBefore(Moments moments, uint32_t moment) {
  return std::lower_bound(moments.begin(), moments.end(), moment) - moments.begin();
}

Moments Within(Moments moments, Rows rows) {
  const size_t begin = CountBefore(moments, rows.begin);
  return moments.subspan(begin, CountBefore(moments, rows.end) - begin);
}

}  // namespace

Timeline::Timeline(const Dump& dump, const Wiring& wiring)
    : dump_(dump), creation_order_(dump.graphs.ops().size()) {
  uint32_t created = 0;
  for (const uint32_t op : dump.graphs.ops_in_file_order()) creation_order_[op] = created++;
  for (uint32_t graph = 0; graph < dump.graphs.graphs().size(); ++graph) {
    is_pipeline_.push_back(wiring.pipeline(graph) != kNone);
  }
  OrderByTime();
  IndexTensors();
  FindLoops(wiring);
  FindCalls();
}

void Timeline::OrderByTime() {
  const Traces& traces = dump_.traces;
  const uint32_t count = traces.size();
  if (count > 0 && traces.place(0).file != traces.place(count - 1).file) {
    traces_.resize(count);
    std::iota(traces_.begin(), traces_.end(), 0);
    const auto time = [&traces](uint32_t trace) { return std::fmax(traces.wall_time(trace), 0.0); };
    std::stable_sort(traces_.begin(), traces_.end(),
                     [&time](uint32_t a, uint32_t b) { return time(a) < time(b); });
    moments_.resize(count);
    for (uint32_t moment = 0; moment < count; ++moment) moments_[traces_[moment]] = moment;
  }
  bad_moments_.resize(traces.alerts().size());
  for (uint32_t i = 0; i < bad_moments_.size(); ++i) bad_moments_[i] = MomentOf(traces.alerts()[i]);
  if (!moments_.empty()) std::sort(bad_moments_.begin(), bad_moments_.end());
}

void Timeline::IndexTensors() {
  const Traces& traces = dump_.traces;
  for (const TraceSite& site : traces.sites()) {
    const auto next = static_cast<uint32_t>(tensors_.size());
    tensor_of_site_.push_back(tensors_.try_emplace({site.op, site.slot}, next).first->second);
  }
  std::vector<uint32_t> counts(tensors_.size());
  for (uint32_t site = 0; site < tensor_of_site_.size(); ++site) {
    counts[tensor_of_site_[site]] += traces.sites()[site].trace_count;
  }
  moments_by_tensor_.resize(tensors_.size());
  for (size_t i = 0; i < counts.size(); ++i) moments_by_tensor_[i].reserve(counts[i]);
  // WebAssembly is optimised between calls, so one long loop would stay slow to its end.
  constexpr uint32_t kMomentsPerCall = 8192;
  for (uint32_t begin = 0; begin < traces.size(); begin += kMomentsPerCall) {
    IndexMoments({begin, std::min(begin + kMomentsPerCall, traces.size())});
  }
}

[[gnu::noinline]] void Timeline::IndexMoments(Rows moments) {
  for (uint32_t moment = moments.begin; moment < moments.end; ++moment) {
    moments_by_tensor_[tensor_of_site_[dump_.traces.site_id(TraceAt(moment))]].push_back(moment);
  }
}

// A session's loops lie in the outermost graph, between Enter and Exit ops. Their constants hang
// on control inputs, which are not recorded, so those are told by their consumers.
void Timeline::FindLoops(const Wiring& wiring) {
  const std::vector<Op>& ops = dump_.graphs.ops();
  may_repeat_.assign(ops.size(), false);
  for (const uint32_t op : dump_.graphs.ops_in_file_order()) {
    const std::vector<Port>& inputs = wiring.inputs(op);
    const auto repeats = [this](Port input) { return input.op != kNone && may_repeat_[input.op]; };
    if (ops[op].type == "Exit" || std::none_of(inputs.begin(), inputs.end(), repeats)) {
      may_repeat_[op] = ops[op].type == "Enter";
      continue;
    }
    may_repeat_[op] = true;
    for (const Port input : inputs) {
      if (input.op != kNone && wiring.family(input.op) == OpFamily::kConstant)
        may_repeat_[input.op] = true;
    }
  }
}

// A call's execution is written when it returns, so it owns the traces since the call before.
void Timeline::FindCalls() {
  const Executions& executions = dump_.executions;
  const uint32_t count = dump_.traces.size();
  std::vector<bool> is_call_type;
  is_call_type.reserve(executions.types().size());
  for (uint32_t type = 0; type < executions.types().size(); ++type) {
    is_call_type.push_back(FamilyOf(FrameworkOf(dump_), executions.types()[type]) ==
                           OpFamily::kCall);
  }
  last_seen_in_.assign(tensors_.size(), kNone);
  uint32_t begin = 0;
  for (uint32_t i = 0; i < executions.size(); ++i) {
    if (!is_call_type[executions[i].type]) continue;
    const double returned = executions[i].wall_time;
    const auto is_before = [&](uint32_t moment) {
      return dump_.traces.wall_time(TraceAt(moment)) <= returned;
    };
    // Search nearby first, so that a clock that was set back spoils only the calls around it.
    uint32_t reach = 1;
    while (reach < count - begin && is_before(begin + reach - 1)) reach *= 2;
    const uint32_t end = PartitionPoint(begin, begin + std::min(reach, count - begin), is_before);
    AddCalls({i, GraphCalledBy(i, {begin, end}), {begin, end}});
    calls_by_execution_.emplace_back(i, calls_.size() - 1);
    begin = end;
  }
  if (begin < count) AddCalls({.moments = {begin, count}});
  for (Call& call : calls_) {
    for (uint32_t moment = call.moments.begin; moment < call.moments.end && !call.is_traced;
         ++moment) {
      call.is_traced = !is_pipeline_[dump_.OpOfTrace(TraceAt(moment)).graph];
    }
  }
}

// Sessions leave no execution, and the circular buffer may have dropped some. Each tensor of the
// outermost graph is traced once per call, so a repeat shows where an earlier call ends.
void Timeline::AddCalls(Call last) {
  const auto& graphs = dump_.graphs.graphs();
  const auto is_outermost = [&, called = last.graph](uint32_t graph) {
    if (called != kNone) return graph == called;
    if (is_pipeline_[graph]) return false;
    const uint32_t outer = graphs[graph].outer;
    return outer == kNone || (graphs[outer].outer == kNone && graphs[outer].ops.empty());
  };
  const auto first = static_cast<std::ptrdiff_t>(calls_.size());
  for (uint32_t moment = last.moments.end; moment-- > last.moments.begin;) {
    const uint32_t trace = TraceAt(moment);
    uint32_t& seen_in = last_seen_in_[tensor_of_site_[dump_.traces.site_id(trace)]];
    if (seen_in == last.moments.end && is_outermost(dump_.OpOfTrace(trace).graph) &&
        !may_repeat_[dump_.traces.site(trace).op]) {
      calls_.push_back({last.execution, last.graph, {moment + 1, last.moments.end}});
      last = {kNone, dump_.OpOfTrace(trace).graph, {last.moments.begin, moment + 1}};
    }
    seen_in = last.moments.end;
  }
  calls_.push_back(last);
  std::reverse(calls_.begin() + first, calls_.end());
}

// Under a gradient tape the record names no graph, but the type is __forward_NAME_NUMBER.
uint32_t Timeline::GraphCalledBy(uint32_t execution, Rows moments) const {
  if (dump_.executions[execution].graph != kNone) return dump_.executions[execution].graph;
  std::string_view name = dump_.executions.type(execution);
  name.remove_prefix(name.find('_', 2) + 1);
  name = name.substr(0, name.rfind('_'));
  for (uint32_t moment = moments.end; moment-- > moments.begin;) {
    const uint32_t graph = dump_.OpOfTrace(TraceAt(moment)).graph;
    if (dump_.graphs.graphs()[graph].name == name) return graph;
  }
  return kNone;
}

uint32_t Timeline::CallOfTrace(uint32_t trace) const {
  const uint32_t moment = MomentOf(trace);
  return PartitionPoint(0, static_cast<uint32_t>(calls_.size()),
                        [&](uint32_t call) { return calls_[call].moments.end <= moment; });
}

uint32_t Timeline::CallOfExecution(uint32_t execution) const {
  const auto found = std::lower_bound(calls_by_execution_.begin(), calls_by_execution_.end(),
                                      std::pair(execution, 0U));
  return found != calls_by_execution_.end() && found->first == execution ? found->second : kNone;
}

Moments Timeline::MomentsOf(Port tensor) const {
  const auto found = tensors_.find(tensor);
  return found == tensors_.end() ? Moments() : Moments(moments_by_tensor_[found->second]);
}

Moments Timeline::MomentsOf(Port tensor, Rows within) const {
  return Within(MomentsOf(tensor), within);
}

Port Timeline::PortOf(uint32_t trace) const {
  const TraceSite& site = dump_.traces.site(trace);
  return {site.op, site.slot};
}

Moments Timeline::BadMoments(Rows within) const { return Within(bad_moments_, within); }

// An op's inputs exist before it does, unless a loop was closed afterwards.
bool Timeline::ClosesCycle(uint32_t producer, uint32_t consumer) const {
  return creation_order_[producer] >= creation_order_[consumer];
}

// Iterations of a loop and elements of a pipeline run side by side, so two ops may see them in
// different orders. A bad value whose partner by count is healthy belongs with a bad one nearby
// that has the same trouble.
uint32_t Timeline::Untangled(Moments own, size_t own_run, Moments others, size_t other_run) const {
  constexpr size_t kFurthest = 32;
  const auto faults_at = [this](Moments moments, size_t run) {
    return run < moments.size() ? dump_.traces.healths().faults(TraceAt(moments[run])) : Faults{0};
  };
  const Faults faults = faults_at(own, own_run);
  if (faults != 0 && faults_at(others, other_run) == 0) {
    for (size_t distance = 1; distance <= kFurthest; ++distance) {
      for (const size_t shift : {distance, -distance}) {
        const Faults nearby = faults_at(others, other_run + shift);
        if (nearby != 0 && faults_at(own, own_run + shift) == 0) {
          return TraceAt(others[other_run + shift]);
        }
      }
    }
  }
  return TraceAt(others[other_run]);
}

// Ops need not be traced in the order of their data, and hosts' clocks differ. So pair traces by
// count wherever the counts agree, and by time only where they do not.
uint32_t Timeline::Partner(uint32_t trace, Port tensor, Side side) const {
  Moments own = MomentsOf(PortOf(trace));
  Moments others = MomentsOf(tensor);
  if (others.empty()) return kNone;
  const uint32_t moment = MomentOf(trace);
  const bool same_graph = dump_.graphs.ops()[tensor.op].graph == dump_.OpOfTrace(trace).graph;
  const uint32_t op = PortOf(trace).op;
  if (same_graph && side == Side::kBefore && ClosesCycle(tensor.op, op)) {
    const Moments earlier = Within(others, {0, moment});
    return earlier.empty() ? kNone : TraceAt(earlier.back());
  }
  if (same_graph && side == Side::kAfter && ClosesCycle(op, tensor.op)) {
    const Moments later = Within(others, {moment + 1, dump_.traces.size()});
    return later.empty() ? kNone : TraceAt(later.front());
  }
  if (same_graph && is_pipeline_[dump_.OpOfTrace(trace).graph]) {
    const size_t run = CountBefore(own, moment);
    const size_t by_time =
        std::max<size_t>(CountBefore(others, moment) + (side == Side::kAfter ? 1 : 0), 1) - 1;
    return Untangled(own, run, others,
                     own.size() == others.size() ? run : std::min(by_time, others.size() - 1));
  }
  const bool same_host =
      dump_.traces.place(TraceAt(others[0])).file == dump_.traces.place(trace).file;
  const Call& call = calls_[CallOfTrace(trace)];
  const Moments in_call = Within(others, call.moments);
  const bool is_bounded = call.execution != kNone || !in_call.empty();
  if (is_bounded && (same_host || own.size() != others.size())) {
    own = Within(own, call.moments);
    others = in_call;
  }
  if (others.empty()) return kNone;
  if (same_graph && own.size() == others.size()) {
    const size_t run = CountBefore(own, moment);
    return is_bounded ? Untangled(own, run, others, run) : TraceAt(others[run]);
  }
  const size_t before = CountBefore(others, moment);
  if (side == Side::kBefore) {
    if (before > 0) return TraceAt(others[before - 1]);
    return is_bounded && own.size() <= others.size() ? TraceAt(others[0]) : kNone;
  }
  return before < others.size() ? TraceAt(others[before]) : kNone;
}

}  // namespace loupe
