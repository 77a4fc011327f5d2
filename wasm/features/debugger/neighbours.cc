#include "features/debugger/neighbours.h"

#include <algorithm>
#include <set>

#include "features/data_flow/uses.h"

namespace loupe {
namespace {

Neighbour Unnamed(const Dump& dump, Value value, Route route) {
  Digest digest = DigestOf(dump, value);
  return {digest.op_name, digest.op_type, std::move(digest), route};
}

std::vector<Neighbour> NamedInputs(const DataFlow& flow, Value value) {
  const Dump& dump = flow.dump();
  std::vector<Neighbour> inputs;
  if (value.is_trace()) {
    const uint32_t op = dump.traces.site(value.index).op;
    for (const Port port : flow.wiring().inputs(op)) {
      inputs.push_back({dump.graphs.ops()[op].input_names[inputs.size()],
                        port.op == kNone ? "" : dump.graphs.ops()[port.op].type});
    }
    return inputs;
  }
  const Rows rows = dump.executions[value.index].inputs;
  for (uint32_t row = rows.begin; row < rows.end; ++row) {
    const int64_t id = dump.executions.input_ids()[row];
    Neighbour& input = inputs.emplace_back(Neighbour{"tensor " + std::to_string(id)});
    if (const auto producer = flow.eager().Producer(id, value.index)) {
      const bool has_slots = dump.executions[producer->execution].stores_every_output();
      input.digest =
          DigestOf(dump, EagerValue(producer->execution, has_slots ? producer->slot : 0));
      input.op_type = input.digest->op_type;
    }
  }
  return inputs;
}

}  // namespace

std::vector<Neighbour> InputsOf(const DataFlow& flow, Value value) {
  const Dump& dump = flow.dump();
  std::vector<Neighbour> inputs = NamedInputs(flow, value);
  const size_t named = inputs.size();
  for (const Source& source : SourcesOf(flow, value)) {
    // A healthy value beyond ops that compute says nothing about the input.
    if (!source.value || (source.skips_ops && FaultsOf(dump, *source.value) == 0)) continue;
    if (source.input >= named) {
      inputs.push_back(Unnamed(dump, *source.value, source.route));
      continue;
    }
    // Of several values behind one input, show a bad one if there is one.
    Neighbour& input = inputs[source.input];
    if (input.digest &&
        (FaultsOf(dump, input.digest->value) != 0 || FaultsOf(dump, *source.value) == 0)) {
      continue;
    }
    input.digest = DigestOf(dump, *source.value);
    input.route = source.route;
    input.is_indirect = input.digest->op_type != input.op_type;
  }
  return inputs;
}

std::vector<Neighbour> ConsumersOf(const DataFlow& flow, Value value) {
  const Dump& dump = flow.dump();
  std::vector<Neighbour> consumers;
  std::set<uint32_t> ops_shown;
  std::set<uint32_t> executions_shown;
  for (const Value use : UsesOf(flow, value).values) {
    consumers.push_back(Unnamed(dump, use, Route::kEdge));
    if (!use.is_trace()) {
      executions_shown.insert(use.index);
      continue;
    }
    ops_shown.insert(dump.traces.site(use.index).op);
    if (value.is_trace() && dump.OpOfTrace(use.index).graph != dump.OpOfTrace(value.index).graph) {
      consumers.back().route = Route::kInferred;
    }
  }
  // Add those that left no value: writes to variables, calls, and ops that the mode skips.
  if (!value.is_trace()) {
    for (const uint32_t execution : EagerConsumers(flow, value)) {
      if (executions_shown.insert(execution).second) {
        consumers.push_back(Unnamed(dump, EagerValue(execution, 0), Route::kEdge));
      }
    }
    return consumers;
  }
  const Port port = flow.timeline().PortOf(value.index);
  for (const Consumer& consumer : flow.wiring().consumers(port.op)) {
    if (consumer.slot != port.slot || !ops_shown.insert(consumer.op).second) continue;
    const Op& op = dump.graphs.ops()[consumer.op];
    Neighbour& added = consumers.emplace_back(Neighbour{op.name, op.type});
    const uint32_t trace =
        flow.timeline().Partner(value.index, {consumer.op}, Timeline::Side::kAfter);
    if (trace != kNone) added.digest = DigestOf(dump, TraceValue(trace));
  }
  return consumers;
}

}  // namespace loupe
