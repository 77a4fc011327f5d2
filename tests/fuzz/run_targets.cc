// The targets whose input is an event file, a text log or a model.
#include "driver.h"
#include "rpc/json.h"
#include "targets.h"

namespace loupe::fuzz {
namespace {

constexpr char kEventFile[] = "events.out.tfevents.1.host";

void ViewCurve(Driver& run, const std::string& series) {
  run.Ask("run.metric_stats", "{'series':[$],'purge':true}", {series});
  run.Ask("run.curve",
          "{'track':{'series':$,'purge':true,'smoothing':0.6,'pixels':2},'with_superseded':true,"
          "'with_typical':true}",
          {series});
  run.Ask("run.curve", "{'track':{'series':$,'x_axis':'relative','pixels':2},'is_log':true}",
          {series});
  run.Ask("run.profile", "{'series':$,'x_axis':'tag','x_series':0,'pixels':3}", {series});
  const std::string profile = ReplyIn(run.Ask("run.profile", "{'series':$,'pixels':9}", {series}));
  if (!profile.empty()) run.Ask("band", "{'profiles':[$,$],'pixels':4}", {profile, profile});
  run.Ask("run.heat_map", "{'series':[0,$],'view':{'most_rows':2,'most_columns':5}}", {series});
  run.Ask("run.heat_map", "{'series':[$,0],'view':{'scale':'log','most_columns':3}}", {series});
  run.Ask("run.at", "{'track':{'series':$,'smoothing':0.5},'x':1}", {series});
  run.Ask("run.curve_csv", "{'track':{'series':$},'cells':['=a']}", {series});
  run.Ask("spread", "{'values':[$,2],'width':'confidence'}", {series});
  run.Ask("library.point_count", "{'series':$}", {series});
  run.Ask("library.scalars", "{'series':$,'range':{'end':9}}", {series});
}

void ViewSummary(Driver& run, const std::string& series, Bytes plugin) {
  const std::string point = R"({"series":)" + series + "}";
  run.Ask("summary.points", "{'series':$,'purge':true,'count':3}", {series});
  run.Ask("summary.steps", "{'series':[$],'step':1}", {series});
  if (plugin == R"("histograms")") {
    run.Run("summary.histograms", "{'series':$,'slices':2,'bins':8,'merge':true}", {series});
    run.Run("summary.histograms", "{'series':$,'slices':9,'bins':5,'clip':true}", {series});
  }
  if (plugin == R"("images")") run.Ask("summary.images", "{'of':$,'count':3}", {point});
  if (plugin == R"("audio")") run.Ask("summary.audio", "{'of':$,'count':3}", {point});
  if (plugin == R"("text")") run.Ask("summary.text", "{'of':$}", {point});
  if (plugin == R"("pr_curves")") run.Ask("summary.pr_curve", "$", {point});
  if (plugin == R"("mesh")") run.Ask("summary.mesh", "{'of':$}", {point});
  if (plugin == R"("custom_scalars")") run.Ask("run.chart_layout", "$", {point});
}

}  // namespace

void FuzzEvents(const Fields& input) {
  std::string file;
  std::string second_half;
  for (const Field& field : input) {
    const std::string record = field.number == 2 ? field.bytes : Sealed(field.bytes);
    file += record;
    if (&field - input.data() >= std::ssize(input) / 2) second_half += record;
  }
  // A second writer makes for ranks and resumes.
  std::vector<NamedFile> files = {{kEventFile, file}};
  if (file.size() % 2 == 0) files.push_back({"events.out.tfevents.2.host", second_half});
  Driver run("training", files);
  run.Discover();
  const std::string summary = run.Ask("run.summary");
  const std::vector<std::string> series = ValuesOf(summary, "series", 4);
  const std::vector<std::string> plugins = ValuesOf(summary, "plugin", 4);
  for (size_t i = 0; i < series.size(); ++i) {
    const Bytes plugin = plugins.at(i);
    plugin == R"("scalars")" ? ViewCurve(run, series[i]) : ViewSummary(run, series[i], plugin);
  }
  for (const char* query : {"run.totals", "run.csv", "run.columns", "library.run"}) {
    run.Ask(run.OfLog(query));
  }
  for (const char* query : {"run.hparams", "training.config", "training.secrets",
                            "training.findings", "training.metrics"})
    run.Ask(query);
  for (const std::string& metric : ValuesOf(run.Ask("training.metrics"), "name", 2)) {
    const std::string name = metric.substr(1, metric.size() - 2);
    std::string formula = "\"rate(`" + name;
    formula += "`) - lowest(baseline(`" + name + "`)) / step\"";
    const std::string baseline = "{\"metric\":" + metric + "}";
    run.Ask("training.points", "$", {baseline});
    run.Ask("formula.check", "{'formula':$,'known':['loss']}", {metric});
    run.Ask("run.curve", "{'track':{'formula':$,'baseline':[$],'pixels':3}}", {formula, baseline});
    run.Ask("library.history", "{'metric':$,'range':{'end':9}}", {metric});
  }
  run.Ask("training.first_layer", "{'step':1000}");
  for (const char* split : {"attempts", "writers"}) {
    const std::string pieces = run.Ask("training.list", "{'split':'$'}", {split});
    run.Ask("training.findings@" + ValuesOf(pieces, "address").at(0));
  }
  run.Run(run.OfLog("run.inspect"), "{}", {}, 3);
  run.Export();
  if (file.size() % 16 == 0) run.Ask("warm_up_log");
  run.Ask("run.sample", "{'samples':[{'plugin':'scalars','size':3}]}");
  if (!series.empty()) run.Ask("summary.points", "{'series':$,'count':3}", {series[0]});
  run.ExtendAndClose();
}

void FuzzTextLog(const Fields& input) {
  NamedFile file;
  uint32_t number = 0;
  for (const char* path : {"metrics.csv", "metrics.json", "trainer_state.json"}) {
    if (file.content.empty()) file = {path, PartOf(input, ++number)};
  }
  Driver run("training", {file}, "{'name':'" + file.path + "','is_text':true}");
  run.Discover();
  for (const std::string& series : ValuesOf(run.Ask("run.summary"), "series", 2)) {
    ViewCurve(run, series);
  }
  for (const char* query : {"training.findings", "training.metrics"}) run.Ask(query);
  run.Ask("training.list", "{'split':'attempts'}");
  run.Ask(run.OfLog("run.csv"), "{'series':[0,2]}");
  run.Export();
}

void FuzzTensor(const Fields& input) {
  Driver run("training", {{kEventFile, TensorEvent("tensor", PartOf(input, 1))}});
  std::string slice;
  AppendQuoted(slice, PartOf(input, 2));
  if (!run.ViewTensor(R"({"summary":{}})", slice)) return;
  run.Ask("library.tensors", "{'range':{'end':1}}");
  run.Export();
}

void FuzzGraph(const Fields& input) {
  if (const std::string keras = PartOf(input, 2); !keras.empty()) {
    return Driver("training", {{kEventFile, TextEvent("graph_keras_model", keras)}}).ViewGraphs();
  }
  Driver model("tf_graph", {{"model.pb", PartOf(input, 1)}});
  model.Discover();
  model.Ask("model.summary");
  model.ViewGraphs();
}

void FuzzMemory(const Fields& input) {
  std::string file = Sealed(Delimited(4, PartOf(input, 1)));
  std::string source = R"({"origin":"graph","batch":3})";
  if (const std::string trace = PartOf(input, 2); !trace.empty()) {
    file += Sealed(Delimited(8, Delimited(1, "step") + Delimited(2, trace)));
    source = R"({"origin":"trace"})";
  } else if (const std::string function = PartOf(input, 3); !function.empty()) {
    file += TextEvent("graph_run_metadata_graph", function);
    source = R"({"origin":"function"})";
  }
  Driver run("training", {{kEventFile, file}});
  for (const char* query : {"memory.choices", "library.graph", "library.meta_graph"})
    run.Ask(query);
  run.Ask("library.run_metadata");
  if (!run.Ask("memory.step", "$", {source}).starts_with(R"({"reply")")) return;
  run.Ask("memory.track", "{'source':$,'view':{'to_us':900,'columns':8,'rows':2}}", {source});
  run.Ask("memory.instant", "{'source':$,'at':{'count':3}}", {source});
  run.Ask("memory.instant", "{'source':$,'at':{'time_us':5,'only_idle':true,'count':3}}", {source});
  run.Ask("memory.peaks", "$", {source});
  run.Ask("memory.chrome_trace", "$", {source});
  // These two cost as much as all the rest.
  if (file.size() % 8 != 0) return;
  run.Ask("memory.fit", "{'source':$,'budget_bytes':100000}", {source});
  run.ViewGraphs();
}

}  // namespace loupe::fuzz
