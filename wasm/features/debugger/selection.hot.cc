#include "features/debugger/selection.h"

#include <algorithm>

#include "base/text.h"

namespace loupe {

bool Passes(HealthFilter filter, Faults faults) {
  switch (filter) {
    case HealthFilter::kAlerts:
      return faults != 0;
    case HealthFilter::kNan:
      return (faults & (kNaN | kUnspecified)) != 0;
    case HealthFilter::kInf:
      return (faults & (kInf | kUnspecified)) != 0;
    case HealthFilter::kHealthy:
      return faults == 0;
    case HealthFilter::kAny:
      break;
  }
  return true;
}

std::string DeviceOf(const Dump& dump, Value value) {
  if (value.is_trace()) return dump.traces.site(value.index).device;
  const auto found = dump.devices.find(static_cast<int32_t>(dump.executions[value.index].device));
  return found == dump.devices.end() ? "" : found->second;
}

Selection::Selection(const Dump& dump, RecordFilter filter)
    : dump_(dump),
      filter_(std::move(filter)),
      is_everything_(filter_ == RecordFilter{filter_.list}),
      size_(SizeOf(dump, filter_.list)) {
  if (is_everything_) return;
  filter_.list == RecordList::kTraces ? SelectTraces() : SelectExecutions();
  size_ = static_cast<uint32_t>(records_.size());
}

uint32_t Selection::RowAtOrAfter(uint32_t record) const {
  return PartitionPoint(0, size_, [&](uint32_t row) { return (*this)[row] < record; });
}

Faults Selection::FaultsAt(uint32_t row) const {
  return filter_.list == RecordList::kTraces ? dump_.traces.healths().faults((*this)[row])
                                             : dump_.executions.FaultsOf((*this)[row]);
}

// Everything but health is judged once per site, type or stack, and not once per record.
void Selection::SelectTraces() {
  const std::vector<bool> stacks = MatchingStacks();
  std::vector<uint8_t> sites;
  for (const TraceSite& site : dump_.traces.sites()) {
    const Op& op = dump_.graphs.ops()[site.op];
    sites.push_back(static_cast<uint8_t>(
        MatchesOp(op.type, op.name) && (filter_.device.empty() || site.device == filter_.device) &&
        filter_.graph.value_or(op.graph) == op.graph &&
        (op.stack == kNone ? !filter_.file : stacks[op.stack])));
  }
  for (uint32_t trace = 0; trace < dump_.traces.size(); ++trace) {
    if (sites[dump_.traces.site_id(trace)] != 0 &&
        Passes(filter_.health, dump_.traces.healths().faults(trace))) {
      records_.push_back(trace);
    }
  }
}

void Selection::SelectExecutions() {
  const Executions& executions = dump_.executions;
  const std::vector<bool> stacks = MatchingStacks();
  std::vector<bool> types;
  types.reserve(executions.types().size());
  for (uint32_t type = 0; type < executions.types().size(); ++type) {
    types.push_back(MatchesOp(executions.types()[type], ""));
  }
  std::vector<bool> names;
  names.reserve(stacks.size());
  for (const Stack& stack : dump_.code.stacks()) {
    names.push_back(!filter_.text.empty() &&
                    ContainsIgnoringCase(RecordedName(stack.context), filter_.text));
  }
  for (uint32_t i = 0; i < executions.size(); ++i) {
    const Execution& execution = executions[i];
    const bool is_named = names[execution.stack] && MatchesOp(executions.type(i), filter_.text);
    if ((types[execution.type] || is_named) && stacks[execution.stack] &&
        filter_.graph.value_or(execution.graph) == execution.graph &&
        Passes(filter_.health, executions.FaultsOf(i)) &&
        (filter_.device.empty() || DeviceOf(dump_, EagerValue(i, 0)) == filter_.device)) {
      records_.push_back(i);
    }
  }
}

bool Selection::MatchesOp(const std::string& type, const std::string& name) const {
  return (filter_.op_type.empty() || type == filter_.op_type) &&
         (ContainsIgnoringCase(type, filter_.text) || ContainsIgnoringCase(name, filter_.text));
}

std::vector<bool> Selection::MatchingStacks() const {
  if (filter_.file) return dump_.code.StacksThrough(*filter_.file, filter_.line);
  std::vector<bool> all(dump_.code.stacks().size(), true);
  return all;
}

}  // namespace loupe
