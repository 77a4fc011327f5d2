#include "rpc/job.h"

#include <algorithm>

namespace loupe {

bool JobTable::Has(JobId id) const {
  return std::ranges::find(entries_, id, &Entry::id) != entries_.end();
}

void JobTable::Add(JobId id, std::unique_ptr<AnyJob> job) {
  entries_.push_front({id, std::move(job)});
}

std::optional<Problem> JobTable::Step(JobId id, uint32_t step, JsonOut out) {
  const auto entry = std::ranges::find(entries_, id, &Entry::id);
  if (entry == entries_.end() || entry->next_step != step) {
    return Problem{.code = "job_lost",
                   .message =
                       "This was interrupted, because its files changed, the connection broke or "
                       "too much else is under way. Try again."};
  }
  entries_.splice(entries_.begin(), entries_, entry);
  Trim();
  ASSIGN_OR_RETURN(const bool is_done, entry->job->WriteStep(out));
  ++entry->next_step;
  if (is_done) entries_.erase(entry);
  return std::nullopt;
}

void JobTable::End(JobId id) {
  entries_.remove_if([id](const Entry& entry) { return entry.id == id; });
}

void JobTable::OnUnitRead(uint32_t unit) {
  entries_.remove_if([unit](const Entry& entry) {
    return entry.id.unit == unit && !entry.job->survives_reading();
  });
}

void JobTable::OnUnitClosed(uint32_t unit) {
  entries_.remove_if([unit](const Entry& entry) { return entry.id.unit == unit; });
}

void JobTable::Trim() {
  uint64_t held_bytes = 0;
  for (const Entry& entry : entries_) held_bytes += entry.job->held_bytes();
  while (entries_.size() > kMostJobs || (entries_.size() > 1 && held_bytes > kMostHeldBytes)) {
    held_bytes -= entries_.back().job->held_bytes();
    entries_.pop_back();
  }
}

}  // namespace loupe
