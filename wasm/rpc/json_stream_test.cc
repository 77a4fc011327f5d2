#include "rpc/json_stream.h"
#include "testing/draining.h"

#include <gtest/gtest.h>

#include <cmath>

namespace loupe {
namespace {

TEST(JsonStream, FloatsAreShortestAndNonFiniteOnesAreText) {
  JsonStream out;
  out.Array(std::vector<double>{10, 0.1, 0.1F, -0.0, 1e300, NAN, -INFINITY},
            [&out](double number) { out.Float(number); });
  EXPECT_EQ(Drained(out), R"([10,0.1,0.10000000149011612,-0.0,1e+300,"NaN","-Infinity"])");
}

TEST(JsonStream, OnlyVeryLargeAndVerySmallFloatsHaveAnExponent) {
  JsonStream out;
  out.Array(std::vector<double>{1e-4, 9.5e-5, 100000, 999999999999999, 1e15, 5e-324},
            [&out](double number) { out.Float(number); });
  EXPECT_EQ(Drained(out), "[0.0001,9.5e-05,100000,999999999999999,1e+15,5e-324]");
}

TEST(JsonStream, IntegersThatADoubleWouldRoundAreText) {
  constexpr int64_t kSafe = (int64_t{1} << 53) - 1;
  JsonStream out;
  out.Array(std::vector<int64_t>{kSafe, kSafe + 1, -kSafe, INT64_MIN},
            [&out](int64_t number) { out.Int(number); });
  EXPECT_EQ(Drained(out),
            R"([9007199254740991,"9007199254740992",-9007199254740991,"-9223372036854775808"])");
}

TEST(JsonStream, TextIsEscapedToAscii) {
  JsonStream out;
  out.Text("\"\\\n\x1B é\xFF");
  EXPECT_EQ(Drained(out), R"("\"\\\n\u001b \u00e9\\xff")");
}

TEST(JsonStream, KeysAreSeparatedEvenAfterATextThatEndsInABrace) {
  JsonStream out;
  out.Raw("{").Key("a").Text("{").Key("b").TextOrNull("").Raw("}");
  EXPECT_EQ(Drained(out), R"({"a":"{","b":null})");
}

TEST(JsonStream, LaterListsNestAndLeaveOutEmptyItems) {
  JsonStream out;
  out.ArrayLater(5, [](JsonStream& item, uint64_t index) {
    if (index % 2 == 0) return true;
    item.ArrayLater(index, [](JsonStream& inner, uint64_t i) {
      inner.Count(i);
      return true;
    });
    return true;
  });
  EXPECT_EQ(Drained(out), "[[0],[0,1,2]]");
}

TEST(JsonStream, ItemThatLacksBytesIsWrittenAgainAndNothingIsLost) {
  bool has_bytes = false;
  JsonStream out;
  out.ArrayLater(3, [&has_bytes](JsonStream& item, uint64_t index) {
    item.Count(index);
    return index != 1 || has_bytes;
  });
  EXPECT_EQ(out.Drain(100), std::nullopt);
  has_bytes = true;
  EXPECT_EQ(Drained(out, 100), "[0,1,2]");
}

}  // namespace
}  // namespace loupe
