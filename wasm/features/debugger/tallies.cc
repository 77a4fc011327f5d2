#include "features/debugger/tallies.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "base/sort.h"

namespace loupe {
namespace {

template <typename Visitor>
void ForEachAlert(const Dump& dump, Visitor visit) {
  const Column<uint32_t>& traces = dump.traces.alerts();
  for (uint32_t i = 0; i < traces.size(); ++i) visit(TraceValue(traces[i]));
  const Column<uint32_t>& rows = dump.executions.alerts();
  for (uint32_t i = 0; i < rows.size(); ++i) visit(StoredRowValue(dump, rows[i]));
}

}  // namespace

HealthStrip DrawHealthStrip(const Selection& selection, uint32_t pixels) {
  constexpr uint32_t kMostPixels = 8192;
  const uint64_t shares = std::min({selection.size(), pixels, kMostPixels});
  HealthStrip strip;
  uint32_t row = 0;
  for (uint64_t share = 1; share <= shares; ++share) {
    const auto end = static_cast<uint32_t>(share * selection.size() / shares);
    uint32_t nan = 0;
    uint32_t bad = 0;
    strip.rows.push_back(end - row);
    for (; row < end; ++row) {
      const Faults faults = selection.FaultsAt(row);
      bad += static_cast<uint32_t>(faults != 0);
      nan += static_cast<uint32_t>((faults & ~kInf) != 0);
    }
    strip.nan.push_back(nan);
    strip.inf.push_back(bad - nan);
  }
  return strip;
}

std::vector<AlertGroup> GroupAlerts(const Dump& dump) {
  std::vector<AlertGroup> groups;
  std::map<std::pair<Site, bool>, size_t> positions;
  ForEachAlert(dump, [&](Value value) {
    const Faults faults = FaultsOf(dump, value);
    const bool has_nan = (faults & kNaN) != 0;
    const size_t position =
        positions.try_emplace({SiteOf(dump, value), has_nan}, groups.size()).first->second;
    if (position == groups.size()) groups.push_back({value});
    ++groups[position].count;
    groups[position].faults |= has_nan ? kNaN : faults;
  });
  const auto time = [&dump](const AlertGroup& group) {
    return std::fmax(WallTimeOf(dump, group.first), 0.0);
  };
  Sort(groups, [&time](const AlertGroup& a, const AlertGroup& b) { return time(a) < time(b); });
  return groups;
}

std::vector<LineTally> TallyLines(const Dump& dump, uint32_t file) {
  // The spare entry takes the ops whose stack is unknown.
  std::vector<LineTally> by_stack(dump.code.stacks().size() + 1);
  const auto of_stack = [&by_stack](uint32_t stack) -> LineTally& {
    return stack == kNone ? by_stack.back() : by_stack[stack];
  };
  for (const Op& op : dump.graphs.ops()) ++of_stack(op.stack).graph_ops;
  for (const TraceSite& site : dump.traces.sites()) {
    of_stack(dump.graphs.ops()[site.op].stack).traces += site.trace_count;
  }
  for (uint32_t i = 0; i < dump.executions.size(); ++i)
    ++of_stack(dump.executions[i].stack).executions;
  ForEachAlert(dump, [&](Value value) { ++of_stack(StackOf(dump, value)).alerts; });

  std::map<int32_t, LineTally> by_line;
  for (size_t stack = 0; stack < dump.code.stacks().size(); ++stack) {
    std::set<int32_t> lines;
    for (const uint32_t id : dump.code.stacks()[stack].frames) {
      if (const Frame& frame = dump.code.frames()[id]; frame.file == file) lines.insert(frame.line);
    }
    for (const int32_t line : lines) {
      LineTally& tally = by_line.try_emplace(line, LineTally{line}).first->second;
      tally.graph_ops += by_stack[stack].graph_ops;
      tally.traces += by_stack[stack].traces;
      tally.executions += by_stack[stack].executions;
      tally.alerts += by_stack[stack].alerts;
    }
  }
  std::vector<LineTally> tallies;
  tallies.reserve(by_line.size());
  for (const auto& [line, tally] : by_line) tallies.push_back(tally);
  return tallies;
}

}  // namespace loupe
