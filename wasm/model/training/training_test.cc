// Holds the history model to a plain one: a list of points, in which each restart crosses some out.
#include "model/training/training.h"

#include <gtest/gtest.h>

#include <deque>
#include <tuple>

#include "model/series/kept_points.h"
#include "model/series/lines.h"
#include "testing/random.h"

namespace loupe {
namespace {

struct PlainPoint {
  std::string tag;
  int64_t step = 0;
  double time = 0;
  double value = 0;  // Distinct, so that it names the point.
  bool is_superseded = false;
};

struct PlainFile {
  uint32_t folder = 0;
  std::optional<int64_t> announced;
  double opened_at = 0;
  std::vector<size_t> points;
};

// A job of random ranks that is stopped, resumed, rerun and evaluated at random.
struct PlainJob {
  static constexpr int64_t kEpochSteps = 10;

  explicit PlainJob(Random& random) : ranks(random.OneIn(2) ? 1 : 1 + random.Below(4)) {
    std::optional<int64_t> reached;
    for (int attempts = 1 + random.Below(4); attempts > 0; --attempts) {
      const int64_t first = !reached || random.OneIn(5) ? 0
                            : random.OneIn(4)           ? *reached + 1
                                                        : 1 + random.Below(*reached);
      const int64_t last = first + 1 + random.Below(60);
      const bool announces = random.OneIn(3);
      const bool restarts_now = reached && (announces || first <= *reached);
      if (restarts_now) Restart(first);
      Attempt(first, last, announces, random);
      reached = last;
      if (random.OneIn(4)) {
        for (PlainPoint& point : points) point.is_superseded |= restarts_now && point.tag == "test";
        Write(NewFile(0), "test", 0);
      }
      clock += 1000;
    }
  }

  void Restart(int64_t first) {
    restarts.push_back(first);
    for (PlainPoint& point : points) {
      point.is_superseded |=
          point.step >= (point.tag == "by_epoch" ? first / kEpochSteps + 1 : first);
    }
  }

  void Attempt(int64_t first, int64_t last, bool announces, Random& random) {
    const size_t first_file = files.size();
    const uint32_t folder = random.Below(3);
    for (uint32_t rank = 0; rank < ranks; ++rank) {
      NewFile(folder);
      if (announces && (rank == 0 || random.OneIn(2))) files.back().announced = first;
    }
    for (int64_t step = first; step <= last; ++step) {
      for (uint32_t rank = 0; rank < ranks; ++rank) Write(first_file + rank, "loss", step);
      if (step % 7 == 0 && step > 0) Write(first_file, "val", step);
      if ((step + 1) % kEpochSteps == 0) Write(first_file, "by_epoch", (step + 1) / kEpochSteps);
    }
  }

  size_t NewFile(uint32_t folder) {
    files.push_back({folder, std::nullopt, ++clock});
    return files.size() - 1;
  }

  void Write(size_t file, const std::string& tag, int64_t step) {
    files[file].points.push_back(points.size());
    points.push_back({tag, step, ++clock, static_cast<double>(points.size())});
  }

  uint32_t ranks;
  double clock = 0;
  std::vector<PlainPoint> points;
  std::vector<PlainFile> files;
  std::vector<int64_t> restarts;
};

// Reads a job's files a few points at a time, in any order, and asks for its training in between.
class JobFollower {
 public:
  JobFollower(const PlainJob& job, Random& random) {
    std::vector<TrainingLog> logs;
    for (const char* name : {"runs/a", "runs/b", "runs/c"}) {
      logs.push_back({&folders_.emplace_back(family_), name});
    }
    std::vector<uint32_t> unread;
    for (uint32_t file = 0; file < job.files.size(); ++file) {
      logs[job.files[file].folder].files.push_back(file);
      unread.push_back(file);
    }
    trainings.SetLogs(".", logs, false);
    std::vector<std::pair<uint32_t, size_t>> places(unread.size(), {kNone, 0});
    while (!unread.empty()) {
      const size_t choice = random.Below(unread.size());
      const PlainFile& file = job.files[unread[choice]];
      Run& log = folders_[file.folder];
      auto& [session, next] = places[unread[choice]];
      if (session == kNone)
        session = log.AddSession({unread[choice], file.announced, file.opened_at});
      for (int count = 1 + random.Below(50); count > 0 && next < file.points.size(); --count) {
        const PlainPoint& point = job.points[file.points[next++]];
        Series& series = log.series[log.series.Intern(point.tag)];
        series.metadata = {.plugin = "scalars"};
        series.SetSession(session);
        series.AppendScalar(point.step, point.time, DType::kFloat64, point.value);
      }
      if (next == file.points.size())
        unread.erase(unread.begin() + static_cast<std::ptrdiff_t>(choice));
      trainings.Forget();
      if (random.OneIn(4)) trainings.List(SplitBy::kAttempts);
    }
  }

