#include "model/training/history.h"

#include <algorithm>
#include <tuple>
#include <utility>

#include "base/sort.h"
#include "model/series/tag_meaning.h"

namespace loupe {
namespace {

void KeepLowest(std::optional<int64_t>& bound, std::optional<int64_t> step) {
  if (step && (!bound || *step < *bound)) bound = step;
}

void KeepHighest(std::optional<int64_t>& bound, std::optional<int64_t> step) {
  if (step && (!bound || *step > *bound)) bound = step;
}

int64_t HighestStepIn(const Series& series, const Stretch& stretch) {
  int64_t highest = series.step(stretch.end - 1);
  for (uint32_t point = stretch.begin; !series.is_ordered() && point < stretch.end; ++point) {
    highest = std::max(highest, series.step(point));
  }
  return highest;
}

// Sorts before every time, so that an order is total.
double OrEarliest(double time) { return std::isnan(time) ? -INFINITY : time; }

// The step from which a tag begins again in an attempt that went back to `restart`. `stretches` are
// the tag's in that attempt, and `highest` is its highest step before. A value that was logged
// without a step, and so at 0, or on
// another counter, does not mean that the tag starts over.
std::optional<int64_t> OwnFirstStep(const Series& series, std::span<const JudgedStretch> stretches,
                                    int64_t restart, int64_t highest) {
  std::optional<int64_t> lowest;
  for (size_t i = 0; i < stretches.size(); ++i) {
    const JudgedStretch& stretch = stretches[i];
    if (i > 0 && stretches[i - 1].writer == stretch.writer) continue;
    std::optional<int64_t> first = series.step(stretch.begin);
    std::optional<int64_t> second;
    if (stretch.begin + 1 < stretch.end) {
      second = series.step(stretch.begin + 1);
    } else if (i + 1 < stretches.size() && stretches[i + 1].writer == stretch.writer) {
      second = series.step(stretches[i + 1].begin);
    }
    if (restart > 0 && second && *first < restart / 2 && *second >= restart && highest >= restart) {
      first = second;
    } else if (first == 0 && restart > 0) {
      const bool is_stray =
          second ? *second > std::min(highest, restart - 1) : highest >= restart - restart / 2;
      if (is_stray) first = second;
    }
    KeepLowest(lowest, first);
  }
  return lowest;
}

// The lowest step among the points that were written after `time`.
std::optional<int64_t> LowestStepAfter(const Series& series,
                                       std::span<const JudgedStretch> stretches, double time) {
  std::optional<int64_t> lowest;
  for (const JudgedStretch& stretch : stretches) {
    for (uint32_t point = stretch.begin; point < stretch.end; ++point) {
      if (series.wall_time(point) > time) KeepLowest(lowest, series.step(point));
    }
  }
  return lowest;
}

// Cuts a course into the stretches of each attempt.
std::vector<std::span<JudgedStretch>> ByAttempt(std::vector<JudgedStretch>& course) {
  std::vector<std::span<JudgedStretch>> groups;
  for (size_t begin = 0, end = 0; begin < course.size(); begin = end) {
    while (end < course.size() && course[end].attempt == course[begin].attempt) ++end;
    groups.emplace_back(&course[begin], end - begin);
  }
  return groups;
}

// Reads the rows of a text log from one at which the step has gone back.
struct Detour {
  bool replays = false;     // The next step that differs is no higher than the one reached before.
  bool leaps_back = false;  // It then leaps over many steps to where the log had left off.
};

Detour DetourFrom(const Series& series, uint32_t point, int64_t reached) {
  constexpr double kLeap = 4;
  Detour detour;
  double stride = 0;
  for (; point + 1 < series.size(); ++point) {
    const int64_t step = series.step(point);
    const int64_t next = series.step(point + 1);
    const double gap = static_cast<double>(next) - static_cast<double>(step);
    if (next > reached)
      detour.leaps_back = detour.replays && step < reached && gap > kLeap * stride;
    if (next > reached || next < step) break;
    detour.replays |= next > step;
    stride = std::max(stride, gap);
  }
  return detour;
}

// Whether a log's "epoch" column rises from the rows before `session` to those in it.
bool EpochRisesAt(const TagPoints* epochs, uint32_t session) {
  if (epochs == nullptr) return false;
  const auto at = std::ranges::lower_bound(epochs->stretches, session, {}, &Stretch::session);
  if (at == epochs->stretches.begin() || at == epochs->stretches.end()) return false;
  return epochs->series->number(at->begin) > epochs->series->number(at->begin - 1);
}

}  // namespace

uint32_t TagPoints::count() const {
  uint32_t points = 0;
  for (const Stretch& stretch : stretches) points += stretch.end - stretch.begin;
  return points;
}

bool LeadsBefore(const TagPoints& a, const TagPoints& b) {
  const auto merit = [](const TagPoints& tag) { return std::pair(tag.is_scalar(), tag.count()); };
  if (merit(a) != merit(b)) return merit(a) > merit(b);
  return a.is_loss == b.is_loss ? a.name < b.name : a.is_loss;
}

TrainingHistory::TrainingHistory(const RunFamily& family, std::span<const uint32_t> sessions,
                                 std::span<const TagPoints> tags, Of of)
    : family_(family) {
  for (const uint32_t session : sessions) facts_.try_emplace(facts_.end(), session);
  for (uint32_t i = 0; i < tags.size(); ++i) {
    if (lead_ == kNone || LeadsBefore(tags[i], tags[lead_])) lead_ = i;
  }
  if (lead_ != kNone) GatherFacts(tags);
  if (sessions.size() > 1) ConsultLosses(tags);
  const std::vector<uint32_t> by_time = SessionsByTime();
  of == Of::kEventFiles ? SortWriters(by_time) : SortRows(tags);

  undone_from_step_.resize(attempts_.size());
  undone_from_time_.resize(attempts_.size(), NAN);
  first_lost_at_.resize(attempts_.size(), NAN);
  for (size_t i = attempts_.size() - 1; i > 0; --i) {
    undone_from_step_[i - 1] = undone_from_step_[i];
    KeepLowest(undone_from_step_[i - 1], attempts_[i].restart_step);
  }
  if (of == Of::kEventFiles && undone_from_step_[0] && lead_ != kNone) TimeTheRestarts(tags[lead_]);
}

// The times are those of points. TensorFlow rounds that of a file's first record down to a second,
// which can put it before the end of the writer that it followed.
void TrainingHistory::GatherFacts(std::span<const TagPoints> tags) {
  for (const TagPoints& tag : tags) {
    const Series& series = *tag.series;
    std::map<uint32_t, std::pair<uint32_t, uint32_t>>
        ends;  // The first and last point, by session.
    for (const Stretch& stretch : tag.stretches) {
      ends.try_emplace(stretch.session, stretch.begin, 0).first->second.second = stretch.end - 1;
    }
    for (const auto& [session, points] : ends) {
      SessionFacts& facts = facts_.at(session);
      facts.has_points = true;
      for (const uint32_t point : {points.first, points.second}) {
        if (!std::isfinite(series.wall_time(point))) continue;
        facts.began_at = std::fmin(facts.began_at, series.wall_time(point));
        facts.ended_at = std::fmax(facts.ended_at, series.wall_time(point));
      }
    }
  }
  const Series& series = *tags[lead_].series;
  for (const Stretch& stretch : tags[lead_].stretches) {
    SessionFacts& facts = facts_.at(stretch.session);
    if (!facts.first_step) facts.first_step = series.step(stretch.begin);
    KeepHighest(facts.highest_step, HighestStepIn(series, stretch));
    highest_step_ = std::max(highest_step_, facts.highest_step.value_or(0));
    for (uint32_t point = stretch.begin; point < stretch.end && !facts.has_two_steps; ++point) {
      facts.has_two_steps = series.step(point) != facts.first_step;
    }
  }
}

// The leading tag may be one that evaluations write too, such as "epoch", and at steps of their
// own. The training loss then tells which sessions trained, and from which step.
void TrainingHistory::ConsultLosses(std::span<const TagPoints> tags) {
  constexpr uint32_t kLeastLossPoints = 4;
  std::map<uint32_t, std::vector<double>> first_steps;  // By session, up to two.
  for (const TagPoints& tag : tags) {
    if (!tag.is_scalar() || tag.count() < kLeastLossPoints) continue;
    if (!tag.is_loss || MeaningOf(tag.name).is_validation) continue;
    if (&tag == &tags[lead_]) return;
    std::map<uint32_t, std::vector<double>> own;
    for (const Stretch& stretch : tag.stretches) {
      std::vector<double>& steps = own[stretch.session];
      for (uint32_t point = stretch.begin; point < stretch.end && steps.size() < 2; ++point) {
        steps.push_back(static_cast<double>(tag.series->step(point)));
      }
    }
    for (auto& [session, steps] : own) {
      std::vector<double>& known = first_steps[session];
      if (known.empty() || steps < known) known = std::move(steps);
    }
  }
  for (auto& [session, facts] : facts_) {
    const auto known = first_steps.find(session);
    if (known == first_steps.end()) {
      facts.is_evaluation = !first_steps.empty();
      facts.has_two_steps &= !facts.is_evaluation;
    } else if (const std::vector<double>& steps = known->second;
               facts.first_step && steps.size() == 2) {
      const bool is_far_below =
          steps[1] > steps[0] &&
          steps[0] - static_cast<double>(*facts.first_step) > 4 * (steps[1] - steps[0]);
      if (is_far_below && steps[0] < 0x1p62) facts.first_step = static_cast<int64_t>(steps[0]);
    }
  }
}

// Leaves out the sessions that say nothing, and numbers the writers.
std::vector<uint32_t> TrainingHistory::SessionsByTime() {
  std::vector<std::tuple<double, uint32_t, uint32_t>> keys;
  std::map<uint32_t, std::pair<double, SessionFacts*>> last_of_file;
  for (auto& [id, facts] : facts_) {
    const Session& session = family_.sessions[id];
    if (!facts.has_points && !session.announced_step) continue;
    double time = OrEarliest(facts.has_points ? facts.began_at : session.announced_at);
    if (const auto last = last_of_file.find(session.file); last != last_of_file.end()) {
      time = std::max(time, last->second.first);
      last->second.second->is_followed = true;
    }
    last_of_file[session.file] = {time, &facts};
    keys.emplace_back(time, session.file, id);
  }
  Sort(keys);
  std::vector<uint32_t> by_time;
  std::map<uint32_t, uint32_t> numbers;
  for (const auto& [time, file, id] : keys) {
    by_time.push_back(id);
    if (!facts_.at(id).has_points) continue;
    const auto [number, is_new] = numbers.try_emplace(file, writers_.size());
    if (is_new) writers_.push_back(file);
    facts_.at(id).writer = number->second;
  }
  return by_time;
}

void TrainingHistory::Join(uint32_t attempt, uint32_t session) {
  SessionFacts& facts = facts_.at(session);
  Attempt& joined = attempts_[attempt];
  facts.attempt = attempt;
  joined.sessions.push_back(session);
  KeepLowest(joined.first_step, facts.first_step);
  KeepHighest(joined.highest_step, facts.highest_step);
  joined.began_at = std::fmin(joined.began_at, facts.began_at);
  joined.ended_at = std::fmax(joined.ended_at, facts.ended_at);
}

void TrainingHistory::BeginAttempt(std::optional<int64_t> restart_step) {
  const Attempt& last = attempts_.back();
  attempts_.push_back({restart_step, last.highest_step ? last.highest_step : last.reached_before});
}

// Every rank of a job announces the same restart, and some do so after others have logged.
bool TrainingHistory::BelongsToLastAttempt(uint32_t announcer) const {
  const Attempt& last = attempts_.back();
  const auto has_points = [this](uint32_t session) { return facts_.at(session).has_points; };
  const Session& session = family_.sessions[announcer];
  if (std::ranges::none_of(last.sessions, has_points)) {
    return attempts_.size() == 1 || last.restart_step == session.announced_step;
  }
  const auto shares_file = [&](uint32_t other) {
    return family_.sessions[other].file == session.file;
  };
  const double began_at =
      has_points(announcer) ? facts_.at(announcer).began_at : session.announced_at;
  return began_at < last.ended_at && std::ranges::none_of(last.sessions, shares_file) &&
         (!last.first_step || last.first_step >= session.announced_step);
}

void TrainingHistory::SortWriters(const std::vector<uint32_t>& by_time) {
  // These log too little of the leading tag to tell where the job is, as an evaluation does.
  std::vector<uint32_t> bystanders;
  for (const uint32_t id : by_time) {
    const SessionFacts& facts = facts_.at(id);
    const std::optional<int64_t> announced = family_.sessions[id].announced_step;
    const std::optional<int64_t> reached = attempts_.back().highest_step;
    if (announced) {
      if (!BelongsToLastAttempt(id)) BeginAttempt(announced);
      if (attempts_.size() > 1) KeepLowest(attempts_.back().restart_step, announced);
    } else if (facts.has_two_steps && reached && !(facts.began_at < attempts_.back().ended_at)) {
      BeginAttempt(facts.first_step <= reached ? facts.first_step : std::nullopt);
    } else if (facts.has_two_steps) {
      Attempt& last = attempts_.back();
      if (facts.first_step <= last.reached_before) KeepLowest(last.restart_step, facts.first_step);
    } else if (!facts.is_followed && facts.first_step <= reached) {
      bystanders.push_back(id);
      continue;
    }
    Join(attempts_.size() - 1, id);
  }
  // All are placed before any joins, which changes the times of its attempt.
  for (const uint32_t id : bystanders) PlaceBystander(id);
  for (const uint32_t id : bystanders) {
    facts_.at(id).first_step.reset();
    Join(facts_.at(id).attempt, id);
  }
}

// It goes with the last attempt that it lived to see. One between two goes with the nearer.
void TrainingHistory::PlaceBystander(uint32_t session) {
  SessionFacts& facts = facts_.at(session);
  const auto begins_in_time = [&](uint32_t i) { return attempts_[i].began_at <= facts.ended_at; };
  auto attempt = static_cast<uint32_t>(attempts_.size() - 1);
  while (attempt > 0 && !begins_in_time(attempt)) --attempt;
  if (attempt + 1 < attempts_.size() && attempts_[attempt + 1].began_at - facts.ended_at <
                                            facts.began_at - attempts_[attempt].ended_at) {
    ++attempt;
  }
  facts.attempt = attempt;
}

// A resume appends to a text log. But steps also go back for a line that counts epochs, where the
// step is the batch's place in its epoch, and where validation has a counter of its own.
void TrainingHistory::SortRows(std::span<const TagPoints> tags) {
  std::map<uint32_t, int64_t> restarts;  // By session.
  if (lead_ != kNone) {
    const auto named = std::ranges::find(tags, "epoch", &TagPoints::name);
    const TagPoints* epochs = named == tags.end() ? nullptr : &*named;
    const Series& series = *tags[lead_].series;
    std::optional<int64_t> reached;
    bool has_two_counters = false;
    for (const Stretch& stretch : tags[lead_].stretches) {
      const int64_t step = series.step(stretch.begin);
      if (reached && step < *reached && !has_two_counters) {
        const Detour detour = DetourFrom(series, stretch.begin, *reached);
        has_two_counters = detour.leaps_back;
        if (EpochRisesAt(epochs, stretch.session) && detour.replays) {
          reached.reset();
        } else if (const SessionFacts& facts = facts_.at(stretch.session);
                   detour.replays && !detour.leaps_back && !facts.is_evaluation &&
                   facts.first_step <= reached) {
          restarts[stretch.session] = facts.first_step.value_or(step);
          reached.reset();
        }
      }
      KeepHighest(reached, series.step(stretch.end - 1));
    }
  }
  for (const auto& [id, facts] : facts_) {
    if (const auto restart = restarts.find(id); restart != restarts.end()) {
      BeginAttempt(restart->second);
    }
    Join(attempts_.size() - 1, id);
  }
}

// An attempt's work was in vain from halfway between its last point that counts and the next.
void TrainingHistory::TimeTheRestarts(const TagPoints& lead) {
  std::vector<JudgedStretch> course = InOrderOfWriting(lead);
  for (const std::span<JudgedStretch> stretches : ByAttempt(course)) {
    const std::optional<int64_t> undone = undone_from_step_[stretches[0].attempt];
    double last_kept = -INFINITY;
    double first_lost = INFINITY;
    for (const JudgedStretch& stretch : stretches) {
      for (uint32_t point = stretch.begin; undone && point < stretch.end; ++point) {
        const double time = lead.series->wall_time(point);
        if (lead.series->step(point) < *undone) {
          last_kept = std::fmax(last_kept, time);
        } else {
          first_lost = std::fmin(first_lost, time);
        }
      }
    }
    if (std::isfinite(first_lost)) first_lost_at_[stretches[0].attempt] = first_lost;
    if (last_kept < first_lost)
      undone_from_time_[stretches[0].attempt] = last_kept / 2 + first_lost / 2;
  }
}

std::vector<JudgedStretch> TrainingHistory::InOrderOfWriting(const TagPoints& tag) const {
  std::vector<JudgedStretch> course;
  course.reserve(tag.stretches.size());
  for (const Stretch& stretch : tag.stretches) {
    const SessionFacts& facts = facts_.at(stretch.session);
    course.push_back(
        {stretch, facts.attempt, facts.writer, attempts_[facts.attempt].restart_step.has_value()});
  }
  Sort(course, {},
       [](const JudgedStretch& s) { return std::tuple(s.attempt, s.writer, s.session, s.begin); });
  return course;
}

std::vector<JudgedStretch> TrainingHistory::Judge(const TagPoints& tag) const {
  std::vector<JudgedStretch> course = InOrderOfWriting(tag);
  if (!undone_from_step_[0]) return course;
  const Series& series = *tag.series;
  const std::vector<std::span<JudgedStretch>> groups = ByAttempt(course);

  // A tag that counts in smaller numbers, such as epochs, says for itself where it begins again.
  std::vector<std::optional<int64_t>> own_firsts;
  std::optional<int64_t> highest;
  for (const std::span<JudgedStretch> stretches : groups) {
    const std::optional<int64_t> restart = attempts_[stretches[0].attempt].restart_step;
    own_firsts.push_back(restart && highest ? OwnFirstStep(series, stretches, *restart, *highest)
                                            : std::nullopt);
    for (const JudgedStretch& stretch : stretches)
      KeepHighest(highest, HighestStepIn(series, stretch));
  }

  // One that counts in far larger numbers, as Keras's iterations do beside epochs, goes by the
  // clock.
  const bool goes_by_clock = highest.value_or(0) / 2 > highest_step_;
  std::optional<int64_t> own_first;
  for (size_t i = groups.size(); i-- > 0;) {
    const uint32_t attempt = groups[i][0].attempt;
    std::optional<int64_t> from = undone_from_step_[attempt];
    if (goes_by_clock && !std::isnan(undone_from_time_[attempt])) {
      from = LowestStepAfter(series, groups[i], undone_from_time_[attempt]);
    }
    // Until one that counts epochs has spoken in the new attempt, the clock speaks for it.
    if (highest > 0 && *highest < highest_step_ / 2)
      KeepLowest(from, LowestStepAfter(series, groups[i], first_lost_at_[attempt]));
    KeepLowest(from, own_first);
    for (JudgedStretch& stretch : groups[i]) stretch.superseded_from = from;
    KeepLowest(own_first, own_firsts[i]);
  }
  return course;
}

}  // namespace loupe
