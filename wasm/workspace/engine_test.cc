#include "workspace/engine.h"

#include <gtest/gtest.h>

#include "testing/dump_builder.h"
#include "testing/events.h"
#include "testing/host.h"

namespace loupe {
namespace {

// Two calls of a function. In the second, log(0) on line 5 becomes NaN on line 6.
std::vector<HostFile> SampleDump(DebugMode mode = DebugMode::kFullTensor) {
  DumpBuilder b(mode);
  b.AddFunction("f");
  b.AddOp("Placeholder", "x");
  b.AddOp("Log", "log", {"x"}, 5);
  b.AddOp("Mul", "mul", {"x", "log"}, 6);
  b.AddOp("Identity", "Identity", {"mul"});
  for (const int64_t step : {0, 1}) {
    b.Execute("Abs", {}, {{2 * step, {1, step == 0 ? 1.0F : 0.0F}}}, 2);
    b.Trace("log", {0, step == 0 ? 0 : -kInfValue});
    const Floats product = {0, step == 0 ? 0 : kNanValue};
    b.Trace("mul", product);
    b.Return("f", {2 * step}, {{2 * step + 1, product}});
  }
  std::vector<HostFile> files;
  for (const MemoryFile& file : b.files()) files.push_back({file.path(), file.content});
  return files;
}

std::vector<HostFile> SampleRun() {
  const Proto graph = Proto().Message(1, Proto().Text(1, "a").Text(2, "Neg").Text(3, "a:0"));
  const Proto output = Proto().Message(3, Proto().Message(4, Proto().Int(2, 64)));
  const Proto node = Proto().Text(1, "a").Int(2, 5).Int(4, 1).Message(7, output);
  const Proto trace =
      Proto().Message(1, Proto().Message(1, Proto().Text(1, "cpu").Message(2, node)));
  const Proto histogram = Proto().Double(6, 0.1).Double(6, 0.2).Double(7, 0.3).Double(7, 0.4);
  const Proto clips = TensorHead(DType::kString, {1, 2}).Text(4, "\1\1ab");
  std::string content;
  for (const Proto& event :
       {EventAt(0).Message(9, Proto().Message(2, Proto())), EventAt(0).Message(4, graph),
        SummaryEvent(2, {SimpleValue("loss", 1)}), SummaryEvent(1, {SimpleValue("loss", 2)}),
        VersionEvent("brain.Event:2"), StartEvent(0),
        SummaryEvent(3, {Proto().Text(1, "h").Message(5, histogram),
                         TensorValue("t", TensorHead(DType::kInt64, {2, 2}).Packed(10, {1, 2})),
                         TensorValue("a", clips).Message(9, PluginMetadata("audio"))}),
        EventAt(3).Message(8, Proto().Text(1, "step").Message(2, trace))}) {
    content += Framed(event.bytes());
  }
  return {{"events.out.tfevents.1", content}};
}

struct EngineTest : testing::Test {
  EngineTest() { host.Load("tfdbg", SampleDump()); }

  std::string Reply(const std::string& query, const std::string& arguments,
                    const std::string& path) {
    return JsonAt(host.Ask(query, arguments), "reply" + path);
  }

