#include "features/data_flow/data_flow.h"

#include <algorithm>

namespace loupe {

DataFlow::DataFlow(const Dump& dump)
    : dump_(dump),
      framework_(FrameworkOf(dump)),
      wiring_(dump),
      timeline_(dump, wiring_),
      eager_(dump.executions),
      reach_by_site_(dump.traces.sites().size()) {
  for (uint32_t type = 0; type < dump.executions.types().size(); ++type) {
    eager_families_.push_back(loupe::FamilyOf(framework_, dump.executions.types()[type]));
  }
  const auto bad_moments = timeline_.BadMoments({0, dump.traces.size()});
  const Column<uint32_t>& bad_rows = dump.executions.alerts();
  bad_values_.reserve(bad_moments.size() + bad_rows.size());
  auto moment = bad_moments.begin();
  for (uint32_t i = 0; i < bad_rows.size(); ++i) {
    const Value value = StoredRowValue(dump, bad_rows[i]);
    const double time = WallTimeOf(dump, value);
    for (; moment != bad_moments.end(); ++moment) {
      const Value trace = TraceValue(timeline_.TraceAt(*moment));
      if (WallTimeOf(dump, trace) > time) break;
      bad_values_.push_back(trace);
    }
    bad_values_.push_back(value);
    for (const Faults fault : kEachFault) {
      if ((dump.executions.healths().faults(bad_rows[i]) & fault) == 0) continue;
      first_bad_execution_.try_emplace({SiteOf(dump, value), fault}, value.index);
    }
  }
  for (; moment != bad_moments.end(); ++moment) {
    bad_values_.push_back(TraceValue(timeline_.TraceAt(*moment)));
  }
}

const Reach& DataFlow::ReachOfTrace(uint32_t trace) const {
  std::optional<Reach>& reach = reach_by_site_[dump_.traces.site_id(trace)];
  if (!reach) reach = ReachOf(timeline_.PortOf(trace), dump_.graphs, wiring_, timeline_);
  return *reach;
}

OpFamily DataFlow::FamilyOf(Value value) const {
  return value.is_trace() ? wiring_.family(dump_.traces.site(value.index).op)
                          : eager_families_[dump_.executions[value.index].type];
}

const OpContext& DataFlow::Context(uint32_t stack, uint32_t op) const {
  if (framework_.context_of == nullptr && stack != kNone) return dump_.code.stacks()[stack].context;
  const auto [entry, is_new] = contexts_.try_emplace({stack, op});
  if (is_new && framework_.context_of != nullptr) {
    entry->second = framework_.context_of(
        dump_.code, stack, op == kNone ? std::string_view() : dump_.graphs.ops()[op].name);
  }
  return entry->second;
}

const OpContext& DataFlow::ContextOfOp(uint32_t op) const {
  return Context(dump_.graphs.ops()[op].stack, op);
}

const OpContext& DataFlow::ContextOf(Value value) const {
  return value.is_trace() ? ContextOfOp(dump_.traces.site(value.index).op)
                          : Context(dump_.executions[value.index].stack, kNone);
}

const Call* DataFlow::CallOf(Value value) const {
  const uint32_t call = value.is_trace() ? timeline_.CallOfTrace(value.index)
                                         : timeline_.CallOfExecution(value.index);
  return call == kNone ? nullptr : &timeline_.calls()[call];
}

std::optional<Value> DataFlow::Previous(Value value) const {
  if (value.is_trace()) {
    const auto earlier =
        timeline_.MomentsOf(timeline_.PortOf(value.index), {0, CallOf(value)->moments.begin});
    if (earlier.empty()) return std::nullopt;
    return TraceValue(timeline_.TraceAt(earlier.back()));
  }
  constexpr uint32_t kLongestStep = 100'000;
  const Site site = SiteOf(dump_, value);
  for (uint32_t back = 1; back <= std::min(value.index, kLongestStep); ++back) {
    const Value earlier = EagerValue(value.index - back, value.position);
    if (SiteOf(dump_, earlier) == site) return earlier;
  }
  return std::nullopt;
}

std::vector<uint32_t> DataFlow::RecordsOfSite(Value value) const {
  std::vector<uint32_t> records;
  if (value.is_trace()) {
    for (const uint32_t moment : timeline_.MomentsOf(timeline_.PortOf(value.index))) {
      records.push_back(timeline_.TraceAt(moment));
    }
    return records;
  }
  const Site site = SiteOf(dump_, value);
  for (uint32_t i = 0; i < dump_.executions.size(); ++i) {
    if (SiteOf(dump_, EagerValue(i, value.position)) == site) records.push_back(i);
  }
  return records;
}

bool DataFlow::IsRoutine(Value value, Faults faults) const {
  if (value.is_trace()) {
    const std::optional<Value> previous = Previous(value);
    return previous && (FaultsOf(dump_, *previous) & faults) != 0;
  }
  return std::any_of(kEachFault.begin(), kEachFault.end(), [&](Faults fault) {
    const auto first = first_bad_execution_.find({SiteOf(dump_, value), fault & faults});
    return first != first_bad_execution_.end() && first->second < value.index;
  });
}

const std::vector<Value>& DataFlow::bad_writes() const {
  if (bad_writes_) return *bad_writes_;
  const auto is_write = [this](uint32_t execution) {
    return IsWrite(FamilyOf(EagerValue(execution, 0)));
  };
  std::vector<Value>& writes = bad_writes_.emplace();
  std::copy_if(bad_values_.begin(), bad_values_.end(), std::back_inserter(writes),
               [&](Value value) {
                 if (value.is_trace()) return !ReachOfTrace(value.index).writers.empty();
                 const std::vector<uint32_t> consumers = EagerConsumers(*this, value);
                 return std::any_of(consumers.begin(), consumers.end(), is_write);
               });
  return writes;
}

const std::vector<uint32_t>& DataFlow::ChangesTo(int64_t handle) const {
  if (!changes_) {
    changes_.emplace();
    for (uint32_t i = 0; i < dump_.executions.size(); ++i) {
      const OpFamily family = FamilyOf(EagerValue(i, 0));
      const bool is_untraced_call =
          family == OpFamily::kCall && !CallOf(EagerValue(i, 0))->is_traced;
      if (!IsWrite(family) && !is_untraced_call && family != OpFamily::kDataset) continue;
      for (const int64_t id : InputIds(dump_.executions, i)) {
        (*changes_)[id].push_back(i);
        if (IsWrite(family)) break;
      }
    }
  }
  return (*changes_)[handle];
}

std::vector<int64_t> InputIds(const Executions& executions, uint32_t execution) {
  std::vector<int64_t> ids;
  const Rows rows = executions[execution].inputs;
  for (uint32_t row = rows.begin; row < rows.end; ++row) ids.push_back(executions.input_ids()[row]);
  return ids;
}

std::vector<uint32_t> EagerConsumers(const DataFlow& flow, Value value) {
  constexpr size_t kLimit = 32;
  if (value.is_trace()) return {};
  const Executions& executions = flow.dump().executions;
  const Execution& execution = executions[value.index];
  std::vector<uint32_t> consumers;
  for (uint32_t slot = 0; slot < execution.outputs.size(); ++slot) {
    if (execution.stores_every_output() && slot != value.position) continue;
    const int64_t id = executions.output_ids()[execution.outputs.begin + slot];
    const std::vector<uint32_t> more = flow.eager().Consumers(id, value.index, kLimit);
    consumers.insert(consumers.end(), more.begin(), more.end());
  }
  return consumers;
}

}  // namespace loupe
