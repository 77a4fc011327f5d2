#include "features/data_flow/pipelines.h"

#include <algorithm>
#include <set>

namespace loupe {
namespace {

constexpr size_t kMostStages = 256;
constexpr size_t kMostElementsSearched = 65'536;

// The execution that made a dataset of the pipeline's function, right after tracing it.
uint32_t StageOf(const DataFlow& flow, uint32_t function) {
  const Dump& dump = flow.dump();
  const std::vector<uint32_t>& ops = dump.graphs.graphs()[function].ops;
  if (ops.empty()) return kNone;
  const double traced = dump.graphs.ops()[ops.back()].wall_time;
  const uint32_t next = PartitionPoint(0, dump.executions.size(), [&](uint32_t execution) {
    return dump.executions[execution].wall_time < traced;
  });
  for (uint32_t i = next; i < dump.executions.size() && i - next < kMostStages; ++i) {
    if (flow.FamilyOf(EagerValue(i, 0)) == OpFamily::kDataset) return i;
  }
  return kNone;
}

class PipelineSearch {
 public:
  PipelineSearch(const DataFlow& flow, Value value)
      : flow_(flow), dump_(flow.dump()), value_(value), faults_(FaultsOf(dump_, value)) {
    for (const uint32_t graph : dump_.graphs.graphs_in_file_order()) {
      if (flow.wiring().pipeline(graph) == graph) stages_.emplace_back(StageOf(flow, graph), graph);
    }
  }

  std::vector<Value> Find() && {
    const uint32_t own =
        value_.is_trace() ? flow_.wiring().pipeline(dump_.OpOfTrace(value_.index).graph) : kNone;
    if (own != kNone) {
      // Other feeds in a pipeline's function parse records, or call Python.
      if (flow_.FamilyOf(value_) == OpFamily::kArgument) FollowInputsOf(StageOf(flow_, own));
    } else if (IsFromIterator() && !FollowIterators()) {
      // The iterator's dataset is not on record, so take the last function that fits.
      for (auto stage = stages_.rbegin(); stage != stages_.rend() && found_.empty(); ++stage) {
        AddResultOf(stage->second);
      }
    }
    return std::move(found_);
  }

 private:
  // As opposed to a parser or a call of Python. A batch in an optional shows once it is taken out.
  bool IsFromIterator() const {
    return flow_.FamilyOf(value_) != OpFamily::kFeed ||
           TypeOf(dump_, value_).find("Iterator") != std::string::npos;
  }

  bool FollowIterators() {
    const uint32_t taker = value_.is_trace() ? flow_.CallOf(value_)->execution : value_.index;
    if (taker == kNone) return false;
    bool is_known = false;
    for (const int64_t id : InputIds(dump_.executions, taker)) {
      const std::vector<uint32_t>& changes = flow_.ChangesTo(id);
      const auto next = std::lower_bound(changes.begin(), changes.end(), taker);
      if (next == changes.begin()) continue;
      const uint32_t binding = *std::prev(next);
      if (flow_.FamilyOf(EagerValue(binding, 0)) != OpFamily::kDataset) continue;
      is_known = true;
      FollowInputsOf(binding);
    }
    return is_known;
  }

  void FollowInputsOf(uint32_t execution) {
    if (execution == kNone) return;
    for (const int64_t id : InputIds(dump_.executions, execution)) {
      const auto producer = flow_.eager().Producer(id, execution);
      if (!producer || seen_.size() == kMostStages || !seen_.insert(id).second) continue;
      const Value input = EagerValue(producer->execution, producer->slot);
      if (flow_.FamilyOf(input) != OpFamily::kDataset) {
        if ((FaultsOf(dump_, input) & faults_) != 0) found_.push_back(input);
        continue;
      }
      const size_t before = found_.size();
      for (const auto& [stage, function] : stages_) {
        if (stage == input.index) AddResultOf(function);
      }
      if (found_.size() == before) FollowInputsOf(input.index);
    }
  }

  // A result in the value's own place among the tensors of an element is preferred to the others.
  void AddResultOf(uint32_t function) {
    const uint32_t place = value_.is_trace() && flow_.FamilyOf(value_) == OpFamily::kArgument
                               ? flow_.wiring().position(dump_.traces.site(value_.index).op)
                               : SiteOf(dump_, value_).slot;
    std::optional<Value> best;
    for (const TraceSite& site : dump_.traces.sites()) {
      if (flow_.wiring().pipeline(dump_.graphs.ops()[site.op].graph) != function) continue;
      const auto moments = flow_.timeline().MomentsOf({site.op, site.slot});
      if (moments.empty()) continue;
      const std::vector<uint32_t>& results =
          flow_.ReachOfTrace(flow_.timeline().TraceAt(moments[0])).results;
      const bool is_in_place = std::count(results.begin(), results.end(), place) > 0;
      if (results.empty() || (best && !is_in_place)) continue;
      if (const std::optional<Value> element = BadElement(moments)) best = element;
    }
    if (best) found_.push_back(*best);
  }

  // The first bad batch holds the first bad element, unless they were shuffled.
  std::optional<Value> BadElement(std::span<const uint32_t> moments) const {
    const Timeline& timeline = flow_.timeline();
    const double now = WallTimeOf(dump_, value_);
    const auto end = std::partition_point(moments.begin(), moments.end(), [&](uint32_t moment) {
      return dump_.traces.wall_time(timeline.TraceAt(moment)) <= now;
    });
    const auto earlier = moments.first(end - moments.begin());
    const bool wants_latest = flow_.IsRoutine(value_, faults_);
    std::optional<Value> element;
    for (size_t back = 1; back <= std::min(earlier.size(), kMostElementsSearched); ++back) {
      const Value value = TraceValue(timeline.TraceAt(earlier[earlier.size() - back]));
      if ((FaultsOf(dump_, value) & faults_) == 0) continue;
      element = value;
      if (wants_latest) break;
    }
    return element;
  }

  const DataFlow& flow_;
  const Dump& dump_;
  Value value_;
  Faults faults_;
  std::vector<std::pair<uint32_t, uint32_t>> stages_;  // An execution, and its function's graph.
  std::set<int64_t> seen_;
  std::vector<Value> found_;
};

}  // namespace

std::vector<Value> PipelineSources(const DataFlow& flow, Value value) {
  if (FaultsOf(flow.dump(), value) == 0 || flow.framework().records_outputs) return {};
  return PipelineSearch(flow, value).Find();
}

}  // namespace loupe
