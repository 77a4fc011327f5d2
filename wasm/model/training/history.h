// The history of a training: which writers ran together, where the job went back to an earlier
// step, and which points that superseded. docs/trainings.md gives the rules to users.
//
// A history depends only on what each file holds, and not on the order in which the files' bytes
// were read. So following a job gives the same result as reading it afresh.
#pragma once

#include <cmath>
#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "model/series/run.h"

namespace loupe {

// The points of one kind that one source has for one tag. Borrows `series`.
struct TagPoints {
  const Series* series = nullptr;
  std::string name;  // Distinct among the scalars of a source.
  std::optional<TagMetadata> metadata;
  std::vector<Stretch> stretches;  // Those of one session are in reading order.
  bool is_loss = false;            // By its name.

  bool is_scalar() const { return metadata && metadata->is_scalar(); }
  uint32_t count() const;
};

// Whether steps are judged in `a` rather than in `b`: in a scalar, the one that was logged most
// often, and of several such in a loss.
bool LeadsBefore(const TagPoints& a, const TagPoints& b);

// The job from one start to the next. Steps are those of the leading tag.
struct Attempt {
  // Set if it went back. It then supersedes what earlier attempts logged from this step on.
  std::optional<int64_t> restart_step;
  std::optional<int64_t> reached_before;  // The highest step that counted until it began.
  std::optional<int64_t> first_step;
  std::optional<int64_t> highest_step;
  double began_at = NAN;  // Both are NaN for a log without wall times.
  double ended_at = NAN;
  std::vector<uint32_t> sessions;
};

// The history of one source: all the event files of a training, or one text log.
class TrainingHistory {
 public:
  enum class Of { kEventFiles, kTextLog };

  // `sessions` are positions in `family.sessions`, rising, and cover every stretch of `tags`.
  // Borrows `family`.
  TrainingHistory(const RunFamily& family, std::span<const uint32_t> sessions,
                  std::span<const TagPoints> tags, Of of);

  // In order. Never empty.
  const std::vector<Attempt>& attempts() const { return attempts_; }

  // The files that have points, by the time of their first. JudgedStretch::writer is a position
  // here.
  const std::vector<uint32_t>& writers() const { return writers_; }

  // The position in `tags` of the tag in which steps were judged, or kNone if there are no tags.
  uint32_t lead() const { return lead_; }

  // The course of one of the constructor's tags.
  std::vector<JudgedStretch> Judge(const TagPoints& tag) const;

 private:
  struct SessionFacts {
    double began_at = NAN;
    double ended_at = NAN;
    bool has_points = false;
    bool is_followed = false;  // By another session of its file.
    std::optional<int64_t> first_step;
    std::optional<int64_t> highest_step;
    bool has_two_steps = false;
    bool is_evaluation = false;  // Other sessions log a training loss, and it does not.
    uint32_t attempt = 0;
    uint32_t writer = 0;
  };

  void GatherFacts(std::span<const TagPoints> tags);
  void ConsultLosses(std::span<const TagPoints> tags);
  std::vector<uint32_t> SessionsByTime();
  void Join(uint32_t attempt, uint32_t session);
  void BeginAttempt(std::optional<int64_t> restart_step);
  void SortWriters(const std::vector<uint32_t>& by_time);
  bool BelongsToLastAttempt(uint32_t announcer) const;
  void PlaceBystander(uint32_t session);
  void SortRows(std::span<const TagPoints> tags);
  void TimeTheRestarts(const TagPoints& lead);
  std::vector<JudgedStretch> InOrderOfWriting(const TagPoints& tag) const;

  const RunFamily& family_;
  std::map<uint32_t, SessionFacts> facts_;  // By session.
  std::vector<Attempt> attempts_{1};
  std::vector<uint32_t> writers_;
  uint32_t lead_ = kNone;
  int64_t highest_step_ = 0;

  // By attempt, for all the restarts after it: their lowest step, and the time from which the
  // attempt's work was in vain.
  std::vector<std::optional<int64_t>> undone_from_step_;
  std::vector<double> undone_from_time_;
  std::vector<double>
      first_lost_at_;  // The time of its first point of the leading tag that is lost.
};

}  // namespace loupe
