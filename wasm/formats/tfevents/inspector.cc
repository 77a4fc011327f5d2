#include "formats/tfevents/inspector.h"

#include <algorithm>
#include <array>

#include "proto/event.pb.h"

namespace loupe {
namespace {

constexpr size_t kMostListed = 1000;

struct Kind {
  std::string_view name;
  bool has_tags = false;
  bool lists_steps = false;
};

constexpr Kind kAudio{"audio", true};
constexpr Kind kGraph{"graph"};
constexpr Kind kHistograms{"histograms", true};
constexpr Kind kImages{"images", true};
constexpr Kind kScalars{"scalars", true};
constexpr Kind kCheckpoint{"sessionlog:checkpoint"};
constexpr Kind kStart{"sessionlog:start", false, true};
constexpr Kind kStop{"sessionlog:stop", false, true};
constexpr Kind kTensor{"tensor", true};
constexpr std::array kKinds = {kAudio,      kGraph, kHistograms, kImages, kScalars,
                               kCheckpoint, kStart, kStop,       kTensor};

const Kind* KindOf(const pb::SummaryValue& value) {
  switch (value.value_case()) {
    case pb::SummaryValue::kSimpleValue:
      return &kScalars;
    case pb::SummaryValue::kImage:
      return &kImages;
    case pb::SummaryValue::kHisto:
      return &kHistograms;
    case pb::SummaryValue::kAudio:
      return &kAudio;
    case pb::SummaryValue::kTensor:
      return &kTensor;
    default:
      return nullptr;
  }
}

const Kind* KindOf(const pb::Event& event) {
  if (event.what_case() == pb::Event::kGraphDef) return &kGraph;
  switch (event.session_log().status()) {
    case 1:
      return &kStart;
    case 2:
      return &kStop;
    case 3:
      return &kCheckpoint;
    default:
      return nullptr;
  }
}

void DescribeSteps(std::vector<int64_t> steps, bool lists_steps, EventKindSummary& summary) {
  summary.first_step = std::to_string(steps.front());
  summary.last_step = std::to_string(steps.back());
  for (size_t i = 0; i < steps.size(); ++i) {
    if (lists_steps && i < kMostListed) summary.steps.push_back(std::to_string(steps[i]));
    if (i == 0 || steps[i] >= steps[i - 1]) continue;
    if (summary.steps_back.size() == kMostListed) {
      ++summary.unlisted_steps_back;
    } else {
      summary.steps_back.push_back({std::to_string(steps[i - 1]), std::to_string(steps[i])});
    }
  }
  if (lists_steps) summary.unlisted_steps = steps.size() - summary.steps.size();
  std::sort(steps.begin(), steps.end());
  summary.min_step = std::to_string(steps.front());
  summary.max_step = std::to_string(steps.back());
  steps.erase(std::unique(steps.begin(), steps.end()), steps.end());
  summary.distinct_steps = steps.size();
}

}  // namespace

void EventInspector::OnRecord(Bytes payload, const RecordPlace& /*place*/) {
  pb::Event event;
  if (!Parse(payload, event)) return;
  if (const Kind* kind = KindOf(event); kind != nullptr && tag_.empty()) {
    tallies_[kind->name].steps.push_back(event.step());
  }
  for (const pb::SummaryValue& value : event.summary().value()) {
    if (const Kind* kind = KindOf(value)) AddValue(kind->name, value.tag(), event.step());
  }
}

void EventInspector::AddValue(std::string_view kind, const std::string& tag, int64_t step) {
  if (!tag_.empty() && tag != tag_) return;
  Tally& tally = tallies_[kind];
  tally.tags.insert(tag);
  if (tally.steps.empty() || tally.steps.back() != step) tally.steps.push_back(step);
}

std::vector<EventKindSummary> EventInspector::Kinds() const {
  std::vector<EventKindSummary> kinds;
  for (const Kind& kind : kKinds) {
    EventKindSummary& summary =
        kinds.emplace_back(EventKindSummary{std::string(kind.name), kind.has_tags});
    const auto found = tallies_.find(kind.name);
    if (found == tallies_.end()) continue;
    summary.tags.assign(found->second.tags.begin(), found->second.tags.end());
    DescribeSteps(found->second.steps, kind.lists_steps, summary);
  }
  return kinds;
}

}  // namespace loupe
