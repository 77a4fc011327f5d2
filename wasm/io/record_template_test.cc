#include "io/record_template.h"

#include <gtest/gtest.h>

#include "testing/memory_file.h"
#include "testing/random.h"

namespace loupe {
namespace {

std::string WithMore(const std::string& record) { return record + std::string(16, '\0'); }

TEST(RecordTemplate, TakesAnyValuesInItsWildcardAndNoFlippedBit) {
  for (uint64_t seed = 0; seed < 60; ++seed) {
    Random random(seed);
    const std::string first = random.Noise(seed == 0 ? 512 : 24 + random.Below(60));
    const size_t last = first.size() - 8;
    RecordTemplate record_template;
    record_template.Learn(first, {{Bytes(first).substr(1, 3)}, {Bytes(first).substr(last)}});
    const std::string next =
        std::string(first).replace(1, 3, random.Noise(3)).replace(last, 8, random.Noise(8));
    ASSERT_TRUE(record_template.MatchesStartOf(WithMore(Framed(next)))) << seed;
    for (size_t bit = 0; bit < 8 * (next.size() + kFramingBytes); ++bit) {
      std::string spoiled = WithMore(Framed(next));
      spoiled[bit / 8] = static_cast<char>(spoiled[bit / 8] ^ (1 << bit % 8));
      ASSERT_FALSE(record_template.MatchesStartOf(spoiled)) << seed << " " << bit;
    }
  }
}

// Records of one form, with other bytes between them.
struct Spaced {
  static constexpr uint32_t kCount = 5;

  explicit Spaced(Random& random) : first(random.Noise(24 + random.Below(40))) {
    const size_t last = first.size() - 8;
    record_template.Learn(first, {{Bytes(first).substr(1, 3)}, {Bytes(first).substr(last)}});
    for (uint32_t i = 0; i < kCount; ++i) {
      std::string payload = first;
      for (const size_t at :
           {size_t{1}, size_t{3}, last, last + 1, last + 2, last + 3, last + 4, last + 7}) {
        if (random.OneIn(3)) payload[at] = random.Noise(1)[0];
      }
      payloads.push_back(payload);
      data += Framed(payload) + random.Noise(20);
    }
    stride = data.size() / kCount;
  }

  std::string first;
  RecordTemplate record_template;
  std::vector<std::string> payloads;
  std::string data;
  uint32_t stride = 0;
};

TEST(RecordTemplate, CountsMatchesUpToAnyFlippedBit) {
  for (uint64_t seed = 0; seed < 20; ++seed) {
    Random random(seed);
    const Spaced spaced(random);
    const auto count_in = [&](Bytes data) {
      return spaced.record_template.CountMatches(data, spaced.stride, Spaced::kCount);
    };
    ASSERT_EQ(count_in(spaced.data), Spaced::kCount) << seed;
    ASSERT_EQ(count_in(Bytes(spaced.data).substr(0, 3 * spaced.stride + 30)), 3U) << seed;
    for (uint32_t record = 0; record < Spaced::kCount; ++record) {
      for (size_t bit = 0; bit < 8 * (spaced.first.size() + kFramingBytes); ++bit) {
        std::string spoiled = spaced.data;
        char& byte = spoiled[size_t{record} * spaced.stride + bit / 8];
        byte = static_cast<char>(byte ^ (1 << bit % 8));
        ASSERT_EQ(count_in(spoiled), record) << seed << " " << bit;
      }
    }
  }
}

TEST(RecordTemplate, CountsMatchesUpToASoundRecordOfAnotherForm) {
  Random random(1);
  Spaced spaced(random);
  ++spaced.payloads[2][6];
  const std::string other = Framed(spaced.payloads[2]);
  spaced.data.replace(size_t{2} * spaced.stride, other.size(), other);
  EXPECT_EQ(spaced.record_template.CountMatches(spaced.data, spaced.stride, Spaced::kCount), 2U);
}

TEST(RecordTemplate, RefusesASoundRecordThatDiffersElsewhere) {
  const std::string first = "\1bcdefgh";
  RecordTemplate record_template;
  record_template.Learn(first, {{Bytes(first).substr(0, 1), 0x7F}});
  EXPECT_TRUE(record_template.MatchesStartOf(WithMore(Framed("\177bcdefgh"))));
  EXPECT_FALSE(record_template.MatchesStartOf(WithMore(Framed("\201bcdefgh"))));
  EXPECT_FALSE(record_template.MatchesStartOf(WithMore(Framed("\1Bcdefgh"))));
}

TEST(RecordTemplate, FitsNothingIfThePayloadIsLongOrTheWildcardsShareAWord) {
  RecordTemplate record_template;
  const std::string longer(513, 'a');
  record_template.Learn(longer, {});
  EXPECT_FALSE(record_template.MatchesStartOf(WithMore(Framed(longer))));
  const Bytes text = "abcdefgh";
  record_template.Learn(text, {{text.substr(0, 1)}, {text.substr(2, 1)}});
  EXPECT_FALSE(record_template.MatchesStartOf(WithMore(Framed(text))));
}

}  // namespace
}  // namespace loupe
