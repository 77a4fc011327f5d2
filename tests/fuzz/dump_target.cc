#include "driver.h"
#include "formats/tfdbg/file_set.h"
#include "targets.h"

namespace loupe::fuzz {
namespace {

void ViewRecord(Driver& dump, const std::string& value) {
  for (const char* query :
       {"record.detail", "record.stack", "record.neighbourhood", "graph.locate"}) {
    dump.Ask(query, "$", {value});
  }
  dump.Ask("record.history", "{'value':$,'last':99,'pixels':3}", {value});
  if (dump.ViewTensor(R"({"dump_value":)" + value + "}")) dump.Ask("library.value", "$", {value});
}

}  // namespace

void FuzzDump(const Fields& input) {
  std::vector<NamedFile> files;
  files.reserve(kDumpSuffixes.size());
  for (const Bytes suffix : kDumpSuffixes) {
    files.push_back({"tfdbg_events.1.host" + std::string(suffix)});
  }
  size_t size = 0;
  for (const Field& field : input) {
    files[(field.number - 1) % files.size()].content += Sealed(field.bytes);
    size += field.bytes.size();
  }
  Driver dump("tfdbg", std::move(files));
  const std::string summary = dump.Ask("dump.summary");
  for (const char* query : {"dump.why", "dump.alerts", "dump.graphs", "dump.source"}) {
    dump.Ask(query);
  }
  // Each input gets a third of the other views, which leaves more time for the readers.
  if (size % 3 == 0) return dump.ViewGraphs();
  if (size % 3 == 1) {
    dump.Ask("library.dump");
    dump.Ask("library.ops", "{'range':{'end':4}}");
    dump.Ask("library.stack");
    dump.Ask("library.source");
    dump.Ask("library.executions", "{'range':{'end':4},'has_detail':true}");
    dump.Ask("library.traces", "{'range':{'end':4},'has_detail':true}");
    return dump.Export();
  }
  dump.Ask("dump.ops_of_line", "{'line':$}", {std::to_string(size % 20)});
  for (const std::string list : {"traces", "executions"}) {
    dump.Ask("list.page", "{'filter':{'list':'$'},'end':5,'with_calls':true}", {list});
    dump.Ask("list.strip", "{'filter':{'list':'$','text':'a','file':0},'pixels':4}", {list});
    dump.Ask("list.seek", "{'filter':{'list':'$','graph':0},'health':'alerts'}", {list});
    dump.Ask("list.locate", "{'filter':{'list':'$'},'record':1}", {list});
    const size_t count = std::stoul(ValuesOf(summary, list).at(0));
    if (count == 0) continue;
    ViewRecord(dump, R"({"list":")" + list + R"(","index":)" + std::to_string(size % count) + "}");
  }
}

}  // namespace loupe::fuzz
