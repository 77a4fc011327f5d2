#include "formats/config/parsers.h"

#include <gmock/gmock.h>

namespace loupe {
namespace {

using testing::HasSubstr;

std::string JsonOrMessage(const Result<Setting>& parsed) {
  return parsed ? parsed->AsJson() : parsed.problem().message;
}

TEST(YamlConfig, PlainValuesAreTypedAndQuotedOnesAreText) {
  EXPECT_EQ(JsonOrMessage(ParseYamlConfig("[3e-4, '3e-4', 010, 089, -0b11, +7, 1., ., _1, Off, ]")),
            R"([0.0003,"3e-4",8,"089",-3,7,1,".","_1",false])");
}

TEST(YamlConfig, EmptyDocumentsAreNoSettings) {
  for (const Bytes text : {Bytes(), Bytes("# a\n"), Bytes("---\n...\n")}) {
    EXPECT_EQ(JsonOrMessage(ParseYamlConfig(text)), "null");
  }
}

TEST(YamlConfig, ALaterKeyReplacesAWholeMapping) {
  EXPECT_EQ(JsonOrMessage(ParseYamlConfig("a: {b: 1}\na: {c: 2}")), R"({"a":{"c":2}})");
}

TEST(YamlConfig, AnAliasOfWhatHoldsItEnds) {
  EXPECT_EQ(JsonOrMessage(ParseYamlConfig("&a [1, *a]")), R"([1,"..."])");
}

TEST(YamlConfig, AliasesCannotNestPastTheLimit) {
  std::string text = "- &a 1\n";
  for (size_t i = 0; i < kMaxConfigDepth; ++i) {
    text += i % 2 == 0 ? "- &b [*a]\n" : "- &a [*b]\n";
  }
  EXPECT_THAT(JsonOrMessage(ParseYamlConfig(text)), HasSubstr("nest more than 64 deep"));
}

TEST(JsonConfig, EveryCutIsRefused) {
  const Bytes whole = R"({"a": [1.5, NaN, -Infinity, null, true], "b\"": {"c": "\u00e9\\"}})";
  EXPECT_EQ(JsonOrMessage(ParseJsonConfig(whole)),
            R"({"a":[1.5,"NaN","-Infinity",null,true],"b\"":{"c":"\u00e9\\"}})");
  for (size_t size = 0; size < whole.size(); ++size) {
    EXPECT_FALSE(ParseJsonConfig(std::string(whole.substr(0, size)))) << size;
  }
}

TEST(ParamTable, NeedsItsHeading) {
  EXPECT_EQ(ParseParamTable("| param | value |\r\n|-|-|\r\n|a|-1|\r\n|b|\r\n")->AsJson(),
            R"({"a":-1,"b":""})");
  EXPECT_FALSE(ParseParamTable("|a|b|\n|-|-|\n|c|d|"));
  EXPECT_FALSE(ParseParamTable(""));
}

}  // namespace
}  // namespace loupe
