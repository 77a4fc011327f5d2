#include "driver.h"
#include "targets.h"

namespace loupe::fuzz {
namespace {

void ViewProfile(Bytes format, const std::string& path, std::string content) {
  Driver profile(format, {{path, std::move(content)}});
  profile.Discover();
  profile.Ask("profile.summary");
  const std::string outline = profile.Ask("profile.outline");
  const std::string end = ValuesOf(outline, "duration_us", 1).at(0);
  profile.Ask("profile.steps", "{'count':20}");
  profile.Ask("profile.arrows", "{'from':0,'to':$}", {end});
  profile.Ask("profile.ops", "{'range_us':{'from':3,'to':700},'order':'total','search':'a'}");
  for (const std::string& lane : ValuesOf(outline, "lane", 6)) {
    profile.Ask("profile.lane", "{'lane':$,'to_us':$,'columns':16,'rows':9}", {lane, end});
    profile.Ask("profile.lane", "{'lane':$,'from_us':5,'to_us':9,'columns':99}", {lane});
  }
  const std::string ops = profile.Ask("profile.ops", "{'count':5}");
  for (const std::string& id : ValuesOf(ops, "id")) profile.Ask("profile.calls", "{'id':$}", {id});
  for (const std::string& span : ValuesOf(ops, "longest")) {
    for (const std::string move : {"stay", "previous", "next", "out", "in"}) {
      profile.Ask("profile.span", "{'span':$,'move':'$'}", {span, move});
    }
  }
  const size_t devices = ValuesOf(profile.Ask("profile.memory"), "events", 3).size();
  for (size_t id = 0; id < devices; ++id) {
    const std::string device = std::to_string(id);
    profile.Ask("profile.use", "{'lane':$,'to_us':$,'columns':9}", {device, end});
    profile.Ask("profile.alive", "{'device':$}", {device});
    profile.Ask("profile.alive", "{'device':$,'time_us':40,'key':'source'}", {device});
  }
}

}  // namespace

void FuzzChromeTrace(const Fields& input) {
  std::string text = PartOf(input, 1);
  if (text.empty()) {
    text = "{" + PartOf(input, 3) + R"("traceEvents":[)";
    for (const Field& field : input) {
      if (field.number == 2) text.append(field.bytes).append(",");
    }
    text += "{}]}";
  }
  ViewProfile("chrome_trace", "a.trace.json", std::move(text));
}

void FuzzXSpace(const Fields& input) { ViewProfile("xplane", "a.xplane.pb", PartOf(input, 1)); }

void FuzzSnapshot(const Fields& input) {
  ViewProfile("cuda_snapshot", "snapshot.pickle", PartOf(input, 1));
}

}  // namespace loupe::fuzz
