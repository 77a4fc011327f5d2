// What runs are compared by: their hyperparameters, and figures of their metrics.
#include <cmath>

#include "api/query.h"
#include "events/figures.h"
#include "io/wire.h"
#include "proto/hparams.pb.h"

namespace loupe {
namespace {

constexpr int32_t kSessionFailed = 2;

struct HparamValue {
  std::string name;
  std::string text;              // Exact, for a value of any type.
  std::optional<double> number;  // Only for one that was logged as a number.
  LOUPE_FIELDS(HparamValue, name, text, number)
};

// A hyperparameter or a metric, as an experiment record announces it.
struct HparamDeclaration {
  std::string name;
  std::string group;  // For a metric, the path from a trial to the run that holds it.
  std::string display_name;
  std::string description;
  LOUPE_FIELDS(HparamDeclaration, name, group, display_name, description)
};

struct RunHparams {
  bool is_session = false;  // It has a start record, though perhaps an empty one.
  bool has_failed = false;
  std::vector<HparamValue> values;  // In order of name.
  std::vector<HparamDeclaration> declared_hparams;
  std::vector<HparamDeclaration> declared_metrics;
  std::vector<std::string> undecodable_tags;
  LOUPE_FIELDS(RunHparams, is_session, has_failed, values, declared_hparams, declared_metrics,
               undecodable_tags)
};

using Entries = google::protobuf::RepeatedPtrField<pb::HparamDynamic::Entry>;

// A map is written in any order, and the last entry of a key wins.
std::map<Bytes, const pb::HparamDynamic*> ByKey(const Entries& entries) {
  std::map<Bytes, const pb::HparamDynamic*> values;
  for (const auto& entry : entries) values[entry.key()] = &entry.value();
  return values;
}

// The parser bounds how deeply values nest.
std::string Spell(const pb::HparamDynamic& value) {
  std::string text;
  const char* separator = "";
  switch (value.kind_case()) {
    case pb::HparamDynamic::kNumberValue:
      if (!std::isfinite(value.number_value())) return SpellNonFinite(value.number_value());
      AppendDouble(text, value.number_value());
      return text;
    case pb::HparamDynamic::kStringValue:
      return value.string_value();
    case pb::HparamDynamic::kBoolValue:
      return value.bool_value() ? "true" : "false";
    case pb::HparamDynamic::kListValue:
      for (const auto& item : value.list_value().values()) {
        text.append(std::exchange(separator, ", ")).append(Spell(item));
      }
      return "[" + text + "]";
    case pb::HparamDynamic::kStructValue:
      for (const auto& [key, item] : ByKey(value.struct_value().fields())) {
        text.append(std::exchange(separator, ", ")).append(key).append(": ").append(Spell(*item));
      }
      return "{" + text + "}";
    default:
      return "None";
  }
}

// Whether the run has the tag, and nothing in it to compare.
bool IsOnlyReserved(const Run& run, const std::string& tag) {
  const uint32_t id = tag == "hp_metric" ? run.series.Find(tag) : kNone;
  return id != kNone && !FiguresOf(run.series[id], /*purge=*/false).last;
}

void AddContent(const Run& run, const pb::HparamContent& content, RunHparams& out) {
  out.is_session |= content.has_session_start_info();
  out.has_failed |= content.session_end_info().status() == kSessionFailed;
  for (const auto& [name, value] : ByKey(content.session_start_info().hparams())) {
    out.values.push_back({std::string(name), Spell(*value)});
    if (value->has_number_value()) out.values.back().number = value->number_value();
  }
  for (const auto& info : content.experiment().hparam_infos()) {
    out.declared_hparams.push_back({info.name(), "", info.display_name(), info.description()});
  }
  for (const auto& info : content.experiment().metric_infos()) {
    if (IsOnlyReserved(run, info.name().tag())) continue;
    out.declared_metrics.push_back(
        {info.name().tag(), info.name().group(), info.display_name(), info.description()});
  }
}

Result<RunHparams> HparamsOf(const Scope& scope, const Nothing& /*arguments*/) {
  const Run& run = scope.run();
  RunHparams hparams;
  for (const Bytes tag :
       {"_hparams_/experiment", "_hparams_/session_start_info", "_hparams_/session_end_info"}) {
    const uint32_t id = run.series.Find(tag);
    if (id == kNone) continue;
    const std::optional<TagMetadata>& metadata = run.series[id].metadata;
    if (!metadata || metadata->plugin != "hparams") continue;
    if (pb::HparamContent content; Parse(metadata->plugin_content, content)) {
      AddContent(run, content, hparams);
    } else {
      hparams.undecodable_tags.emplace_back(tag);
    }
  }
  return hparams;
}

struct MetricFiguresRequest {
  std::vector<uint32_t> series;
  bool purge = true;
  LOUPE_FIELDS(MetricFiguresRequest, series, purge)
};

Result<std::vector<MetricFigures>> Figures(const Scope& scope,
                                           const MetricFiguresRequest& request) {
  std::vector<MetricFigures> figures;
  figures.reserve(request.series.size());
  for (const uint32_t id : request.series) {
    figures.push_back(FiguresOf(scope.series(id), request.purge));
  }
  return figures;
}

const QueryGroup kQueries([](QueryTable& table) {
  table.Add("run.hparams", HparamsOf);
  table.Add("run.figures", Figures);
});

}  // namespace
}  // namespace loupe
