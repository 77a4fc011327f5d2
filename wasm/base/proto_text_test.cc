#include "base/proto_text.h"

#include <gtest/gtest.h>

namespace loupe {
namespace {

TEST(ProtoText, ReadsNestedMessagesListsAndComments) {
  const TextField text = *ParseProtoText(
      "\xEF\xBB\xBF# Note\r\n a { n: 1.5f } a: < n: -2e3, e: UP >; l: [1, 2] l: [] l: 3 # End");
  ASSERT_EQ(text.All("a").size(), 2U);
  EXPECT_EQ(text.All("a")[0]->Number("n"), 1.5);
  EXPECT_EQ(text.Find("a")->Number("n"), -2000);
  EXPECT_EQ(text.Find("a")->Text("e"), "UP");
  EXPECT_EQ(text.Find("a")->Number("e"), std::nullopt);
  EXPECT_EQ(text.All("l").size(), 3U);
}

TEST(ProtoText, UndoesEscapesAndJoinsStrings) {
  EXPECT_EQ(ParseProtoText(R"(s: "a\303\251\x41\n\"" '\u20ac#\\\d')")->Text("s"), "aéA\n\"€#\\\\d");
}

TEST(ProtoText, SaysWhichLineIsWrong) {
  EXPECT_EQ(ParseProtoText("a: 1\nb: \"open\n").problem().message,
            "line 2 has a string that is not closed.");
  for (const Bytes bad : {"a {", "a: [1", "}", "a:", "a: \"\\"})
    EXPECT_FALSE(ParseProtoText(bad)) << bad;
  std::string deep;
  for (int i = 0; i < 100'000; ++i) deep += "a{";
  EXPECT_FALSE(ParseProtoText(deep));
}

}  // namespace
}  // namespace loupe
