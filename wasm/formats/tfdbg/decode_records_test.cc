#include "formats/tfdbg/decode_records.h"

#include <gtest/gtest.h>

#include "io/wire.h"
#include "proto/debug_event.pb.h"
#include "testing/proto_writer.h"

namespace loupe {
namespace {

template <typename Message>
std::string Canonical(Bytes serialised) {
  Message message;
  return Parse(serialised, message) ? message.SerializeAsString() : "malformed";
}

int64_t RandomInteger(Random& random) {
  return random.Pick<int64_t>({0, 1, 4, 300, -1, INT32_MIN, int64_t{5} << 32, INT64_MAX});
}

Proto RandomTensor(Random& random) {
  return DoubleProto({1}, {static_cast<double>(random.Below(9))}).Scramble(random);
}

Proto RandomTrace(Random& random) {
  Proto trace;
  do {
    for (const uint32_t field : {1, 2, 6}) trace.Text(field, random.Noise(random.Below(4)));
    trace.Int(3, RandomInteger(random)).Int(4, RandomInteger(random));
  } while (random.OneIn(4));
  do {
    trace.Message(5, RandomTensor(random));
  } while (random.OneIn(10));
  return Proto().Double(1, random.Below(9)).Message(10, trace.Scramble(random)).Scramble(random);
}

Proto RandomExecution(Random& random) {
  Proto execution;
  do {
    execution.Text(1, random.Noise(random.Below(4))).Text(3, random.Noise(random.Below(4)));
    execution.Int(2, RandomInteger(random)).Int(6, RandomInteger(random));
    execution.Int(14, RandomInteger(random)).Int(15, RandomInteger(random));
    for (const uint32_t field : {4, 5, 9}) {
      execution.Packed(field, {RandomInteger(random), RandomInteger(random)});
      if (random.OneIn(30)) execution.Int(field, RandomInteger(random));
    }
    execution.Message(7, RandomTensor(random));
  } while (random.OneIn(3));
  execution.Message(8, Proto().Text(1, "host").Text(2, random.Noise(2)).Scramble(random));
  return Proto().Double(1, random.Below(9)).Message(9, execution.Scramble(random)).Scramble(random);
}

auto ContentOf(const TraceRecord& r) {
  return std::tuple(r.wall_time, r.graph_id, r.op_name, r.device, r.slot, r.mode,
                    Canonical<pb::Tensor>(r.tensor));
}

auto ContentOf(const ExecutionRecord& r) {
  std::string tensors;
  for (const Bytes tensor : r.tensors) tensors += Canonical<pb::Tensor>(tensor) + "|";
  return std::tuple(r.wall_time, r.op_type, r.graph_id, r.num_outputs, r.mode, r.input_ids,
                    r.output_ids, r.output_device_ids, tensors, r.step, r.forward_id,
                    Canonical<pb::CodeLocation>(r.code_location));
}

template <typename Record>
void ExpectScanAgreesWithParse(Proto (*make)(Random&)) {
  Record scanned;  // Reused, as the reader does.
  int accepted = 0;
  for (uint64_t seed = 0; seed < 1500; ++seed) {
    Random random(seed);
    std::string payload = make(random).bytes();
    if (random.OneIn(10)) payload.resize(random.Below(payload.size() + 1));
    if (!ScanRecord(payload, scanned)) continue;
    ++accepted;
    Record parsed;
    ASSERT_TRUE(ParseRecord(payload, parsed)) << seed;
    ASSERT_TRUE(ContentOf(scanned) == ContentOf(parsed)) << seed;
  }
  EXPECT_GT(accepted, 700);
}

TEST(ScanRecord, AgreesWithProtobufOnTraces) {
  ExpectScanAgreesWithParse<TraceRecord>(RandomTrace);
}

TEST(ScanRecord, AgreesWithProtobufOnExecutions) {
  ExpectScanAgreesWithParse<ExecutionRecord>(RandomExecution);
}

TEST(DecodeRecord, LeavesUnknownFieldsAndUnpackedListsToProtobuf) {
  const std::string payload =
      Proto().Message(9, Proto().Text(1, "Mul").Int(4, 7).Int(4, 8).Int(99, 1)).bytes();
  ExecutionRecord record;
  EXPECT_FALSE(ScanRecord(payload, record));
  ASSERT_TRUE(DecodeRecord(payload, record));
  EXPECT_EQ(record.op_type, "Mul");
  EXPECT_EQ(record.input_ids, (std::vector<int64_t>{7, 8}));
}

TEST(DecodeRecord, RefusesAnotherKindOfRecord) {
  TraceRecord record;
  EXPECT_FALSE(DecodeRecord(Proto().Message(9, Proto()).bytes(), record));
  EXPECT_FALSE(DecodeRecord("", record));
}

}  // namespace
}  // namespace loupe
