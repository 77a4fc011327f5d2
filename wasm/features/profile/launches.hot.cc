#include "features/profile/launches.h"

#include <algorithm>

#include "model/trace/sort_runs.h"

namespace loupe {

Launches::Launches(const TraceRoles& roles) : trace_(roles.trace) {
  // Nearly all come in pairs. Lists that grew to this size would leave as much again unused.
  size_t linked = 0;
  for (uint32_t span = 0; span < trace_.size(); ++span) linked += trace_.links[span] != 0;
  for (std::vector<Linked>* list : {&calls_, &work_}) list->reserve(linked / 2 + linked / 64);
  for (uint32_t span = 0; span < trace_.size(); ++span) {
    const uint32_t link = trace_.links[span];
    if (link == 0 || trace_.lengths[span] < 0 || !IsOp(trace_.kinds[span])) continue;
    if (roles.tracks[trace_.track_ids[span]] == TrackRole::kSummary) continue;
    (roles.IsOnDevice(span) ? work_ : calls_).push_back({link, span});
  }
  for (std::vector<Linked>* list : {&calls_, &work_}) {
    SortRuns(*list, [](Linked a, Linked b) { return a.link < b.link; });
  }
  const auto have_one_link = [](Linked a, Linked b) { return a.link == b.link; };
  calls_.erase(std::unique(calls_.begin(), calls_.end(), have_one_link), calls_.end());
}

std::span<const Launches::Linked> Launches::Find(const std::vector<Linked>& among,
                                                 uint32_t span) const {
  const uint32_t link = trace_.links[span];
  if (link == 0) return {};
  const auto first = std::partition_point(among.begin(), among.end(),
                                          [link](Linked other) { return other.link < link; });
  auto last = first;
  while (last != among.end() && last->link == link) ++last;
  return {first, last};
}

}  // namespace loupe
