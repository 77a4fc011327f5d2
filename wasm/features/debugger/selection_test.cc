// Filters, and the tallies over what they select.
#include "features/debugger/selection.h"

#include <gtest/gtest.h>

#include "features/debugger/tallies.h"
#include "testing/dump_builder.h"

namespace loupe {
namespace {

using Ids = std::vector<uint32_t>;

struct SelectionTest : testing::Test {
  SelectionTest() {
    b.Execute("Exp", {}, {{1, {kInfValue}}}, 4);
    b.AddFunction("f");
    b.AddOp("Log", "loss/log", {}, 3);
    b.AddOp("MatMul", "dense/product", {}, 4);
    b.Trace("loss/log", {1});
    b.Trace("dense/product", {1});
    b.Trace("loss/log", {-kInfValue});
    b.Trace("dense/product", {kNanValue, kInfValue});
    b.Return("f", {}, {{2, {1}}, {3, {kNanValue}}});
    b.AddHost(100);
    b.Trace("loss/log", {-kInfValue});
    b.Trace("unknown", {1});
  }

  Ids Select(const RecordFilter& filter) const {
    const Selection selection(b.dump(), filter);
    Ids records(selection.size());
    for (uint32_t row = 0; row < records.size(); ++row) records[row] = selection[row];
    return records;
  }

  DumpBuilder b;
};

TEST_F(SelectionTest, TextMatchesPartOfATypeOrNameAndTypeMatchesExactly) {
  EXPECT_EQ(Select({}), (Ids{0, 1, 2, 3, 4, 5}));
  EXPECT_EQ(Select({.text = "matmul"}), (Ids{1, 3}));
  EXPECT_EQ(Select({.text = "LOSS/"}), (Ids{0, 2, 4}));
  EXPECT_EQ(Select({.op_type = "Mat"}), Ids{});
}

TEST_F(SelectionTest, HealthTellsNanFromInfinity) {
  EXPECT_EQ(Select({.health = HealthFilter::kNan}), Ids{3});
  EXPECT_EQ(Select({.health = HealthFilter::kInf}), (Ids{2, 3, 4}));
  EXPECT_EQ(Select({.health = HealthFilter::kHealthy}), (Ids{0, 1, 5}));
  EXPECT_TRUE(Passes(HealthFilter::kNan, kUnspecified) && Passes(HealthFilter::kInf, kUnspecified));
}

TEST_F(SelectionTest, EveryConditionMustHold) {
  EXPECT_EQ(Select({.op_type = "Log", .device = "/cpu:0", .health = HealthFilter::kAlerts}),
            Ids{2});
}

TEST_F(SelectionTest, FileMatchesAnyFrameAndNoOpWithoutAStack) {
  EXPECT_EQ(Select({.file = 1}), (Ids{0, 1, 2, 3, 4}));
  EXPECT_EQ(Select({.file = 0, .line = 4}), (Ids{1, 3}));
}

TEST_F(SelectionTest, ExecutionIsJudgedByAllItsOutputs) {
  constexpr RecordList kList = RecordList::kExecutions;
  EXPECT_EQ(Select({.list = kList, .health = HealthFilter::kNan}), Ids{1});
  EXPECT_EQ(Select({.list = kList, .graph = b.dump().OpOfTrace(0).graph}), Ids{1});
  EXPECT_EQ(Select({.list = kList, .device = "/cpu:0", .file = 0, .line = 4}), Ids{0});
}

TEST_F(SelectionTest, HiddenRecordMapsToTheNextRow) {
  const Selection selection(b.dump(), {.op_type = "Log"});
  EXPECT_EQ(selection.RowAtOrAfter(2), 1U);
  EXPECT_EQ(selection.RowAtOrAfter(3), 2U);
  EXPECT_EQ(selection.RowAtOrAfter(5), selection.size());
}

TEST_F(SelectionTest, StripCountsEveryRowOnce) {
  const HealthStrip strip = DrawHealthStrip(Selection(b.dump(), {}), 4);
  EXPECT_EQ(strip.rows, (Float64Array{1.0, 2.0, 1.0, 2.0}));
  EXPECT_EQ(strip.nan, (Float64Array{0.0, 0.0, 1.0, 0.0}));
  EXPECT_EQ(strip.inf, (Float64Array{0.0, 1.0, 0.0, 1.0}));
  EXPECT_TRUE(DrawHealthStrip(Selection(b.dump(), {.text = "none"}), 4).rows.empty());
}

TEST_F(SelectionTest, AlertsAreGroupedByOpAcrossHostsInOrderOfTime) {
  const std::vector<AlertGroup> groups = GroupAlerts(b.dump());
  ASSERT_EQ(groups.size(), 4U);
  EXPECT_EQ(groups[0].first, EagerValue(0, 0));
  EXPECT_EQ(groups[1].first, TraceValue(2));
  EXPECT_EQ(groups[1].count, 2U);
  EXPECT_EQ(groups[2].faults, kNaN);
  EXPECT_EQ(groups[3].first, EagerValue(1, 1));
}

TEST_F(SelectionTest, LinesAreCreditedWithWhatTheyMade) {
  const std::vector<LineTally> lines = TallyLines(b.dump(), 0);
  ASSERT_EQ(lines.size(), 3U);
  EXPECT_EQ(lines[0].Fields(), (LineTally{1, 0, 0, 1, 1}.Fields()));
  EXPECT_EQ(lines[1].Fields(), (LineTally{3, 1, 3, 0, 2}.Fields()));
  EXPECT_EQ(lines[2].Fields(), (LineTally{4, 1, 2, 1, 2}.Fields()));
}

}  // namespace
}  // namespace loupe
