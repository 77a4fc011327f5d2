// A dump as a whole: what is in it, its graphs, its alerts and its source.
#include <set>

#include "base/sort.h"
#include "features/debugger/digest.h"
#include "features/debugger/tallies.h"
#include "features/debugger/value_lookup.h"
#include "workspace/scope.h"

namespace loupe {
namespace {

constexpr size_t kMostListed = 1000;

struct GraphSummary {
  uint32_t graph = 0;
  std::string name;
  uint32_t depth = 0;
  uint32_t ops = 0;
  uint32_t traces = 0;
  uint32_t alerts = 0;
  LOUPE_FIELDS(GraphSummary, graph, name, depth, ops, traces, alerts)
};

// Depth first, so that each graph follows the one around it.
Result<std::vector<GraphSummary>> GraphTree(const Scope& scope, const Nothing& /*arguments*/) {
  const Dump& dump = scope.dump();
  const std::vector<Graph>& graphs = dump.graphs.graphs();
  std::vector<std::pair<std::vector<uint32_t>, GraphSummary>> by_nesting;
  for (uint32_t id = 0; id < graphs.size(); ++id) {
    const std::vector<uint32_t> nesting = dump.graphs.Nesting(id);
    by_nesting.emplace_back(
        nesting, GraphSummary{id, graphs[id].name, static_cast<uint32_t>(nesting.size() - 1),
                              static_cast<uint32_t>(graphs[id].ops.size())});
  }
  for (const TraceSite& site : dump.traces.sites()) {
    by_nesting[dump.graphs.ops()[site.op].graph].second.traces += site.trace_count;
  }
  for (uint32_t i = 0; i < dump.traces.alerts().size(); ++i) {
    ++by_nesting[dump.OpOfTrace(dump.traces.alerts()[i]).graph].second.alerts;
  }
  Sort(by_nesting, [](const auto& a, const auto& b) { return a.first < b.first; });
  std::vector<GraphSummary> tree;
  tree.reserve(by_nesting.size());
  for (auto& entry : by_nesting) tree.push_back(std::move(entry.second));
  return tree;
}

struct FileSummary {
  std::string path;
  bool is_library = false;
  uint32_t lines = 0;
  LOUPE_FIELDS(FileSummary, path, is_library, lines)
};

struct DumpSummary {
  std::string tensorflow_version;
  std::string pytorch_version;
  std::optional<double> start_time;
  std::string mode;  // Of its first record.
  uint32_t executions = 0;
  uint32_t traces = 0;
  uint32_t alerts = 0;
  bool has_graph = false;
  std::vector<std::string> execution_types;
  std::vector<std::string> trace_types;
  std::vector<std::string> devices;
  std::vector<FileSummary> files;
  LOUPE_FIELDS(DumpSummary, tensorflow_version, pytorch_version, start_time, mode, executions,
               traces, alerts, has_graph, execution_types, trace_types, devices, files)
};

std::vector<std::string> Named(std::set<std::string> names) {
  names.erase("");
  return {names.begin(), names.end()};
}

Result<DumpSummary> Summarise(const Scope& scope, const Nothing& /*arguments*/) {
  const Dump& dump = scope.dump();
  DumpSummary summary{.executions = dump.executions.size(),
                      .traces = dump.traces.size(),
                      .alerts = dump.traces.alerts().size() + dump.executions.alerts().size()};
  summary.has_graph = !dump.graphs.ops_in_file_order().empty();
  if (dump.metadata) {
    summary.tensorflow_version = dump.metadata->tensorflow_version;
    summary.pytorch_version = dump.metadata->framework_version;
    summary.start_time = dump.metadata->wall_time;
  }
  if (summary.traces + summary.executions > 0) {
    summary.mode = NameOf(ModeOf(dump, summary.traces > 0 ? TraceValue(0) : EagerValue(0, 0)));
  }
  std::set<std::string> execution_types;
  std::set<std::string> trace_types;
  std::set<std::string> devices;
  const StringPool& types = dump.executions.types();
  for (uint32_t type = 0; type < types.size(); ++type) execution_types.insert(types[type]);
  for (const auto& [id, name] : dump.devices) devices.insert(name);
  for (const TraceSite& site : dump.traces.sites()) {
    trace_types.insert(dump.graphs.ops()[site.op].type);
    devices.insert(site.device);
  }
  summary.execution_types = Named(execution_types);
  summary.trace_types = Named(trace_types);
  summary.devices = Named(devices);
  for (const SourceFile& file : dump.code.files()) {
    summary.files.push_back({file.path, file.is_library, file.line_count});
  }
  return summary;
}

struct AlertGroupReport {
  Digest first;
  uint32_t count = 0;
  Condition condition = Condition::kBad;
  std::string faults;
  LOUPE_FIELDS(AlertGroupReport, first, count, condition, faults)
};

struct AlertReport {
  std::vector<AlertGroupReport> groups;  // The earliest of them, if there are very many.
  uint32_t group_count = 0;
  LOUPE_FIELDS(AlertReport, groups, group_count)
};

Result<AlertReport> Alerts(const Scope& scope, const Nothing& /*arguments*/) {
  const std::vector<AlertGroup> groups = GroupAlerts(scope.dump());
  AlertReport report{.group_count = static_cast<uint32_t>(groups.size())};
  for (const AlertGroup& group : std::span(groups).first(std::min(groups.size(), kMostListed))) {
    report.groups.push_back({DigestOf(scope.dump(), group.first), group.count,
                             ConditionOf(group.faults), NameOfFaults(group.faults)});
  }
  return report;
}

struct SourceRequest {
  uint32_t file = 0;
  LOUPE_FIELDS(SourceRequest, file)
};

struct SourceText {
  std::vector<std::string> lines;
  std::vector<LineTally> tallies;
  LOUPE_FIELDS(SourceText, lines, tallies)
};

Result<SourceText> SourceOf(const Scope& scope, const SourceRequest& request) {
  const Dump& dump = scope.dump();
  ASSIGN_OR_RETURN(
      std::vector<std::string> lines,
      dump.ReadSourceLines(Scope::Checked(request.file, dump.code.files().size(), "file")));
  return SourceText{std::move(lines), TallyLines(dump, request.file)};
}

struct LineRequest {
  uint32_t file = 0;
  int32_t line = 0;
  LOUPE_FIELDS(LineRequest, file, line)
};

struct OpOfLine {
  std::string op_type;
  std::string op_name;
  std::optional<Digest> trace;  // Its first bad one, else its first.
  LOUPE_FIELDS(OpOfLine, op_type, op_name, trace)
};

Result<std::vector<OpOfLine>> OpsOfLine(const Scope& scope, const LineRequest& request) {
  const Dump& dump = scope.dump();
  const Timeline& timeline = FlowOf(scope).timeline();
  const std::vector<bool> stacks = dump.code.StacksThrough(request.file, request.line);
  std::vector<OpOfLine> ops;
  for (const uint32_t id : dump.graphs.ops_in_file_order()) {
    const Op& op = dump.graphs.ops()[id];
    if (!stacks[op.stack] || ops.size() == kMostListed) continue;
    ops.push_back({op.type, op.name});
    const auto moments = timeline.MomentsOf({id});
    if (moments.empty()) continue;
    const auto bad = std::find_if(moments.begin(), moments.end(), [&](uint32_t moment) {
      return dump.traces.healths().faults(timeline.TraceAt(moment)) != 0;
    });
    ops.back().trace =
        DigestOf(dump, TraceValue(timeline.TraceAt(bad == moments.end() ? moments[0] : *bad)));
  }
  return ops;
}

const QueryGroup kDumpQueries([](QueryTable& table) {
  table.Add("dump.summary", Summarise, kForPages);
  table.Add("dump.graphs", GraphTree, kForPages);
  table.Add("dump.alerts", Alerts, kForPages);
  table.Add("dump.source", SourceOf, kForPages);
  table.Add("dump.ops_of_line", OpsOfLine, kForPages);
});

}  // namespace
}  // namespace loupe
