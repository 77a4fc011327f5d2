#include "formats/tfevents/census.h"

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

void DescribeSteps(std::vector<int64_t> steps, bool lists_steps, KindCensus& census) {
  census.first_step = std::to_string(steps.front());
  census.last_step = std::to_string(steps.back());
  for (size_t i = 0; i < steps.size(); ++i) {
    if (lists_steps && i < kMostListed) census.steps.push_back(std::to_string(steps[i]));
    if (i == 0 || steps[i] >= steps[i - 1]) continue;
    if (census.steps_back.size() == kMostListed) {
      ++census.unlisted_steps_back;
    } else {
      census.steps_back.push_back({std::to_string(steps[i - 1]), std::to_string(steps[i])});
    }
  }
  if (lists_steps) census.unlisted_steps = steps.size() - census.steps.size();
  std::sort(steps.begin(), steps.end());
  census.min_step = std::to_string(steps.front());
  census.max_step = std::to_string(steps.back());
  steps.erase(std::unique(steps.begin(), steps.end()), steps.end());
  census.distinct_steps = steps.size();
}

}  // namespace

void EventCensus::OnRecord(Bytes payload, const RecordPlace& /*place*/) {
  pb::Event event;
  if (!Parse(payload, event)) return;
  if (const Kind* kind = KindOf(event); kind != nullptr && tag_.empty()) {
    tallies_[kind->name].steps.push_back(event.step());
  }
  for (const pb::SummaryValue& value : event.summary().value()) {
    if (const Kind* kind = KindOf(value)) AddValue(kind->name, value.tag(), event.step());
  }
}

void EventCensus::AddValue(std::string_view kind, const std::string& tag, int64_t step) {
  if (!tag_.empty() && tag != tag_) return;
  Tally& tally = tallies_[kind];
  tally.tags.insert(tag);
  if (tally.steps.empty() || tally.steps.back() != step) tally.steps.push_back(step);
}

std::vector<KindCensus> EventCensus::Kinds() const {
  std::vector<KindCensus> kinds;
  for (const Kind& kind : kKinds) {
    KindCensus& census = kinds.emplace_back(KindCensus{std::string(kind.name), kind.has_tags});
    const auto found = tallies_.find(kind.name);
    if (found == tallies_.end()) continue;
    census.tags.assign(found->second.tags.begin(), found->second.tags.end());
    DescribeSteps(found->second.steps, kind.lists_steps, census);
  }
  return kinds;
}

}  // namespace loupe
