#include "rpc/job.h"

#include <gtest/gtest.h>

#include "io/file.h"

namespace loupe {
namespace {

// Replies 1, 2, 3.
struct CountingJob final : Job<int> {
  Result<JobStep<int>> Step() override {
    if (std::exchange(is_pending, false)) return Pending();
    ++count;
    return JobStep<int>{count, count / 4.0, count == 3};
  }
  bool survives_reading() const override { return survives; }
  uint64_t held_bytes() const override { return bytes; }

  int count = 0;
  bool is_pending = false;
  bool survives = false;
  uint64_t bytes = 0;
};

struct JobTableTest : testing::Test {
  CountingJob& Add(JobId id) {
    auto job = std::make_unique<CountingJob>();
    CountingJob& added = *job;
    table.Add(id, std::move(job));
    return added;
  }

  // The reply, or the code of the problem.
  std::string Step(JobId id, uint32_t step) {
    std::string text;
    std::string attachment;
    const std::optional<Problem> problem = table.Step(id, step, {text, attachment});
    return problem ? problem->code : text;
  }

  JobTable table;
};

TEST_F(JobTableTest, JobsOfOneUnitTakeTurnsWithoutDisturbingEachOther) {
  Add({1, 7});
  Add({1, 8});
  for (const uint64_t number : {7, 8}) Step({1, number}, 0);
  EXPECT_EQ(Step({1, 7}, 1), R"({"value":2,"progress":0.5,"is_done":false})");
  EXPECT_EQ(Step({1, 7}, 2), R"({"value":3,"progress":1,"is_done":true})");
  EXPECT_FALSE(table.Has({1, 7}));
  EXPECT_EQ(Step({1, 8}, 1), R"({"value":2,"progress":0.5,"is_done":false})");
}

TEST_F(JobTableTest, StepThatWasTakenIsRefusedButOneThatWasPendingIsNot) {
  Add({1, 7}).is_pending = true;
  EXPECT_EQ(Step({1, 7}, 0), "pending");
  EXPECT_EQ(Step({1, 7}, 0), R"({"value":1,"progress":0.25,"is_done":false})");
  EXPECT_EQ(Step({1, 7}, 0), "job_lost");
}

TEST_F(JobTableTest, ReadingDropsOnlyTheJobsThatBorrowFromThatUnit) {
  Add({1, 7});
  Add({1, 8}).survives = true;
  Add({2, 7});
  table.OnUnitRead(1);
  EXPECT_EQ(Step({1, 7}, 0), "job_lost");
  EXPECT_TRUE(table.Has({1, 8}));
  table.OnUnitClosed(1);
  EXPECT_FALSE(table.Has({1, 8}));
  EXPECT_TRUE(table.Has({2, 7}));
}

TEST_F(JobTableTest, AbandonedJobsMakeRoomForThoseInUse) {
  Add({1, 0});
  for (uint64_t number = 1; number <= JobTable::kMostJobs; ++number) {
    if (number == 5) Step({1, 0}, 0);
    Add({1, number});
    Step({1, number}, 0);
  }
  EXPECT_TRUE(table.Has({1, 0}));
  EXPECT_FALSE(table.Has({1, 1}));

  Add({2, 1}).bytes = JobTable::kMostHeldBytes;
  Add({2, 2}).bytes = 1;
  Step({2, 2}, 0);
  EXPECT_FALSE(table.Has({2, 1}));
  EXPECT_TRUE(table.Has({2, 2}));
}

}  // namespace
}  // namespace loupe
