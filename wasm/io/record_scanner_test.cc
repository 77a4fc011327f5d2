#include "io/record_scanner.h"

#include <gtest/gtest.h>

#include "io/crc32c.h"
#include "testing/memory_file.h"
#include "testing/random.h"

namespace loupe {
namespace {

using Strings = std::vector<std::string>;

struct Reading final : RecordSink {
  void OnRecord(Bytes payload, const RecordPlace& place) override {
    payloads.emplace_back(payload);
    offsets.push_back(place.offset);
  }

  // Returns the offset at which the pass began.
  uint64_t Pass(Bytes file, size_t block_bytes = 1 << 20) {
    const uint64_t first = scanner.Begin(file.size());
    for (size_t at = first; at < file.size(); at += block_bytes) {
      scanner.Feed(std::string(file.substr(at, block_bytes)));
    }
    scanner.End();
    return first;
  }

  // All problems, the tail last.
  Strings Problems() const {
    std::vector<Problem> problems = diagnostics.problems();
    if (const auto& tail = scanner.tail()) problems.push_back(*tail);
    Strings lines;
    for (const auto& [code, path, offset, message, count] : problems) {
      std::string& line = lines.emplace_back(std::to_string(count));
      line.append(" ").append(code).append(" ").append(path);
      line.append("@").append(std::to_string(offset)).append(": ").append(message);
    }
    return lines;
  }

  Strings payloads;
  std::vector<uint64_t> offsets;
  Diagnostics diagnostics;
  RecordScanner scanner{0, "log", *this, diagnostics};
};

TEST(RecordScanner, BlocksOfAnySizeGiveTheSameRecords) {
  const Strings payloads = {"one", "", std::string(70, 'x'), "four"};
  std::string file;
  for (const std::string& payload : payloads) file += Framed(payload);
  for (size_t block = 1; block <= file.size(); ++block) {
    Reading reading;
    reading.Pass(file, block);
    ASSERT_EQ(reading.payloads, payloads) << block;
    ASSERT_EQ(reading.offsets, (std::vector<uint64_t>{0, 19, 35, 121}));
    ASSERT_EQ(reading.Problems(), Strings{});
  }
}

TEST(RecordScanner, BlocksOfAnySizeGiveTheSameAccountOfDamage) {
  for (uint64_t seed = 0; seed < 200; ++seed) {
    Random random(seed);
    std::string file;
    for (int i = 0; i < 8; ++i) {
      std::string record = Framed(random.Noise(random.Below(60)));
      if (random.OneIn(5)) record[random.Below(record.size())] ^= 1;
      if (random.OneIn(5)) record.resize(random.Below(record.size()));
      file += record;
    }
    Reading whole;
    Reading cut;
    whole.Pass(file);
    cut.Pass(file, 1 + random.Below(50));
    ASSERT_EQ(cut.payloads, whole.payloads) << seed;
    ASSERT_EQ(cut.Problems(), whole.Problems()) << seed;
  }
}

TEST(RecordScanner, EmptyFileIsNoProblem) {
  Reading reading;
  reading.Pass("");
  EXPECT_EQ(reading.Problems(), Strings{});
}

TEST(RecordScanner, HalfWrittenTailIsRetried) {
  const std::string file = Framed("one") + Framed("two");
  for (size_t size = 20; size < file.size(); ++size) {
    Reading reading;
    reading.Pass(Bytes(file).substr(0, size));
    ASSERT_EQ(reading.payloads, Strings{"one"});
    ASSERT_TRUE(reading.Problems().at(0).starts_with("1 truncated log@19"));
    ASSERT_EQ(reading.Pass(file), 19U);
    ASSERT_EQ(reading.payloads, (Strings{"one", "two"}));
    ASSERT_EQ(reading.Problems(), Strings{});
  }
}

TEST(RecordScanner, CutRecordIsNotCalledDamage) {
  Reading reading;
  reading.Pass(Framed(std::string(2000, 'x')) + Framed("two").substr(0, 18));
  EXPECT_EQ(reading.Problems(),
            Strings{"1 truncated log@2016: the last record at byte 2,016 is cut short after 18 "
                    "bytes. The job may still be writing; everything before it was read."});
}

TEST(RecordScanner, AnyFlippedByteCostsOnlyItsRecord) {
  for (size_t at = 19; at < 38; ++at) {
    std::string file = Framed("one") + Framed("two") + Framed("three");
    file[at] ^= 0x10;
    Reading reading;
    reading.Pass(file);
    reading.Pass(file);
    ASSERT_EQ(reading.payloads, (Strings{"one", "three"})) << at;
    ASSERT_EQ(reading.Problems(),
              Strings{"1 damaged log@19: record at byte 19 fails its checksum. Skipped 19 bytes to "
                      "the next sound record and read on."});
  }
}

TEST(RecordScanner, ZerosAtTheEndAreReadAgainOnceTheyAreFilledIn) {
  Reading reading;
  reading.Pass(Framed("one") + std::string(19, '\0'));
  EXPECT_EQ(reading.Problems(),
            Strings{"1 damaged log@19: record at byte 19 fails its checksum, and no sound record "
                    "follows in the last 19 bytes. Everything before it was read."});
  reading.Pass(Framed("one") + Framed("two"));
  EXPECT_EQ(reading.payloads, (Strings{"one", "two"}));
  EXPECT_EQ(reading.Problems(), Strings{});
}

TEST(RecordScanner, SoundRecordsInsideABrokenOneAreFound) {
  const std::string died_midway = Framed(std::string(50, 'x')).substr(0, 20);
  Reading reading;
  reading.Pass(died_midway + Framed("one") + Framed("two") + Framed("three"), 7);
  EXPECT_EQ(reading.payloads, (Strings{"one", "two", "three"}));
  EXPECT_TRUE(reading.Problems().at(0).starts_with("1 damaged log@0"));
}

TEST(RecordScanner, RecordsInsideASoundOneAreOnlyPayload) {
  Reading reading;
  reading.Pass(Framed(Framed("inner")), 5);
  EXPECT_EQ(reading.payloads, Strings{Framed("inner")});
}

TEST(RecordScanner, LengthBeyondTheLimitIsDamageDespiteItsChecksum) {
  std::string header;
  AppendRaw(header, (uint64_t{1} << 32) + 3);
  AppendRaw(header, MaskedCrc32c(header));
  Reading reading;
  reading.Pass(header + Framed("one"));
  EXPECT_EQ(reading.payloads, Strings{"one"});
}

TEST(RecordScanner, OtherKindOfFileIsSaidToBeOne) {
  Reading reading;
  reading.Pass(Random(1).Noise(5000), 999);
  EXPECT_EQ(reading.Problems(),
            Strings{"1 not_records log@0: no sound record in its 5,000 bytes. It may be "
                    "compressed, or another kind of file with a similar name."});
}

}  // namespace
}  // namespace loupe