 private:
  std::shared_ptr<RunFamily> family_ = std::make_shared<RunFamily>();
  std::deque<Run> folders_;

 public:
  Trainings trainings{family_};
};

std::vector<double> ValuesOf(const Series& series, const std::vector<ScalarLine>& lines) {
  std::vector<double> values;
  for (const ScalarLine& line : lines) {
    for (uint32_t i = 0; i < line.points.size(); ++i)
      values.push_back(series.number(line.points[i]));
  }
  std::ranges::sort(values);
  return values;
}

void ExpectPlainMetric(const PlainJob& job, const Metric& metric) {
  SCOPED_TRACE(metric.name);
  const Series& series = metric.series;
  std::vector<double> all;
  std::vector<double> counting;
  std::vector<double> superseded;
  std::optional<std::pair<int64_t, double>> last;
  for (const PlainPoint& point : job.points) {
    if (point.tag != metric.name) continue;
    all.push_back(point.value);
    (point.is_superseded ? superseded : counting).push_back(point.value);
    if (!point.is_superseded)
      last = std::max(last, std::optional(std::pair(point.step, point.value)));
  }
  const std::vector<ScalarLine> lines = LinesOf(series, true);
  EXPECT_EQ(ValuesOf(series, lines), counting);
  EXPECT_EQ(ValuesOf(series, SupersededLinesOf(series)), superseded);
  EXPECT_EQ(ValuesOf(series, LinesOf(series, false)), all);
  EXPECT_EQ(ValuesOf(series, LinesOf(series, true, Along::kClock)), all);
  EXPECT_EQ(CountsOf(series).superseded, superseded.size());
  EXPECT_EQ(ShownPoints(series, true, ShownPoints::Of::kAnything).size(), counting.size());
  const std::optional<uint32_t> found = LastOf(series, true);
  EXPECT_EQ(
      found ? std::optional(std::pair(series.step(*found), series.number(*found))) : std::nullopt,
      last);
  if (metric.name != "loss") return;
  EXPECT_EQ(lines.size(), job.ranks);
  for (const ScalarLine& line : lines) {
    ASSERT_EQ(line.points.size(), counting.size() / job.ranks);
    for (uint32_t i = 0; i < line.points.size(); ++i) ASSERT_EQ(series.step(line.points[i]), i);
  }
}

TEST(Trainings, AgreeWithAPlainModelHoweverTheFilesAreRead) {
  size_t restart_count = 0;
  for (uint64_t seed = 0; seed < 200; ++seed) {
    SCOPED_TRACE(seed);
    Random random(seed);
    const PlainJob job(random);
    JobFollower follower(job, random);
    ASSERT_EQ(follower.trainings.List().size(), 1U);
    const Training& training = follower.trainings.List()[0];
    std::vector<int64_t> restarts;
    for (const Attempt& attempt : training.attempts) {
      if (attempt.restart_step) restarts.push_back(*attempt.restart_step);
    }
    ASSERT_EQ(restarts, job.restarts);
    restart_count += restarts.size();
    for (const Metric& metric : MetricsOf(training)) ExpectPlainMetric(job, metric);

    for (const SplitBy split : {SplitBy::kAttempts, SplitBy::kWriters}) {
      size_t points = 0;
      for (const Training& piece : follower.trainings.List(split)) {
        for (const Metric& metric : MetricsOf(piece)) {
          points += CountsOf(metric.series).all;
          EXPECT_EQ(CountsOf(metric.series).superseded, 0U);
        }
      }
      EXPECT_EQ(points, job.points.size());
    }
  }
  EXPECT_GT(restart_count, 120U);
}

TEST(Series, TakesBackItsLastPointsAcrossPagesAndForms) {
  Random random(1);
  Series series("tag");
  std::vector<std::tuple<int64_t, double, double>> plain;
  for (int round = 0; round < 40; ++round) {
    for (int count = random.Below(3000); count > 0; --count) {
      const auto step = static_cast<int64_t>(plain.size() * (round < 20 ? 1 : 2));
      const double time = 1.7e9 + static_cast<double>(step) + (round < 30 ? round : 1e5 * count);
      plain.emplace_back(step, time, count);
      series.AppendScalar(step, time, round < 10 ? DType::kFloat32 : DType::kFloat64, count);
    }
    for (int count = random.Below(2000); count > 0 && !plain.empty(); --count) {
      plain.pop_back();
      series.RemoveLast();
    }
  }
  ASSERT_EQ(series.size(), plain.size());
  for (uint32_t i = 0; i < series.size(); ++i) {
    ASSERT_EQ(std::tuple(series.step(i), series.wall_time(i), series.number(i)), plain[i]) << i;
  }
}

}  // namespace
}  // namespace loupe
