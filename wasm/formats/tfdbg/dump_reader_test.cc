#include "formats/tfdbg/dump_reader.h"

#include <gtest/gtest.h>

#include "model/dump/value.h"
#include "model/tensor/tensor_proto.h"
#include "testing/dump_builder.h"

namespace loupe {
namespace {

using Strings = std::vector<std::string>;
using Ids = std::vector<uint32_t>;

Strings CodesOf(const std::vector<Problem>& problems) {
  Strings codes(problems.size());
  for (size_t i = 0; i < codes.size(); ++i) codes[i] = problems[i].code;
  return codes;
}

Health HealthIn(DebugMode mode) {
  const Floats elements = {kNanValue, kNanValue, -kInfValue, -4, 0, 0, 0, 2, 9};
  DumpBuilder b(mode);
  b.AddFunction("f");
  b.AddOp("Log", "log");
  b.Trace("log", elements);
  b.Execute("Log", {}, {{1, elements}});
  const Health health = HealthOf(b.dump(), TraceValue(0));
  const Health eager = HealthOf(b.dump(), EagerValue(0, 0));
  EXPECT_EQ(eager.level, health.level);
  EXPECT_EQ(eager.counts.Fields(), health.counts.Fields());
  EXPECT_EQ(b.dump().traces.alerts().size(), health.faults != 0 ? 1U : 0U);
  EXPECT_EQ(b.dump().executions.alerts().size(), b.dump().traces.alerts().size());
  EXPECT_EQ(CodesOf(b.problems()), Strings{});
  return health;
}

TEST(Health, NoTensorAndShapeModesNeverAlert) {
  for (const DebugMode mode : {DebugMode::kNoTensor, DebugMode::kShape}) {
    EXPECT_EQ(HealthIn(mode).level, HealthLevel::kNothing);
    EXPECT_EQ(HealthIn(mode).faults, 0);
  }
  EXPECT_EQ(HealthIn(DebugMode::kShape).size, 9U);
}

TEST(Health, CurtModeDoesNotSayWhichFault) {
  EXPECT_EQ(NameOfFaults(HealthIn(DebugMode::kCurtHealth).faults), "NaN or Inf");
}

TEST(Health, ConciseModeCountsFaults) {
  const Health health = HealthIn(DebugMode::kConciseHealth);
  EXPECT_EQ(NameOfFaults(health.faults), "NaN and -Inf");
  EXPECT_EQ(health.size, 9U);
  EXPECT_EQ(health.counts.Fields(), (ValueCounts{2, 0, 1}.Fields()));
}

TEST(Health, FullHealthAddsSignsAndFullTensorTheRange) {
  EXPECT_EQ(HealthIn(DebugMode::kFullHealth).dtype, DType::kFloat32);
  EXPECT_EQ(HealthIn(DebugMode::kFullHealth).counts.Fields(),
            (ValueCounts{2, 0, 1, 1, 3, 2}.Fields()));
  EXPECT_EQ(HealthIn(DebugMode::kFullTensor).counts.Fields(),
            (ValueCounts{2, 0, 1, 1, 3, 2, -4, 9}.Fields()));
}

TEST(Health, Bfloat16AlertsAndComplexDoesNot) {
  const auto faults = [](const Proto& tensor) {
    return ReadHealth(DebugMode::kFullTensor, tensor.bytes())->faults;
  };
  EXPECT_EQ(faults(TensorHead(DType::kBfloat16, {}).Int(13, 0x7F80)), kPosInf);
  EXPECT_EQ(faults(TensorHead(DType::kComplex64, {}).Float(9, kNanValue).Float(9, 0)), 0);
}

TEST(Health, DescriptionMayBeAShortListOrAPlaceholder) {
  EXPECT_EQ(ReadHealth(DebugMode::kConciseHealth, DoubleProto({5}, {-1, 8, 2}).bytes())->counts.nan,
            2U);
  EXPECT_EQ(ReadHealth(DebugMode::kConciseHealth, "")->level, HealthLevel::kNothing);
}

TEST(Health, RecordersDescriptionHasARangeAndAShapeButMayLackCounts) {
  const auto read = [](const std::vector<double>& rest) {
    std::vector<double> numbers = {-1, -1, 1, 2, 6};
    numbers.insert(numbers.end(), rest.begin(), rest.end());
    const std::string proto = DoubleProto({15}, numbers).bytes();
    EXPECT_EQ(ShapeIn(DebugMode::kFullHealth, *DecodeTensor(SharedBytes{proto})).whole(),
              (Shape{2, 3}));
    HealthColumn column;
    column.Append(*ReadHealth(DebugMode::kFullHealth, proto));
    return column[0];
  };
  const Health counted = read({2, 0, 1, -1, -1, -1, -4, 9, 2, 3});
  EXPECT_EQ(counted.level, HealthLevel::kCounts);
  EXPECT_EQ(counted.counts.Fields(), (ValueCounts{1, 0, 2, 0, 0, 0, -4, 9}.Fields()));
  EXPECT_EQ(read({0, 0, 0, 1, 3, 2, -4, 9, 2, 3}).counts.zero, 3U);

  const Health on_gpu = read({-1, 0, 0, -1, -1, -1, kNanValue, kNanValue, 2, 3});
  EXPECT_EQ(on_gpu.level, HealthLevel::kFlag);
  EXPECT_EQ(on_gpu.faults, kNegInf);
  EXPECT_FALSE(on_gpu.has_range());
}

TEST(DumpReader, GradientKnowsItsForwardOpAndEachOpItsStepAndModule) {
  DumpBuilder b;
  const Proto context = Proto().Text(1, "layer").Text(2, "encoder.0").Text(3, "Linear");
  b.Write(DumpFile::kExecution, 9, Proto().Text(1, "randn").Packed(5, {6}));
  b.Write(DumpFile::kExecution, 9,
          Proto().Packed(5, {7}).Message(8, Proto().Message(100, context)).Int(14, 3));
  b.Write(DumpFile::kExecution, 9, Proto().Int(14, 3).Int(15, 7));
  const Executions& executions = b.dump().executions;
  EXPECT_EQ(executions[0].step, kNone);
  EXPECT_EQ(executions[1].step, 3U);
  EXPECT_EQ(executions[1].forward, kNone);
  EXPECT_EQ(executions[2].forward, 1U);
  EXPECT_EQ(b.dump().code.stacks()[executions[1].stack].context.name, "encoder.0 (Linear)");
}

TEST(DumpReader, TraceWithAWrongDescriptionIsKeptAndReported) {
  DumpBuilder b;
  b.Write(DumpFile::kTraces, 10, Proto().Int(4, 4).Message(5, DoubleProto({2}, {0, 1})));
  EXPECT_EQ(b.dump().traces.size(), 1U);
  EXPECT_EQ(b.problems().at(0).message,
            "record at byte 0 holds a tensor that is not a description in mode FULL_HEALTH. Its "
            "health is unknown.");
}

TEST(DumpReader, RecordInTheWrongFileIsSkipped) {
  DumpBuilder b;
  b.Write(DumpFile::kTraces, 9, Proto().Text(1, "Mul"));
  b.Write(DumpFile::kGraphs, 10, Proto());
  EXPECT_EQ(b.dump().traces.size() + b.dump().executions.size(), 0U);
  EXPECT_EQ(CodesOf(b.problems()), (Strings{"bad_message", "bad_message"}));
}

TEST(DumpReader, ValuesAndSourceAreReadAgainFromTheFile) {
  DumpBuilder b(DebugMode::kFullTensor);
  b.Trace("x", {1, 2});
  b.Execute("Split", {}, {{1, {3}}, {2, {4}}});
  EXPECT_EQ(NumbersOf(*b.dump().ReadTraceTensor(0)), (std::vector<double>{1, 2}));
  EXPECT_EQ(b.dump().ReadExecutionTensor(0, 1)->Number(0), 4);
  EXPECT_EQ(b.dump().ReadExecutionTensor(0, 2).problem().code, "bad_request");
  EXPECT_EQ(b.dump().ReadSourceLines(0)->at(11), "code 12");
}

TEST(DumpReader, AlertFindsItsExecutionAmongThoseThatStoreNothing) {
  DumpBuilder b;
  b.Execute("NoOp", {}, {});
  b.Execute("Abs", {}, {{1, {1}}});
  b.Execute("NoOp", {}, {});
  b.Execute("Split", {}, {{2, {kNanValue}}, {3, {kInfValue}}});
  EXPECT_EQ(StoredRowValue(b.dump(), b.dump().executions.alerts()[0]), EagerValue(3, 0));
  EXPECT_EQ(StoredRowValue(b.dump(), b.dump().executions.alerts()[1]), EagerValue(3, 1));
  EXPECT_EQ(b.dump().executions.FaultsOf(3), kNaN | kPosInf);
}

TEST(DumpReader, TraceResolvesOnceItsOpAndGraphArrive) {
  DumpBuilder b;
  b.Enter("f");
  b.Trace("log", {1});
  EXPECT_EQ(CodesOf(FindMissingRecords(b.dump())), (Strings{"unknown_op", "unknown_graph"}));
  b.AddFunction("f");
  b.AddOp("Log", "log");
  EXPECT_EQ(b.dump().OpOfTrace(0).type, "Log");
  EXPECT_EQ(CodesOf(FindMissingRecords(b.dump())), Strings{});
  EXPECT_EQ(CodesOf(b.problems()), Strings{});
}

TEST(DumpReader, StackResolvesOnceItsFrameAndFileArrive) {
  DumpBuilder b;
  const Dump& dump = b.dump();
  b.Write(DumpFile::kExecution, 9, Proto().Message(8, Proto().Text(2, "late")));
  EXPECT_EQ(FindMissingRecords(dump).at(0).path, "tfdbg_events.1.chief.stack_frames");
  b.Write(DumpFile::kStackFrames, 6,
          Proto().Text(1, "late").Message(2, Proto().Int(1, 2).Int(2, 8)));
  EXPECT_EQ(FindMissingRecords(dump).at(0).path, "tfdbg_events.1.chief.source_files");
  EXPECT_EQ(dump.code.UserFrame(dump.executions[0].stack), nullptr);
  b.Write(DumpFile::kSourceFiles, 4, Proto().Text(1, "late.py"));
  EXPECT_EQ(CodesOf(FindMissingRecords(dump)), Strings{});
  EXPECT_EQ(dump.code.UserFrame(dump.executions[0].stack)->line, 8);
}

TEST(DumpReader, RepeatedSourceFileKeepsItsPositionAndTakesTheLaterLines) {
  DumpBuilder b;
  b.Write(DumpFile::kSourceFiles, 4,
          Proto().Text(1, "/home/me/train.py").Text(2, "chief").Text(3, "new"));
  EXPECT_EQ(b.dump().code.files().size(), 2U);
  EXPECT_EQ(*b.dump().ReadSourceLines(0), Strings{"new"});
}

TEST(DumpReader, RepeatedOpIsReportedAndTracesUseTheLaterOne) {
  DumpBuilder b;
  b.AddFunction("f");
  b.AddOp("Log", "x");
  b.AddOp("Exp", "x");
  b.Trace("x", {1});
  EXPECT_EQ(b.dump().OpOfTrace(0).type, "Exp");
  EXPECT_EQ(b.dump().graphs.ops_in_file_order().size(), 2U);
  EXPECT_EQ(CodesOf(b.problems()), Strings{"repeated_op"});
}

TEST(DumpReader, OpsOfOneNameInTwoGraphsStayApart) {
  DumpBuilder b;
  for (const std::string name : {"Log", "Exp"}) {
    b.AddFunction(name);
    b.AddOp(name, "x");
  }
  for (const std::string name : {"Log", "Log", "Exp", "Log", "Exp", "Exp"}) {
    b.Enter(name);
    b.Trace("x", {1});
    EXPECT_EQ(b.dump().OpOfTrace(b.dump().traces.size() - 1).type, name);
  }
}

TEST(Graphs, NestingEndsEvenIfGraphsContainEachOther) {
  DumpBuilder b;
  b.AddGraph("a", "b");
  b.AddGraph("b", "a");
  b.AddGraph("c", "c");
  EXPECT_EQ(b.dump().graphs.Nesting(0), (Ids{1, 0}));
  EXPECT_EQ(b.dump().graphs.Nesting(2), Ids{2});
}

TEST(Code, UserFrameIsTheInnermostOutsideLibraries) {
  DumpBuilder b;
  b.Execute("Log", {}, {}, 12);
  EXPECT_EQ(b.dump().code.UserFrame(b.dump().executions[0].stack)->line, 12);
  EXPECT_TRUE(IsLibraryPath(R"(C:\Python\Lib\site-packages\keras\layer.py)"));
  EXPECT_TRUE(IsLibraryPath("/tmp/__autograph_generated_file1.py"));
  EXPECT_FALSE(IsLibraryPath("/home/me/lib/model.py"));
}

}  // namespace
}  // namespace loupe
