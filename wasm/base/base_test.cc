#include <gtest/gtest.h>

#include <cmath>

#include "base/column.h"
#include "base/diagnostics.h"
#include "base/envelope.h"
#include "base/string_pool.h"
#include "base/text.h"

namespace loupe {
namespace {

TEST(Column, KeepsEveryRowAsItGrowsAcrossPages) {
  Column<uint32_t> column;
  EXPECT_TRUE(column.empty());
  for (uint32_t row = 0; row < 13'000; ++row) column.Append(row * 7);
  ASSERT_EQ(column.size(), 13'000U);
  EXPECT_EQ(column.back(), 12'999U * 7);
  for (uint32_t row = 0; row < column.size(); ++row) ASSERT_EQ(column[row], row * 7);
}

TEST(Column, CanAppendItsOwnRowWhileItGrows) {
  Column<int> column;
  column.Append(5);
  for (int i = 0; i < 100; ++i) column.Append(column.back());
  EXPECT_EQ(column.back(), 5);
}

TEST(PartitionPoint, FindsTheFirstFalseRowEvenAtTheEndOfTheRange) {
  for (const uint32_t point : {0U, 1U, 1000U, kNone - 1, kNone}) {
    EXPECT_EQ(PartitionPoint(0, kNone, [point](uint32_t row) { return row < point; }), point);
  }
}

TEST(StringPool, NumbersStringsByFirstAppearanceAndNeverMovesThem) {
  StringPool pool;
  const std::string& first = pool[pool.Intern("a")];
  for (uint32_t i = 1; i < 1000; ++i) ASSERT_EQ(pool.Intern(std::to_string(i)), i);
  EXPECT_EQ(pool.Intern("a"), 0U);
  EXPECT_EQ(&pool[0], &first);
  EXPECT_EQ(pool.Find("b"), kNone);
  EXPECT_EQ(pool.size(), 1000U);
}

TEST(Diagnostics, RepeatsInOneFileFoldIntoTheFirst) {
  Diagnostics diagnostics;
  diagnostics.Report({"damaged", "a", 10, "first"});
  diagnostics.Report({"damaged", "b", 20, "other file"});
  diagnostics.Report({"damaged", "a", 30, "later", 4});
  ASSERT_EQ(diagnostics.problems().size(), 2U);
  EXPECT_EQ(diagnostics.problems()[0].offset, 10U);
  EXPECT_EQ(diagnostics.problems()[0].count, 5U);
  EXPECT_EQ(diagnostics.problems()[1].count, 1U);
}

TEST(Envelope, KeepsTheEndsTheExtremesAndTheFirstOfEachNonFiniteKind) {
  const std::vector<double> numbers = {NAN, 3, 4, 9, NAN, -INFINITY, 1, 2, INFINITY, 5, INFINITY};
  std::vector<uint32_t> kept;
  Envelope envelope;
  for (uint32_t row = 0; row < numbers.size(); ++row) envelope.Add(row, numbers[row]);
  envelope.AppendRows(kept);
  SortRows(kept);
  EXPECT_EQ(kept, (std::vector<uint32_t>{0, 1, 3, 5, 6, 8, 9}));
}

TEST(Text, WellFormedUtf8IsUnchanged) {
  const std::string text = "aé€😀\xF4\x8F\xBF\xBF";
  EXPECT_TRUE(IsUtf8(text));
  EXPECT_EQ(ToUtf8(text), text);
  EXPECT_EQ(CountCodePoints(text), 5U);
}

TEST(Text, EachByteOfMalformedUtf8IsSpelledOut) {
  const std::vector<std::pair<Bytes, Bytes>> cases = {
      {"\x80", R"(\x80)"},
      {"\xC0\x80", R"(\xc0\x80)"},                  // Overlong.
      {"\xE0\x9F\xBF", R"(\xe0\x9f\xbf)"},          // Overlong.
      {"\xED\xA0\x80", R"(\xed\xa0\x80)"},          // A surrogate.
      {"\xF4\x90\x80\x80", R"(\xf4\x90\x80\x80)"},  // Beyond Unicode.
      {"x\xE2\x82", R"(x\xe2\x82)"},
      {"\xE2x", R"(\xe2x)"}};
  for (const auto& [bytes, spelled] : cases) {
    EXPECT_FALSE(IsUtf8(bytes)) << spelled;
    EXPECT_EQ(ToUtf8(bytes), spelled);
  }
}

TEST(Text, Base64IsPadded) {
  EXPECT_EQ(ToBase64(""), "");
  EXPECT_EQ(ToBase64("f"), "Zg==");
  EXPECT_EQ(ToBase64("fo"), "Zm8=");
  EXPECT_EQ(ToBase64("foobar"), "Zm9vYmFy");
  EXPECT_EQ(ToBase64("\xFB\xFF\xFE"), "+//+");
}

TEST(Text, CountsHaveCommasAndPlurals) {
  EXPECT_EQ(WithCommas(999), "999");
  EXPECT_EQ(WithCommas(UINT64_MAX), "18,446,744,073,709,551,615");
  EXPECT_EQ(Counted(1, "byte"), "1 byte");
  EXPECT_EQ(Counted(100'000, "byte"), "100,000 bytes");
}

TEST(Text, SplitKeepsEmptyParts) {
  EXPECT_EQ(Split(", a, , b", ", "), (std::vector<std::string_view>{"", "a", "", "b"}));
}

TEST(Text, SearchIgnoresTheCaseOfAsciiOnly) {
  EXPECT_TRUE(ContainsIgnoringCase("dense/MatMul", "matMUL"));
  EXPECT_TRUE(ContainsIgnoringCase("", ""));
  EXPECT_FALSE(ContainsIgnoringCase("É", "é"));
}

}  // namespace
}  // namespace loupe
