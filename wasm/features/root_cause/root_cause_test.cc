// Situations that the real dumps among the fixtures do not show.
#include "features/root_cause/root_cause.h"

#include <gtest/gtest.h>

#include "features/data_flow/variables.h"
#include "features/root_cause/verdict.h"
#include "testing/dump_builder.h"

namespace loupe {
namespace {

const Floats kFine = {1, 2};
const Floats kZero = {0, 2};
const Floats kWithNan = {kNanValue, 2};
const Floats kAllNan = {kNanValue, kNanValue};
const Floats kWithInf = {kInfValue, 2};
const Floats kWithNegInf = {-kInfValue, 2};

struct Finding {
  explicit Finding(const DumpBuilder& builder) {
    const DataFlow flow(builder.dump());
    cause = FindRootCause(flow);
    verdict = VerdictOn(flow, cause);
    if (cause.main) links = cause.main->lineage.links;
    for (const Link& link : links) {
      if (!chain.empty()) chain += link.route == Route::kVariable ? " => " : " > ";
      const std::string& type = TypeOf(builder.dump(), link.value);
      chain += type.starts_with("__") ? "call" : type;
    }
  }

  RootCause cause;
  Verdict verdict;
  std::vector<Link> links;
  std::string chain;  // "Exp => ReadVariableOp > Sub", where => goes through a variable.
};

// p * log(p), which is NaN where p is 0.
void AddEntropy(DumpBuilder& b) {
  b.AddFunction("step");
  b.AddOp("Softmax", "p", {}, 3);
  b.AddOp("Log", "log", {"p"}, 4);
  b.AddOp("Neg", "neg", {"log"}, 5);
  b.AddOp("Mul", "mul", {"neg", "p"}, 6);
  b.AddOp("Identity", "Identity", {"mul"});
}

void TraceEntropy(DumpBuilder& b, const std::vector<std::string>& ops, bool is_bad) {
  const std::map<std::string, Floats> bad = {
      {"p", kZero}, {"log", kWithNegInf}, {"neg", kWithInf}, {"mul", kAllNan}};
  for (const std::string& op : ops) b.Trace(op, is_bad ? bad.at(op) : kFine);
}

TEST(RootCause, IsFoundWhateverOrderTheOpsWereTracedIn) {
  std::vector<std::string> order = {"log", "mul", "neg", "p"};
  do {
    DumpBuilder b;
    AddEntropy(b);
    for (int step = 0; step < 3; ++step) {
      TraceEntropy(b, order, step == 1);
      b.Return("step", {}, {{step, step == 1 ? kAllNan : kFine}});
    }
    const Finding found(b);
    ASSERT_EQ(found.chain, "Log > Neg > Mul > call");
    ASSERT_EQ(found.verdict.headline, "The NaN began as -Inf in Log at train.py:4");
    ASSERT_EQ(found.verdict.reason, "log of zero");
    ASSERT_EQ(found.verdict.confidence, Confidence::kCertain);
  } while (std::next_permutation(order.begin(), order.end()));
}

TEST(RootCause, IsFoundOnAnotherHostHoweverWrongItsClock) {
  for (int bad_step = 0; bad_step < 4; ++bad_step) {
    for (int clock = 0; clock < 32; ++clock) {
      DumpBuilder b;
      AddEntropy(b);
      for (int step = 0; step < 4; ++step) {
        TraceEntropy(b, {"neg", "mul"}, step == bad_step);
        b.Return("step", {}, {{step, step == bad_step ? kAllNan : kFine}});
      }
      b.AddHost(clock + 0.5);
      for (int step = 0; step < 4; ++step) TraceEntropy(b, {"p", "log"}, step == bad_step);
      const Finding found(b);
      SCOPED_TRACE("step " + std::to_string(bad_step) + ", clock " + std::to_string(clock));
      EXPECT_EQ(found.chain, "Log > Neg > Mul > call");
      EXPECT_EQ(found.links.at(0).value, TraceValue(8 + 2 * bad_step + 1));
      EXPECT_TRUE(found.cause.others.empty());
    }
  }
}

TEST(RootCause, EachSessionRunIsACallOfItsOwn) {
  DumpBuilder b;
  b.AddGraph("main");
  b.AddOp("Placeholder", "x");
  b.AddOp("Log", "log", {"x"}, 4);
  b.AddOp("Sum", "loss", {"log"}, 5);
  for (int run = 0; run < 3; ++run) {
    b.Trace("x", {1, run == 1 ? -1.0F : 1.0F});
    b.Trace("log", run == 1 ? kWithNan : kFine);
    b.Trace("loss", {run == 1 ? kNanValue : 1});
  }
  const Timeline timeline(b.dump(), Wiring(b.dump()));
  EXPECT_EQ(timeline.calls().size(), 3U);
  EXPECT_EQ(timeline.CallOfTrace(3), 1U);
  EXPECT_EQ(timeline.CallOfTrace(5), 1U);
  const Finding found(b);
  EXPECT_EQ(found.chain, "Log > Sum");
  EXPECT_EQ(found.verdict.reason, "log of a negative number");
}

TEST(RootCause, NanFedToASessionCameWithTheData) {
  DumpBuilder b;
  b.AddGraph("main");
  b.AddOp("Placeholder", "x", {}, 2);
  b.AddOp("Sqrt", "root", {"x"});
  b.Trace("x", kWithNan);
  b.Trace("root", kWithNan);
  EXPECT_EQ(Finding(b).verdict.headline,
            "The NaN came in with the data, and first shows in Placeholder at train.py:2");
}

TEST(RootCause, IsFollowedThroughASessionsVariableToAnEarlierRun) {
  DumpBuilder b;
  b.AddGraph("main");
  b.AddOp("VariableV2", "w");
  b.AddOp("Exp", "update", {}, 7);
  b.AddOp("AssignSub", "train", {"w", "update"});
  b.AddOp("Sub", "loss", {"w", "w"});
  for (int run = 0; run < 3; ++run) {
    b.Trace("w", run == 2 ? kWithNegInf : kFine);
    b.Trace("loss", run == 2 ? kWithNan : kFine);
    b.Trace("update", run == 1 ? kWithInf : kFine);
  }
  EXPECT_EQ(Finding(b).chain, "Exp => VariableV2 > Sub");
}

TEST(WriteBehind, EagerVariablesAreToldApartByTheirHandles) {
  constexpr int64_t kWeights = 1;
  constexpr int64_t kOther = 2;
  DumpBuilder b;
  b.Execute("Exp", {}, {{10, kWithInf}}, 3);
  b.Execute("AssignVariableOp", {kOther, 10}, {});
  b.Execute("Square", {}, {{11, kWithInf}}, 4);
  b.Execute("AssignVariableOp", {kWeights, 11}, {});
  b.Execute("ReadVariableOp", {kWeights}, {{12, kWithInf}});
  EXPECT_EQ(WriteBehind(DataFlow(b.dump()), EagerValue(4, 0))->value, EagerValue(2, 0));
}

TEST(RootCause, IsFollowedThroughAnEagerVariable) {
  DumpBuilder b;
  b.Execute("Square", {}, {{11, kWithInf}}, 4);
  b.Execute("AssignVariableOp", {1, 11}, {});
  b.Execute("ReadVariableOp", {1}, {{12, kWithInf}});
  b.Execute("Sub", {12, 12}, {{13, kWithNan}}, 9);
  EXPECT_EQ(Finding(b).chain, "Square => ReadVariableOp > Sub");
}

TEST(RootCause, VariableThatWasBadFromTheStartIsNamedWithDoubt) {
  DumpBuilder b;
  b.Execute("ReadVariableOp", {1}, {{10, kWithNan}});
  b.Execute("Sum", {10}, {{11, {kNanValue}}});
  const Finding found(b);
  EXPECT_EQ(found.verdict.reason,
            "the variable already held NaN, though no bad write to it is on record");
  EXPECT_EQ(found.verdict.confidence, Confidence::kUnsure);
}

Finding Attention(const Floats& mask, const Floats& weights) {
  DumpBuilder b;
  b.AddFunction("attend");
  b.AddOp("MatMul", "scores");
  b.AddOp("Const", "mask", {}, 8);
  b.AddOp("AddV2", "masked", {"scores", "mask"}, 9);
  b.AddOp("Softmax", "weights", {"masked"}, 10);
  b.AddOp("Identity", "Identity", {"weights"});
  for (int step = 0; step < 2; ++step) {
    b.Trace("scores", kFine);
    b.Trace("mask", mask);
    b.Trace("masked", mask);
    b.Trace("weights", weights);
    b.Return("attend", {}, {{step, weights}});
  }
  return Finding(b);
}

TEST(RootCause, MaskThatSoftmaxAbsorbsIsHarmless) {
  const Finding found = Attention(kWithNegInf, kZero);
  EXPECT_EQ(found.verdict.outcome, Outcome::kHarmless);
  ASSERT_EQ(found.cause.harmless.size(), 1U);
  EXPECT_EQ(found.cause.harmless[0].origin.value, TraceValue(1));
  EXPECT_EQ(found.cause.harmless[0].absorber, TraceValue(3));
}

TEST(RootCause, MaskOverAWholeRowIsTheCause) {
  const Finding found = Attention({-kInfValue, -kInfValue}, {kNanValue, kNanValue});
  EXPECT_EQ(found.chain, "Const > AddV2 > Softmax > call");
  EXPECT_EQ(found.verdict.headline, "The NaN began as -Inf in Const at train.py:8");
  EXPECT_TRUE(found.cause.harmless.empty());
}

TEST(RootCause, MaskThatWasHarmlessUntilItCoveredARowIsTheCause) {
  DumpBuilder b;
  for (int64_t step = 0; step < 100; ++step) {
    b.Execute("Log", {}, {{2 * step, kWithNegInf}}, 8);
    b.Execute("Softmax", {2 * step}, {{2 * step + 1, step == 90 ? kWithNan : kZero}}, 9);
  }
  const Finding found(b);
  EXPECT_EQ(found.chain, "Log > Softmax");
  EXPECT_EQ(found.links.at(0).value, EagerValue(180, 0));
  EXPECT_TRUE(found.cause.harmless.empty());
}

TEST(RootCause, NanThatEscapesOnlyOnceAmongManyAbsorbedOnesIsFound) {
  DumpBuilder b;
  b.AddFunction("step");
  b.AddOp("Sqrt", "root", {}, 4);
  b.AddOp("SelectV2", "guarded", {"root"}, 5);
  b.AddOp("Identity", "Identity", {"guarded"});
  for (int step = 0; step < 10; ++step) {
    const Floats& result = step == 6 ? kWithNan : kFine;
    b.Trace("root", kWithNan);
    b.Trace("guarded", result);
    b.Return("step", {}, {{step, result}});
  }
  EXPECT_EQ(Finding(b).chain, "Sqrt > SelectV2 > call");
}

TEST(RootCause, IsFoundAtTheFarEndOfALongChain) {
  constexpr int64_t kLength = 3000;
  DumpBuilder b(DebugMode::kCurtHealth);
  b.Execute("Sqrt", {}, {{0, kWithNan}}, 2);
  for (int64_t id = 1; id < kLength; ++id)
    b.Execute("AddV2", {id - 1, id - 1}, {{id, kWithNan}}, 3);
  const Finding found(b);
  EXPECT_EQ(found.verdict.headline, "The NaN or Inf began in Sqrt at train.py:2");
  EXPECT_EQ(found.links.size(), size_t{kLength});
}

TEST(RootCause, OpBehindTooManyUntracedOnesIsNotBlamedWithCertainty) {
  DumpBuilder b;
  b.AddGraph("main");
  b.AddOp("Sqrt", "0");
  for (int i = 1; i <= 1000; ++i) b.AddOp("Sqrt", std::to_string(i), {std::to_string(i - 1)});
  b.AddOp("Log", "log", {"1000"});
  b.Trace("log", kWithNan);
  EXPECT_EQ(Finding(b).verdict.confidence, Confidence::kUnsure);
}

TEST(RootCause, CycleInAGraphLeadsToThePreviousIteration) {
  DumpBuilder b;
  b.AddGraph("main");
  b.AddOp("Const", "start");
  b.AddOp("Merge", "merge", {"start", "next"});
  b.AddOp("Square", "square", {"merge"}, 4);
  b.AddOp("Neg", "neg", {"square"}, 5);
  b.AddOp("NextIteration", "next", {"neg"});
  b.Trace("start", kFine);
  for (int iteration = 0; iteration < 4; ++iteration) {
    b.Trace("square", iteration < 2 ? kFine : kWithInf);
    b.Trace("neg", iteration < 2 ? kFine : kWithNegInf);
  }
  const Finding found(b);
  EXPECT_EQ(found.chain, "Square > Neg > Square > Neg");
  EXPECT_EQ(found.verdict.headline, "The +Inf began in Square at train.py:4");
}

TEST(RootCause, OpThatFeedsItselfIsNotCalledHarmless) {
  DumpBuilder b;
  b.AddGraph("main");
  b.AddOp("Sqrt", "root", {"root"}, 4);
  b.Trace("root", kWithNan);
  EXPECT_EQ(Finding(b).verdict.headline, "The NaN began in Sqrt at train.py:4");
}

TEST(RootCause, CycleOfUntracedOpsAroundANestedCallEnds) {
  DumpBuilder b;
  b.AddFunction("f");
  b.AddOp("Merge", "merge", {"call", "merge"});
  b.AddOp("Log", "log", {"merge"}, 4);
  b.AddOp("Identity", "Identity", {"log"});
  b.Trace("log", kWithNan);
  b.Return("f", {1}, {{2, kWithNan}});
  EXPECT_EQ(Finding(b).chain, "Log > call");
}

TEST(Verdict, TellsHealthyFromBlindFromEmpty) {
  const auto verdict_in = [](DebugMode mode) {
    DumpBuilder b(mode);
    b.Execute("Abs", {}, {{1, kFine}});
    return Finding(b).verdict;
  };
  EXPECT_EQ(verdict_in(DebugMode::kCurtHealth).outcome, Outcome::kHealthy);
  EXPECT_EQ(verdict_in(DebugMode::kCurtHealth).rerun, "");
  EXPECT_EQ(verdict_in(DebugMode::kShape).caveats.at(0), "SHAPE mode records no health.");
  EXPECT_EQ(Finding(DumpBuilder()).verdict.headline, "Nothing ran while this dump was recorded");
}

// Any ops, wired to any others, and run in any order.
void AddNonsense(DumpBuilder& b, Random& random) {
  const std::vector<std::string> graphs = {"f", "g", "h"};
  const std::vector<std::string> names = {"a", "b", "c", "d", "Identity", "Identity_1"};
  const std::vector<std::string> types = {
      "Placeholder", "Const",   "Identity", "IdentityN", "While",          "Log",
      "Mul",         "RealDiv", "Less",     "Softmax",   "ReadVariableOp", "AssignVariableOp"};
  const std::vector<Floats> values = {kFine, kZero, kWithNan, kWithInf, kWithNegInf};
  for (const std::string& graph : graphs) {
    b.AddGraph(graph, random.Pick<std::string>({"", "root", "root", "f", "g"}));
    for (const std::string& name : names) {
      std::vector<std::string> inputs(random.Below(3));
      for (std::string& input : inputs) input = random.Pick(names);
      if (!random.OneIn(8)) b.AddOp(random.Pick(types), name, inputs);
    }
  }
  for (int64_t id = 0; id < 30; ++id) {
    const std::vector<int64_t> inputs = {random.Below(id + 2), random.Below(id + 2)};
    std::vector<EagerOutput> outputs(random.Below(3), {id, random.Pick(values)});
    if (random.OneIn(30)) b.AddHost(random.Below(60));
    if (random.OneIn(3)) b.Enter(random.Pick(graphs));
    if (random.OneIn(6)) {
      b.Return(random.Pick(graphs), inputs, outputs);
    } else if (random.OneIn(4)) {
      b.Execute(random.Pick(types), inputs, outputs);
    } else {
      const std::string name = random.Pick(names);
      b.Trace(name, random.Pick(values));
    }
  }
}

TEST(RootCause, ChainInAnyDumpHoldsOnlyValuesWithTheFaultThatItFollows) {
  int chains = 0;
  for (uint64_t seed = 0; seed < 300; ++seed) {
    Random random(seed);
    DumpBuilder b(static_cast<DebugMode>(2 + random.Below(3)));
    AddNonsense(b, random);
    const Finding found(b);
    chains += static_cast<int>(found.links.size() > 1);
    ASSERT_FALSE(found.verdict.headline.empty());
    for (const Link& link : found.links) ASSERT_NE(FaultsOf(b.dump(), link.value) & link.fault, 0);
  }
  EXPECT_GT(chains, 30);
}

}  // namespace
}  // namespace loupe