  Host host;
};

TEST_F(EngineTest, BadRequestsAreRefusedAndTheEngineGoesOn) {
  const std::vector<std::pair<std::string, std::string>> requests = {
      {"no.such", "{}"},
      {"list.page", "{"},
      {"list.page", "\xFF"},
      {"list.page", R"({"begin":-1})"},
      {"list.page", R"({"begin":4294967296})"},
      {"list.page", R"({"begin":"0"})"},
      {"list.page", R"({"filter":"nan"})"},
      {"list.page", R"({"filter":{"health":"sick"}})"},
      {"list.page", R"({"start":0})"},
      {"list.page", R"({"filter":{"helth":"nan"}})"},
      {"record.detail", R"({"index":4})"},
      {"record.history", R"({"value":{"list":"executions","index":4}})"},
      {"dump.source", R"({"file":2})"},
      {"unit.begin_file", R"({"file":6})"}};
  for (const auto& [query, arguments] : requests) {
    EXPECT_EQ(JsonAt(host.Ask(query, arguments), "problem/code"), R"("bad_request")") << arguments;
  }
  EXPECT_EQ(Reply("dump.summary", "{}", "/traces"), "4");
}

TEST_F(EngineTest, DumpQueryNeedsAnOpenDump) {
  host.Ask("unit.close");
  EXPECT_EQ(JsonAt(host.Ask("dump.why"), "problem/message"),
            R"("Query 'dump.why' was refused: no such unit.")");
  host.Load("training", SampleRun());
  EXPECT_EQ(JsonAt(host.Ask("dump.why"), "problem/message"),
            R"("Query 'dump.why' was refused: no such dump.")");
}

TEST_F(EngineTest, SummaryAndGraphTreeCountWhatWasRead) {
  EXPECT_EQ(Reply("dump.summary", "{}", "/trace_types"), R"(["Log","Mul"])");
  EXPECT_EQ(Reply("dump.graphs", "{}", "/1"),
            R"({"alerts":2,"depth":1,"graph":1,"name":"f","ops":4,"traces":4})");
  EXPECT_EQ(Reply("dump.ops_of_line", R"({"line":5})", "/0/trace/value/index"), "2");
}

TEST_F(EngineTest, PageIsClippedAndMarksWhereCallsStart) {
  const std::string page = host.Ask("list.page", R"({"begin":1,"end":99,"with_calls":true})");
  EXPECT_EQ(JsonAt(page, "reply/rows/0/starts_call"), "false");
  EXPECT_EQ(JsonAt(page, "reply/rows/1/starts_call"), "true");
  EXPECT_EQ(JsonAt(page, "reply/rows/2/call"),
            R"({"execution":3,"first_trace":2,"name":"f","number":2,"traces":2})");
  EXPECT_EQ(Reply("list.page", R"({"begin":0,"end":0})", "/rows"), "[]");
}

TEST_F(EngineTest, SeekStopsAtEitherEnd) {
  EXPECT_EQ(Reply("list.seek", "{}", "/index"), "2");
  EXPECT_EQ(Reply("list.seek", R"({"backwards":true})", "/index"), "3");
  EXPECT_EQ(Reply("list.seek", R"({"from_record":2})", "/index"), "3");
  EXPECT_EQ(Reply("list.seek", R"({"from_record":2,"backwards":true})", ""), "null");
  EXPECT_EQ(Reply("list.seek", R"({"from_record":4294967295})", ""), "null");
}

TEST_F(EngineTest, LocateGivesTheRowUnderTheFilter) {
  EXPECT_EQ(Reply("list.locate", R"({"filter":{"op_type":"Mul"},"record":3})", ""), "1");
  EXPECT_EQ(Reply("list.locate", R"({"filter":{"op_type":"Log"},"record":3})", ""), "null");
}

TEST_F(EngineTest, DetailLooksThroughAnUntracedArgument) {
  const std::string detail = host.Ask("record.detail", R"({"index":2})");
  EXPECT_EQ(JsonAt(detail, "reply/outputs/0/shape"), "[2]");
  EXPECT_EQ(JsonAt(detail, "reply/inputs/0/name"), R"("x:0")");
  EXPECT_EQ(JsonAt(detail, "reply/inputs/0/digest/value"),
            R"({"index":2,"list":"executions","position":0})");
  EXPECT_EQ(JsonAt(detail, "reply/consumers/0/digest/value/index"), "3");
}

TEST_F(EngineTest, WhyShowsTheLineInContext) {
  const std::string why = host.Ask("dump.why");
  EXPECT_EQ(JsonAt(why, "reply/verdict/headline"),
            R"("The NaN began as -Inf in Log at train.py:5")");
  EXPECT_EQ(JsonAt(why, "reply/origin/context/3"), R"({"line":5,"text":"code 5"})");
  EXPECT_EQ(JsonAt(why, "reply/chain/1/is_first_nan"), "true");
}

TEST_F(EngineTest, FileThatIsGoneCostsOnlyWhatWasInIt) {
  host.files()[1].content.clear();
  EXPECT_EQ(JsonAt(host.Ask("dump.source"), "problem/code"), R"("unreadable")");
  EXPECT_EQ(Reply("record.stack", "{}", "/0/place/line"), "5");
  const std::string exported = host.Export();
  EXPECT_EQ(JsonAt(exported, "source_files/0/lines"), "null");
  EXPECT_EQ(JsonAt(exported, "graph_execution_traces/3/tensor_value/values"), R"([0,"NaN"])");
  EXPECT_EQ(Reply("unit.problems", "{}", "/0/code"), R"("unreadable")");
}

TEST_F(EngineTest, RunIsExportedPurgedWithItsGraphAndPeak) {
  host.Load("training", SampleRun());
  const std::string exported = host.Export();
  EXPECT_EQ(JsonAt(exported, "tags/loss/events"),
            R"([{"step":1,"tensor":{"dtype":"float32","shape":[],"values":[2]},"wall_time":101}])");
  EXPECT_EQ(JsonAt(exported, "graph/nodes/0/op"), R"("Neg")");
  EXPECT_EQ(JsonAt(exported, "run_metadata/step/devices/cpu/peak_bytes"), "64");
}

// Spoils, drops or repeats some payloads, and gives them sound checksums again.
std::vector<HostFile> Mutated(std::vector<HostFile> files, Random& random) {
  for (HostFile& file : files) {
    std::string mutated;
    for (Bytes left = file.content; !left.empty();) {
      std::string payload(left.substr(kHeaderBytes, Load<uint64_t>(left.data())));
      left.remove_prefix(payload.size() + kFramingBytes);
      while (random.OneIn(4)) {
        char& byte = payload[random.Below(payload.size())];
        byte = static_cast<char>(random.Pick<int>({0, 1, 7, 0x7F, 0xFF, byte + 1, byte ^ 8}));
      }
      for (int copies = random.OneIn(10) ? random.Below(3) : 1; copies > 0; --copies) {
        mutated += Framed(payload);
      }
    }
    file.content = mutated;
  }
  return files;
}

void ExpectAnswered(Host& host, const std::string& query, const std::string& arguments = "{}") {
  const std::string answer = host.Ask(query, arguments);
  EXPECT_TRUE(answer.starts_with(R"({"reply")") || answer.find("no such") != std::string::npos)
      << query << " " << arguments << " " << answer;
}

void ExpectExported(Host& host) {
  // A spoiled shape may imply millions of elements.
  constexpr size_t kMostBytes = 1 << 19;
  const std::string exported = host.Export(kMostBytes);
  EXPECT_TRUE(exported.size() >= kMostBytes || IsJson(exported)) << exported;
  ExpectAnswered(host, "unit.problems");
}

TEST_F(EngineTest, EveryQueryIsAnsweredOnADumpWithSpoiledPayloads) {
  for (uint64_t seed = 0; seed < 60; ++seed) {
    SCOPED_TRACE(seed);
    Random random(seed);
    const auto mode = static_cast<DebugMode>(random.Pick<int>({1, 2, 3, 4, 4, 5, 7, 7}));
    host.Load("tfdbg", Mutated(SampleDump(mode), random));
    ExpectExported(host);
    for (const std::string query : {"summary", "graphs", "alerts", "source", "why"}) {
      ExpectAnswered(host, "dump." + query);
    }
    ExpectAnswered(host, "dump.ops_of_line", R"({"line":5})");
    for (const std::string list : {R"({"list":"traces")", R"({"list":"executions")"}) {
      const std::string filter = R"({"filter":)" + list + (random.OneIn(2) ? "}" : R"(,"file":0})");
      ExpectAnswered(host, "list.page", filter + R"(,"end":9,"with_calls":true})");
      ExpectAnswered(host, "list.locate", filter + "}");
      ExpectAnswered(host, "list.seek", filter + "}");
      ExpectAnswered(host, "list.strip", filter + R"(,"pixels":2})");
      const std::string value = list + R"(,"index":)" + std::to_string(random.Below(4)) +
                                R"(,"position":)" + std::to_string(random.Below(2)) + "}";
      for (const std::string query : {"detail", "stack", "neighbourhood"}) {
        ExpectAnswered(host, "record." + query, value);
      }
      ExpectAnswered(host, "record.history", R"({"value":)" + value + "}");
    }
  }
}

TEST_F(EngineTest, RunWithSpoiledPayloadsIsStillExportedAsJson) {
  for (uint64_t seed = 0; seed < 200; ++seed) {
    SCOPED_TRACE(seed);
    Random random(seed);
    host.Load("training", Mutated(SampleRun(), random));
    ExpectExported(host);
  }
}

}  // namespace
}  // namespace loupe
