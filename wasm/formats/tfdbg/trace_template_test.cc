#include <gtest/gtest.h>

#include <cmath>

#include "formats/tfdbg/dump_reader.h"
#include "testing/feeding.h"
#include "testing/memory_file.h"
#include "testing/proto_writer.h"

namespace loupe {
namespace {

struct Reading {
  Reading() { dump.files.Add(file); }

  std::string Describe() const {
    std::string text = std::to_string(dump.record_count);
    for (const Problem& problem : diagnostics.problems()) {
      text += problem.message + std::to_string(problem.count);
    }
    const Traces& traces = dump.traces;
    for (uint32_t i = 0; i < traces.alerts().size(); ++i) AppendRaw(text, traces.alerts()[i]);
    for (uint32_t i = 0; i < traces.size(); ++i) {
      const Health health = traces.healths()[i];
      text += dump.OpOfTrace(i).name;
      AppendRaw(text, traces.wall_time(i));
      AppendRaw(text, traces.place(i));
      AppendRaw(text, traces.site_id(i));
      AppendRaw(text, health.faults);
      AppendRaw(text, health.dtype);
      AppendRaw(text, health.size);
      AppendRaw(text, health.counts);
    }
    return text;
  }

  MemoryFile file{"tfdbg_events.1.host.graph_execution_traces"};
  TfDump dump;
  Diagnostics diagnostics;
  DumpReader reader{dump, diagnostics};
};

std::string RandomTraces(Random& random) {
  const auto mode = random.Pick<int64_t>({1, 2, 3, 4, 4, 5, 7});
  const auto length = random.Pick<int64_t>({2, 5, 11, 11, 11, 12});
  const uint32_t sites = 1 + random.Below(3);
  std::string content;
  std::vector<std::vector<double>> descriptions(sites, std::vector<double>(length));
  for (uint32_t i = 0; i < 60; ++i) {
    std::vector<double>& description = descriptions[i % sites];
    const auto odds = random.Pick<uint32_t>({1, 10, 1000});  // Of a change from the step before.
    for (double& number : description) {
      if (random.OneIn(odds)) number = random.Pick<double>({0, 0, 1, 300, -1, NAN});
    }
    Proto trace = Proto().Text(1, "g").Text(2, std::to_string(i % sites)).Int(4, mode);
    trace.Message(5, DoubleProto({length}, description));
    if (random.OneIn(15)) trace.Scramble(random);
    Proto event = Proto().Double(1, i * 0.1).Message(10, trace);
    if (sites == 3 && length == 12) event.Double(1, i + 7);  // A later field overrides the time.
    std::string payload = event.bytes();
    if (random.OneIn(15)) FlipBit(payload, random);
    std::string record = Framed(payload);
    if (random.OneIn(15)) FlipBit(record, random);
    content += record;
  }
  return content;
}

TEST(TraceTemplate, GivesTheSameDumpAsReadingEachRecord) {
  size_t fast_bytes = 0;
  size_t bytes = 0;
  for (uint64_t seed = 0; seed < 100; ++seed) {
    Random random(seed);
    const std::string content = RandomTraces(random);
    bytes += content.size();
    Reading fast;
    Reading slow;
    CountingSink counting(fast.reader, fast_bytes);
    PlainSink plain(
        [&](Bytes payload, const auto& place) { slow.reader.OnRecord(payload, place); });
    FeedInBlocks(content, 0, counting, fast.diagnostics, random);
    FeedInBlocks(content, 0, plain, slow.diagnostics, random);
    ASSERT_TRUE(fast.Describe() == slow.Describe()) << seed;
  }
  EXPECT_GT(fast_bytes, bytes / 5);
}

TEST(PlaceColumn, KeepsOffsetsPast4GiBAndTheirFiles) {
  const std::vector<RecordPlace> places = {
      {7, 1, 5}, {UINT32_MAX, 2, 5}, {(uint64_t{1} << 32) + 9, 3, 5}, {0, 4, 6}};
  PlaceColumn column;
  for (const RecordPlace& place : places) column.Append(place);
  const auto fields = [](RecordPlace p) { return std::tuple(p.offset, p.payload_bytes, p.file); };
  for (uint32_t row = 0; row < places.size(); ++row) {
    EXPECT_EQ(fields(column[row]), fields(places[row]));
  }
}

}  // namespace
}  // namespace loupe
