#include "formats/chrome_trace/chrome_parser.h"

#include <gtest/gtest.h>

namespace loupe {
namespace {

// Each span as "NAME START+LENGTH ", in nanoseconds.
std::string SpansOfJson(Bytes text, size_t block_bytes = SIZE_MAX) {
  Trace trace;
  Diagnostics diagnostics;
  ChromeParser parser("a.json", trace, diagnostics);
  parser.Begin(text.size());
  while (!text.empty()) {
    const std::string block(text.substr(0, block_bytes));
    parser.Feed(block);
    text.remove_prefix(block.size());
  }
  parser.End();
  parser.Settle();
  std::string spans;
  for (uint32_t span = 0; span < trace.size(); ++span) {
    if (trace.lengths[span] < 0) continue;
    spans += trace.names[trace.name_ids[span]] + " " + std::to_string(trace.starts[span]) + "+" +
             std::to_string(trace.lengths[span]) + " ";
  }
  return spans;
}

TEST(ChromeParser, BlocksMayBeCutAnywhere) {
  const Bytes text =
      "\xEF\xBB\xBF"
      R"({"a": {"traceEvents": ["\"}]"]}, "traceEvents" : [
        {"args": {"x": [{"name": "}"}], "name": "no"}, "name": "\u0041\"", "ph": "X", "ts": 1, "dur": 2.5},
        {"ph": "E", "ts": 9}, {"ph": "B", "name": "b", "ts": 4}, {"ph": "B", "name": "open", "ts": 10}, {}
      ], "z": 1})";
  for (size_t block_bytes = 1; block_bytes <= text.size(); ++block_bytes) {
    EXPECT_EQ(SpansOfJson(text, block_bytes), "A\" 1000+2500 b 4000+5000 ") << block_bytes;
  }
}

TEST(ChromeParser, AStrayQuoteCostsOnlyItsOwnEvent) {
  EXPECT_EQ(SpansOfJson(R"([{"ph":"X","name":"a "b" c","ts":1,"dur":1,"args":{"k":1}},
                            {"ph":"X","name":"next","ts":2,"dur":1}])"),
            "next 2000+1000 ");
}

TEST(ChromeParser, TimesKeepTheirNanoseconds) {
  EXPECT_EQ(ScaledInteger("1712345678901234.567", 3), 1712345678901234567);
  EXPECT_EQ(ScaledInteger("-0.0005", 3), -1);
  EXPECT_EQ(ScaledInteger("1.25e-2", 3), 13);
  EXPECT_EQ(ScaledInteger("1E3", 3), 1000000);
  for (const Bytes none : {"", "NaN", "1e99", "9999999999999999.999", "1.2.3"}) {
    EXPECT_EQ(ScaledInteger(none, 3), std::nullopt) << none;
  }
}

TEST(ChromeParser, OnlyEventsAtTheTopMakeATrace) {
  EXPECT_EQ(ChromeParser::IsTrace(R"({"a": [1], "traceEvents": [)"), true);
  EXPECT_EQ(ChromeParser::IsTrace(R"([{"ph": "M"})"), true);
  EXPECT_EQ(ChromeParser::IsTrace(R"({"a": {"traceEvents": []}})"), false);
  EXPECT_EQ(ChromeParser::IsTrace(R"([{"loss": 1}, {"ph": 7}])"), false);
  EXPECT_EQ(ChromeParser::IsTrace(R"({"a": "so far no sign)"), std::nullopt);
}

}  // namespace
}  // namespace loupe
