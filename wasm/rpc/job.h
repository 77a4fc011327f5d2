// Work that is too long for one query. Queries take turns, so a job does a few megabytes at each
// step, and its caller asks for one step after another: see runJob() in web/engine/job.ts.
#pragma once

#include <cstdint>
#include <list>
#include <memory>

#include "base/result.h"
#include "rpc/codec.h"

namespace loupe {

// What the table needs of a job, whatever its steps reply.
class AnyJob {
 public:
  AnyJob() = default;
  AnyJob(const AnyJob&) = delete;
  AnyJob& operator=(const AnyJob&) = delete;
  virtual ~AnyJob() = default;

  // Takes a step and writes the reply. Returns whether the job is done.
  virtual Result<bool> WriteStep(JsonOut out) = 0;

  // A job is dropped when its unit reads more, since what it borrows may have changed. One that
  // borrows nothing but the unit itself can say so here.
  virtual bool survives_reading() const { return false; }

  // The memory that it holds between steps, if that can pass a few megabytes.
  virtual uint64_t held_bytes() const { return 0; }
};

template <typename Value>
struct JobStep {
  Value value;          // The result so far, or the next piece of it. Each job says which.
  double progress = 0;  // From 0 to 1, or always 0 if the job cannot tell.
  bool is_done = false;
};

// For JobStep::progress.
inline double ShareOf(uint64_t done, uint64_t all) {
  return all == 0 ? 1 : static_cast<double>(done) / static_cast<double>(all);
}

template <typename Value>
class Job : public AnyJob {
 public:
  // Does a bounded amount of work. If a read is pending it is called again, and must then have lost
  // nothing. It is not called after it has said that it is done.
  virtual Result<JobStep<Value>> Step() = 0;

 private:
  Result<bool> WriteStep(JsonOut out) final {
    ASSIGN_OR_RETURN(const JobStep<Value> step, Step());
    out.Raw("{");
    Encode(step.value, out.Member("value"));
    Encode(step.is_done ? 1.0 : step.progress, out.Member("progress"));
    Encode(step.is_done, out.Member("is_done"));
    out.Raw("}");
    return step.is_done;
  }
};

template <typename Value>
using NewJob = Result<std::unique_ptr<Job<Value>>>;

// Callers number their own jobs, at random, so that two pages on one engine never share one.
struct JobId {
  uint32_t unit = 0;
  uint64_t number = 0;
  bool operator==(const JobId&) const = default;
};

// The jobs under way in one engine. A page may close without ending its jobs, so the table is
// bounded, and drops the job that has waited longest.
class JobTable {
 public:
  static constexpr size_t kMostJobs = 256;
  static constexpr uint64_t kMostHeldBytes = uint64_t{2} << 30;

  bool Has(JobId id) const;

  // `id` must not be in the table.
  void Add(JobId id, std::unique_ptr<AnyJob> job);

  // Takes the step of that number, counting from 0, and forgets a job that is then done. The
  // problem is "job_lost" if the job is gone or has taken this step before, as it has when its
  // reply was lost on the way. So asking twice never skips a piece in silence.
  std::optional<Problem> Step(JobId id, uint32_t step, JsonOut out);

  // Drops a job, if it is there.
  void End(JobId id);

  // These drop the unit's jobs: the first those that do not survive reading, the second all.
  void OnUnitRead(uint32_t unit);
  void OnUnitClosed(uint32_t unit);

 private:
  struct Entry {
    JobId id;
    std::unique_ptr<AnyJob> job;
    uint32_t next_step = 0;
  };

  void Trim();

  std::list<Entry> entries_;  // The one that was last used comes first.
};

}  // namespace loupe
