// What `--inspect` prints: a summary of a run's events as they were written, before RunReader
// purges or converts any. Steps are text, since they may have more digits than a double holds.
#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/reflect.h"
#include "io/record.h"

namespace loupe {

// A place at which the steps go backwards.
struct StepBack {
  std::string from;
  std::string to;
  LOUPE_FIELDS(StepBack, from, to)
};

// Events of one kind, in reading order and whatever their tags.
struct EventKindSummary {
  std::string kind;
  bool has_tags = false;
  std::vector<std::string> tags;
  uint64_t distinct_steps = 0;  // If 0, nothing below is set.
  std::string first_step;
  std::string last_step;
  std::string min_step;
  std::string max_step;
  std::vector<std::string> steps;  // Only of the starts and stops of sessions, which are few.
  uint64_t unlisted_steps = 0;
  std::vector<StepBack> steps_back;
  uint64_t unlisted_steps_back = 0;
  LOUPE_FIELDS(EventKindSummary, kind, has_tags, tags, distinct_steps, first_step, last_step,
               min_step, max_step, steps, unlisted_steps, steps_back, unlisted_steps_back)
};

// Give it the records of all the run's files in order, and then call Kinds().
class EventInspector final : public RecordSink {
 public:
  // If `tag` is not empty, only the values of that tag are counted.
  explicit EventInspector(std::string tag) : tag_(std::move(tag)) {}

  // Passes over a record that is no event. Reading the run reports it.
  void OnRecord(Bytes payload, const RecordPlace& place) override;

  // Every kind, by name.
  std::vector<EventKindSummary> Kinds() const;

 private:
  struct Tally {
    std::set<std::string> tags;
    std::vector<int64_t> steps;  // Of a tagged kind, without immediate repeats.
  };

  void AddValue(std::string_view kind, const std::string& tag, int64_t step);

  std::string tag_;
  std::map<std::string_view, Tally> tallies_;
};

}  // namespace loupe
