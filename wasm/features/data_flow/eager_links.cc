#include "features/data_flow/eager_links.h"

#include <algorithm>

namespace loupe {
namespace {

using End = EagerLinks::End;

std::vector<End> SortedEnds(const Executions& executions, Rows Execution::*rows,
                            const Column<int64_t>& ids, int64_t least_id) {
  std::vector<End> ends;

  for (uint32_t execution = 0; execution < executions.size(); ++execution) {
    const Rows own = executions[execution].*rows;
    for (uint32_t slot = 0; slot < own.size(); ++slot) {
      if (const int64_t id = ids[own.begin + slot]; id >= least_id)
        ends.push_back({id, execution, slot});
    }
  }
  if (!std::is_sorted(ends.begin(), ends.end())) std::sort(ends.begin(), ends.end());
  return ends;
}

}  // namespace

EagerLinks::EagerLinks(const Executions& executions)
    : outputs_(SortedEnds(executions, &Execution::outputs, executions.output_ids(), INT64_MIN)),
      inputs_(SortedEnds(executions, &Execution::inputs, executions.input_ids(),
                         outputs_.empty() ? INT64_MAX : outputs_[0].id)) {}

std::optional<End> EagerLinks::Producer(int64_t id, uint32_t before_execution) const {
  const auto next =
      std::lower_bound(outputs_.begin(), outputs_.end(), End{id, before_execution, 0});
  if (next == outputs_.begin() || std::prev(next)->id != id) return std::nullopt;
  return *std::prev(next);
}

std::vector<uint32_t> EagerLinks::Consumers(int64_t id, uint32_t producer, size_t limit) const {
  std::vector<uint32_t> consumers;
  auto end = std::lower_bound(inputs_.begin(), inputs_.end(), End{id, producer + 1, 0});
  for (; end != inputs_.end() && end->id == id && consumers.size() < limit; ++end) {
    if (consumers.empty() || consumers.back() != end->execution)
      consumers.push_back(end->execution);
  }
  return consumers;
}

}  // namespace loupe
