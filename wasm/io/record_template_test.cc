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
