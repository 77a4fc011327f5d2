#include "features/root_cause/op_relations.h"

#include <algorithm>
#include <cmath>
#include <set>

#include "features/data_flow/sources.h"

namespace loupe {
namespace {

// Names work where a tensor has no record, and recorded values where it goes by several names.
struct Inputs {
  std::set<std::pair<int64_t, int64_t>> names;
  std::set<Value> values;
};

Inputs OperandsOf(const DataFlow& flow, Value value) {
  const Dump& dump = flow.dump();
  Inputs inputs;
  if (value.is_trace()) {
    for (const Port port : flow.wiring().inputs(dump.traces.site(value.index).op)) {
      if (port.op != kNone) inputs.names.emplace(port.op, port.slot);
    }
  } else {
    const Rows rows = dump.executions[value.index].inputs;
    for (uint32_t row = rows.begin; row < rows.end; ++row) {
      inputs.names.emplace(-1, dump.executions.input_ids()[row]);
    }
  }
  for (const Source& source : SourcesOf(flow, value)) {
    if (source.value && !source.skips_ops) inputs.values.insert(*source.value);
  }
  return inputs;
}

template <typename Set>
bool Meet(const Set& a, const Set& b) {
  return std::any_of(a.begin(), a.end(), [&b](const auto& item) { return b.contains(item); });
}

}  // namespace

bool ShareAnInput(const DataFlow& flow, Value a, Value b) {
  const Inputs of_a = OperandsOf(flow, a);
  const Inputs of_b = OperandsOf(flow, b);
  return Meet(of_a.names, of_b.names) || Meet(of_a.values, of_b.values);
}

bool IsAlwaysBad(const DataFlow& flow, Value value) {
  const std::vector<uint32_t> records = flow.RecordsOfSite(value);
  return records.size() > 1 && std::all_of(records.begin(), records.end(), [&](uint32_t record) {
           return FaultsOf(flow.dump(), {value.list, record, value.position}) != 0;
         });
}

bool Recovers(const DataFlow& flow, Value value) {
  const std::vector<uint32_t> records = flow.RecordsOfSite(value);
  return std::any_of(std::find(records.begin(), records.end(), value.index), records.end(),
                     [&](uint32_t record) {
                       return FaultsOf(flow.dump(), {value.list, record, value.position}) == 0;
                     });
}

double LastWriteInGraphs(const DataFlow& flow) {
  const Traces& traces = flow.dump().traces;
  for (uint32_t moment = traces.size(); moment-- > 0;) {
    const uint32_t trace = flow.timeline().TraceAt(moment);
    if (!flow.ReachOfTrace(trace).writers.empty()) return traces.wall_time(trace);
  }
  return -INFINITY;
}

bool RunsAgainBefore(const DataFlow& flow, Value value, Value later) {
  const Dump& dump = flow.dump();
  const double time = WallTimeOf(dump, later);
  if (value.is_trace()) {
    const Timeline& timeline = flow.timeline();
    const auto again = timeline.MomentsOf(timeline.PortOf(value.index),
                                          {flow.CallOf(value)->moments.end, dump.traces.size()});
    return !again.empty() && dump.traces.wall_time(timeline.TraceAt(again[0])) <= time;
  }
  const Site site = SiteOf(dump, value);
  for (uint32_t i = value.index + 1; i < dump.executions.size(); ++i) {
    if (dump.executions[i].wall_time >= time) break;
    if (SiteOf(dump, EagerValue(i, value.position)) == site) return true;
  }
  return false;
}

}  // namespace loupe
