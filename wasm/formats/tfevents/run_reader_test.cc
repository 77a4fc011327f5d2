#include "formats/tfevents/run_reader.h"

#include <gtest/gtest.h>

#include <deque>
#include <map>

#include "formats/tfevents/event_run.h"
#include "testing/events.h"
#include "testing/feeding.h"
#include "testing/memory_file.h"

namespace loupe {
namespace {

using Steps = std::vector<int64_t>;
using Numbers = std::vector<double>;
using Strings = std::vector<std::string>;

struct Log {
  Log() { NextFile(); }

  void NextFile() { run.files.Add(files.emplace_back("events")); }
  RecordPlace Write(Bytes payload) { return files.back().AppendRecord(payload, files.size() - 1); }
  void Add(const Proto& event) { reader.OnRecord(event.bytes(), Write(event.bytes())); }
  void AddValue(const Proto& value) { Add(SummaryEvent(0, {value})); }
  void AddScalars(Bytes tag, const Steps& steps) {
    for (const int64_t step : steps) Add(SummaryEvent(step, {SimpleValue(tag, 1)}));
  }

  const Series& operator[](Bytes tag) { return run.series[run.series.Intern(tag)]; }
  Tensor Stored(Bytes tag, uint32_t point = 0) {
    return *run.ReadTensor(*(*this)[tag].Stored(point));
  }

