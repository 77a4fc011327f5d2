// The records of the hparams plugin, which lie in the metadata of three reserved tags.
#include "formats/tfevents/event_run.h"
#include "io/wire.h"
#include "proto/hparams.pb.h"

namespace loupe {
namespace {

constexpr int32_t kSessionFailed = 2;

using Entries = google::protobuf::RepeatedPtrField<pb::HparamDynamic::Entry>;

// A map is written in any order, and the last entry of a key wins.
std::map<Bytes, const pb::HparamDynamic*> ByKey(const Entries& entries) {
  std::map<Bytes, const pb::HparamDynamic*> values;
  for (const auto& entry : entries) values[entry.key()] = &entry.value();
  return values;
}

// The parser bounds how deeply values nest.
Setting AsSetting(const pb::HparamDynamic& value) {
  Setting setting;
  switch (value.kind_case()) {
    case pb::HparamDynamic::kNumberValue:
      return Setting::OfNumber(value.number_value());
    case pb::HparamDynamic::kStringValue:
      return Setting::OfText(value.string_value());
    case pb::HparamDynamic::kBoolValue:
      return Setting::OfBool(value.bool_value());
    case pb::HparamDynamic::kListValue:
      setting.kind = Setting::Kind::kList;
      for (const auto& item : value.list_value().values()) setting.items.push_back(AsSetting(item));
      return setting;
    case pb::HparamDynamic::kStructValue:
      setting.kind = Setting::Kind::kMapping;
      for (const auto& [key, item] : ByKey(value.struct_value().fields())) {
        setting.items.emplace_back(AsSetting(*item)).key = key;
      }
      return setting;
    default:
      return setting;
  }
}

void AddContent(const pb::HparamContent& content, RunHparams& out) {
  out.is_session |= content.has_session_start_info();
  out.has_failed |= content.session_end_info().status() == kSessionFailed;
  for (const auto& [name, value] : ByKey(content.session_start_info().hparams())) {
    out.settings.emplace_back(AsSetting(*value)).key = name;
  }
  for (const auto& info : content.experiment().hparam_infos()) {
    out.declared_hparams.push_back({info.name(), "", info.display_name(), info.description()});
  }
  for (const auto& info : content.experiment().metric_infos()) {
    out.declared_metrics.push_back(
        {info.name().tag(), info.name().group(), info.display_name(), info.description()});
  }
}

}  // namespace

RunHparams EventRun::ReadHparams(const SeriesTable& tags) const {
  RunHparams hparams;
  for (const Bytes tag :
       {"_hparams_/experiment", "_hparams_/session_start_info", "_hparams_/session_end_info"}) {
    const uint32_t id = tags.Find(tag);
    if (id == kNone) continue;
    const std::optional<TagMetadata>& metadata = tags[id].metadata;
    if (!metadata || metadata->plugin != "hparams") continue;
    if (pb::HparamContent content; Parse(metadata->plugin_content, content)) {
      AddContent(content, hparams);
    } else {
      hparams.undecodable_tags.emplace_back(tag);
    }
  }
  return hparams;
}

}  // namespace loupe