  std::deque<MemoryFile> files;
  EventRun run;
  Diagnostics diagnostics;
  RunReader reader{run, diagnostics};
};

Steps Surviving(const Series& series) {
  Steps steps;
  for (uint32_t point = 0; point < series.size(); ++point) {
    if (!series.IsPurged(point)) steps.push_back(series.step(point));
  }
  return steps;
}

TagMetadata MetadataOr(const Series& series) { return series.metadata.value_or(TagMetadata{}); }

Proto Histogram(const Numbers& limits, const Numbers& counts) {
  return Proto().Text(1, "h").Message(
      5, Proto().Double(1, 1.5).Double(2, 3.5).Text(6, Raw(limits)).Text(7, Raw(counts)));
}

Proto Texts(const Shape& shape, const Strings& elements) {
  Proto tensor = TensorHead(DType::kString, shape);
  for (const std::string& element : elements) tensor.Text(8, element);
  return tensor;
}

TEST(Migration, SimpleValueBecomesAFloatScalarWithFreshMetadata) {
  Log log;
  log.Add(
      SummaryEvent(-3, {SimpleValue("loss", 0.1F).Message(9, PluginMetadata("x").Text(3, "d"))}));
  const Series& loss = log["loss"];
  EXPECT_EQ(loss.step(0), -3);
  EXPECT_EQ(loss.wall_time(0), 97);
  EXPECT_EQ(loss.number(0), 0.1F);
  EXPECT_EQ(loss.ScalarDType(0), DType::kFloat32);
  EXPECT_EQ(MetadataOr(loss).plugin, "scalars");
  EXPECT_EQ(MetadataOr(loss).display_name, "loss");
  EXPECT_EQ(MetadataOr(loss).description, "d");
}

TEST(Migration, ImageAndAudioBecomeStrings) {
  Log log;
  log.AddValue(Proto().Text(1, "i").Message(4, Proto().Int(1, 20).Int(2, 30).Text(4, "png")));
  log.AddValue(Proto().Text(1, "a").Message(6, Proto().Text(4, "wav")));
  EXPECT_EQ(StringsOf(log.Stored("i")), (Strings{"30", "20", "png"}));
  EXPECT_EQ(StringsOf(log.Stored("a")), Strings{"wav"});
  EXPECT_EQ(MetadataOr(log["i"]).plugin, "images");
  EXPECT_EQ(MetadataOr(log["a"]).plugin, "audio");
}

TEST(Migration, HistogramLosesOnlyItsOuterEmptyBuckets) {
  Log log;
  log.AddValue(Histogram({1, 2, 3, 4, 5}, {0, 7, 0, 9, 0}));
  log.AddValue(Histogram({1, 2}, {0, 0}));
  EXPECT_EQ(NumbersOf(log.Stored("h")), (Numbers{1.5, 2, 7, 2, 3, 0, 3, 3.5, 9}));
  EXPECT_EQ(log.Stored("h", 1).shape(), (Shape{0, 3}));
}

TEST(Migration, HistogramWithTooFewEdgesIsReported) {
  Log log;
  log.AddValue(Histogram({1}, {1, 1, 1}));
  EXPECT_EQ(log.diagnostics.problems().at(0).message,
            "record at byte 0 holds a histogram with more counts than edges. It is left out.");
}

TEST(FixUp, AudioLosesItsLabelsUnlessItHasADataClass) {
  const Proto clips = Texts({3, 2}, {"a", "label", "b", "last"});
  Log log;
  log.AddValue(TensorValue("old", clips).Message(9, PluginMetadata("audio")));
  log.AddValue(TensorValue("new", clips).Message(9, PluginMetadata("audio").Int(4, 3)));
  EXPECT_EQ(StringsOf(log.Stored("old")), (Strings{"a", "b", "last"}));
  EXPECT_EQ(log.Stored("new").shape(), (Shape{3, 2}));
}

TEST(FixUp, FollowsTheFirstValueOfTheTagInEachFile) {
  const Proto bare = TensorValue("g", Texts({}, {"json"}));
  Log log;
  log.AddValue(Proto(bare).Message(9, PluginMetadata("graph_keras_model")));
  log.AddValue(bare);
  log.NextFile();
  log.AddValue(bare);
  EXPECT_EQ(log.Stored("g", 1).shape(), Shape{1});
  EXPECT_EQ(log.Stored("g", 2).shape(), Shape{});
}

TEST(FixUp, OnlyHparamsCountWithoutATensor) {
  Log log;
  log.AddValue(Proto().Text(1, "h").Message(9, PluginMetadata("hparams")));
  log.AddValue(Proto().Text(1, "t").Message(9, PluginMetadata("text")));
  EXPECT_EQ(log["h"].size(), 1U);
  EXPECT_EQ(log["t"].size(), 0U);
}

TEST(RunReader, FirstMetadataIsFinalEvenIfItComesLate) {
  const Proto bare = TensorValue("t", FloatProto({}, {1}));
  Log log;
  log.AddValue(bare);
  log.AddValue(Proto(bare).Message(9, PluginMetadata("first")));
  log.NextFile();
  log.AddValue(Proto(bare).Message(9, PluginMetadata("second")));
  EXPECT_EQ(MetadataOr(log["t"]).plugin, "first");
}

TEST(RunReader, NodeNameStandsInForAnEmptyTagAndTakesNoMetadata) {
  Log log;
  log.AddValue(SimpleValue("", 2).Text(7, "node"));
  ASSERT_EQ(log["node"].size(), 1U);
  EXPECT_FALSE(log["node"].metadata);
}

TEST(RunReader, DTypeAndShapeMayChangeWithoutLosingDigits) {
  constexpr int64_t kOdd = (int64_t{1} << 53) + 1;
  Log log;
  for (const Proto& tensor : {FloatProto({}, {1}), FloatProto({2}, {2, 3}), DoubleProto({}, {0.1}),
                              TensorHead(DType::kInt64, {}).Int(10, kOdd)}) {
    log.AddValue(TensorValue("t", tensor));
  }
  EXPECT_FALSE(log["t"].IsNumber(1));
  EXPECT_EQ(NumbersOf(log.Stored("t", 1)), (Numbers{2, 3}));
  EXPECT_EQ(log["t"].number(2), 0.1);
  EXPECT_EQ(log["t"].ScalarDType(2), DType::kFloat64);
  EXPECT_EQ(log.Stored("t", 3).Element(0), Raw<int64_t>({kOdd}));
}

TEST(RunReader, RecordThatIsNoEventIsSkippedAndTheRunStartsAtTheNext) {
  Log log;
  log.reader.OnRecord("\xFF\xFF", log.Write("\xFF\xFF"));
  log.Add(EventAt(5).Message(10, Proto().Text(1, "writer")));
  log.AddScalars("a", {1});
  EXPECT_EQ(log.diagnostics.problems().at(0).code, "bad_message");
  EXPECT_EQ(log.run.start_time, 105);
  EXPECT_EQ(log.run.source_writer, "writer");
}

TEST(Purge, BelowVersionTwoAStepBackPurgesOnlyThatSummarysTags) {
  for (const Bytes version : {"brain.Event:1", "brain.Event:two", ""}) {
    Log log;
    log.Add(VersionEvent(version));
    log.AddScalars("a", {1, 2, 3});
    log.AddScalars("b", {3, 4});
    log.AddScalars("a", {2, 2});
    EXPECT_EQ(Surviving(log["a"]), (Steps{1, 2, 2}));
    EXPECT_EQ(Surviving(log["b"]), (Steps{3, 4}));
    EXPECT_EQ(log["a"].size(), 5U);
  }
}

TEST(Purge, FromVersionTwoEveryStartButTheFirstPurgesAllTags) {
  Log log;
  log.Add(VersionEvent("brain.Event:2"));
  log.AddScalars("a", {1, 5, 2});
  log.Add(StartEvent(0));
  log.AddScalars("b", {3});
  EXPECT_EQ(Surviving(log["a"]), (Steps{1, 5, 2}));
  log.Add(StartEvent(3));
  EXPECT_EQ(Surviving(log["a"]), (Steps{1, 2}));
  EXPECT_EQ(Surviving(log["b"]), Steps{});
}

TEST(Purge, RunMetadataIsPurgedLikeAPoint) {
  Log log;
  for (const int64_t step : {1, 5, 3}) log.Add(EventAt(step).Message(8, Proto().Text(1, "trace")));
  EXPECT_EQ(Surviving(log.run.run_metadata[0]), (Steps{1, 3}));
}

TEST(Purge, MarkingAgreesWithAModelThatDeletes) {
  for (uint64_t seed = 0; seed < 200; ++seed) {
    Random random(seed);
    Log log;
    std::map<std::string, Steps> model = {{"a", {}}, {"b", {}}};
    bool is_version_two = false;
    bool has_started = false;
    int64_t previous = -1;
    for (int i = 0; i < 40; ++i) {
      const int64_t step = random.OneIn(3) ? int64_t{random.Below(14)} - 2 : previous + 1;
      const auto purge = [step](Steps& steps) {
        std::erase_if(steps, [step](int64_t old) { return old >= step; });
      };
      if (random.OneIn(12)) {
        is_version_two = random.OneIn(2);
        log.Add(VersionEvent(is_version_two ? "brain.Event:2" : "brain.Event:1"));
      } else if (random.OneIn(6)) {
        log.Add(StartEvent(step));
        if (!is_version_two || !std::exchange(has_started, true)) continue;
        for (auto& [tag, steps] : model) purge(steps);
      } else if (random.OneIn(12)) {
        log.Add(EventAt(step).Text(4, "graph"));
        previous = step;
      } else {
        const auto tag = random.Pick<std::string>({"a", "b"});
        log.AddScalars(tag, {step});
        if (!is_version_two && step < previous) purge(model[tag]);
        model[tag].push_back(previous = step);
      }
    }
    for (const auto& [tag, steps] : model) ASSERT_EQ(Surviving(log[tag]), steps) << seed;
  }
}

Proto RandomValue(Random& random) {
  Proto value = Proto().Text(1, random.Pick<Bytes>({"a", "a", "b", "b", "c", ""}));
  do {
    const auto number = static_cast<float>(random.Below(100));
    if (random.OneIn(2)) {
      value.Float(2, number);
    } else {
      Proto tensor = random.OneIn(3) ? DoubleProto({}, {number}) : FloatProto({}, {number});
      value.Message(8, random.OneIn(10) ? FloatProto({1}, {number}) : tensor.Scramble(random));
    }
  } while (random.OneIn(12));
  if (random.OneIn(4)) {
    value.Message(9, PluginMetadata(random.Pick<Bytes>({"scalars", "graph_keras_model"})));
  }
  if (random.OneIn(20)) value.Text(7, "a");
  return value.Scramble(random);
}

std::string Describe(const Log& log) {
  std::string text = std::to_string(log.diagnostics.problems().size());
  for (uint32_t id = 0; id < log.run.series.size(); ++id) {
    const Series& series = log.run.series[id];
    text.append("\n").append(series.tag()).append(" ").append(MetadataOr(series).plugin);
    text.append(series.is_ordered() ? " ordered" : " unordered");
    for (uint32_t point = 0; point < series.size(); ++point) {
      const Numbers figures = {static_cast<double>(series.step(point)), series.wall_time(point),
                               series.number(point), static_cast<double>(series.IsPurged(point)),
                               static_cast<double>(series.ScalarDType(point))};
      for (const double figure : figures) text.append(" ").append(std::to_string(figure));
    }
  }
  return text;
}

TEST(ScanScalarEvent, GivesTheSameRunAsProtobuf) {
  int scanned_count = 0;
  for (uint64_t seed = 0; seed < 150; ++seed) {
    Random random(seed);
    Log fast;
    Log slow;
    for (int i = 0; i < 30; ++i) {
      if (random.OneIn(10)) {
        fast.NextFile();
        slow.NextFile();
      }
      std::vector<Proto> values(1 + random.Below(2));
      for (Proto& value : values) value = RandomValue(random);
      const int64_t step = random.OneIn(5) ? i - 4 : i;
      const std::string payload = SummaryEvent(step, values).Scramble(random).bytes();
      fast.reader.OnRecord(payload, fast.Write(payload));
      slow.reader.Decode(payload, slow.Write(payload));
      ScalarEvent scanned;
      scanned_count += static_cast<int>(ScanScalarEvent(payload, scanned));
    }
    ASSERT_EQ(Describe(fast), Describe(slow)) << seed;
  }
  EXPECT_GT(scanned_count, 1000);
}

std::string RandomEvents(const std::vector<Proto>& cycle, bool repeats_step, Random& random) {
  const auto first_step = random.Pick<int64_t>({0, 100, 16'300, int64_t{1} << 60, -200});
  std::string content;
  for (int64_t i = 0; i < 60; ++i) {
    const int64_t step = first_step + (random.OneIn(8) ? i - 9 : i * 5);
    Proto event = SummaryEvent(step, {cycle[i % cycle.size()]});
    if (repeats_step) event.Int(2, 7);  // A later field overrides the step.
    std::string payload = event.bytes();
    if (random.OneIn(8)) FlipBit(payload, random);
    std::string record = Framed(payload);
    if (random.OneIn(20)) FlipBit(record, random);
    content += record;
  }
  return content;
}

TEST(ScalarTemplate, GivesTheSameRunAsProtobuf) {
  size_t fast_bytes = 0;
  for (uint64_t seed = 0; seed < 150; ++seed) {
    Random random(seed);
    Log fast;
    Log slow;
    CountingSink counting(fast.reader, fast_bytes);
    PlainSink plain([&](Bytes payload, const auto& place) { slow.reader.Decode(payload, place); });
    std::vector<Proto> cycle(1 + random.Below(3));
    for (Proto& value : cycle) value = RandomValue(random);
    for (uint32_t file = 0; file < 2; ++file) {
      const std::string content = RandomEvents(cycle, seed % 10 == 0, random);
      FeedInBlocks(content, file, counting, fast.diagnostics, random);
      FeedInBlocks(content, file, plain, slow.diagnostics, random);
      fast.NextFile();
      slow.NextFile();
    }
    ASSERT_EQ(Describe(fast), Describe(slow)) << seed;
  }
  EXPECT_GT(fast_bytes, 20'000U);
}

// A training loop: every tag at every step, and now and then something else.
std::string RandomRounds(Random& random) {
  const uint32_t tags = 1 + random.Below(4);
  const auto stride = random.Pick<int64_t>({0, 1, 1, 50});
  auto step = random.Pick<int64_t>({0, 16'300, (1 << 21) - 50, (1 << 28) - 50, int64_t{1} << 60});
  double time = 1.7e9;
  std::string content;
  if (!random.OneIn(6)) content = Framed(Proto().Text(3, "brain.Event:2").bytes());
  for (int round = 0; round < 300; ++round) {
    step += random.OneIn(150) ? -40 : stride;
    for (uint32_t tag = 0; tag < tags; ++tag) {
      if (random.OneIn(300)) continue;
      time += random.OneIn(500) ? 5000 : random.Below(1000) * 0.001;
      const double number = random.OneIn(50) ? NAN : random.Below(100'000) / 7.0;
      Proto value = Proto().Text(1, random.OneIn(300) ? "x" : std::to_string(tag));
      tag == 2 ? value.Message(8, DoubleProto({}, {number}))
               : value.Float(2, static_cast<float>(number));
      std::string record = Framed(
          Proto().Double(1, time).Int(2, step).Message(5, Proto().Message(1, value)).bytes());
      if (random.OneIn(300)) FlipBit(record, random);
      content += record;
    }
  }
  return content;
}

TEST(RunReader, TakesRoundsOfScalarsAsProtobufTakesEachRecord) {
  for (uint64_t seed = 0; seed < 50; ++seed) {
    Random random(seed);
    Log fast;
    Log slow;
    PlainSink plain([&](Bytes payload, const auto& place) { slow.reader.Decode(payload, place); });
    const std::string content = RandomRounds(random);
    FeedInBlocks(content, 0, fast.reader, fast.diagnostics, random, /*most_bytes=*/30'000);
    FeedInBlocks(content, 0, plain, slow.diagnostics, random);
    ASSERT_TRUE(Describe(fast) == Describe(slow)) << seed;
  }
}

}  // namespace
}  // namespace loupe
