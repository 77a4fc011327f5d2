#include "formats/pytorch/pickle.h"

#include <gtest/gtest.h>

#include "formats/pytorch/spelling.h"

namespace loupe::pytorch {
namespace {

using namespace std::string_literals;

// The root as Python prints it, or else the code of the problem.
std::string Outcome(const std::string& bytes) {
  const Result<Pickle> pickle = Pickle::Read(bytes);
  return pickle ? Spelled(pickle->root()) : pickle.problem().code;
}

TEST(Pickle, NumbersHaveTheirSignsAndWidths) {
  EXPECT_EQ(Outcome("(K\xFFM\xFF\xFFJ\xFE\xFF\xFF\xFF\x8A\0\x8A\2\0\x80G\xBF\xF8\0\0\0\0\0\0t."s),
            "[255, 65535, -2, 0, -32768, -1.5]");
  EXPECT_EQ(Outcome("\x8A\x09\0\0\0\0\0\0\0\0\1."s), "18446744073709551616");
  EXPECT_EQ(Outcome("\x8A\x09\0\0\0\0\0\0\0\0\xFF."s), "-18446744073709551616");
}

TEST(Pickle, RememberedValueIsTheSameAndMayBeFilledLater) {
  const std::string bytes = "]q\0h\0a."s;
  const Result<Pickle> pickle = Pickle::Read(bytes);
  ASSERT_TRUE(pickle);
  EXPECT_EQ(&pickle->root()[0], &pickle->root());
}

TEST(Pickle, CallOnlyKeepsWhatItWasGiven) {
  const Result<Pickle> pickle = Pickle::Read("c__builtin__\nprint\nU\2hi\x85RK\7b.rest");
  ASSERT_TRUE(pickle);
  EXPECT_EQ(pickle->root().callee(), "builtins.print");
  EXPECT_EQ(pickle->root().arguments()[0].text, "hi");
  EXPECT_EQ(pickle->root().state().integer, 7);
  EXPECT_EQ(pickle->globals(), std::set<std::string>{"builtins.print"});
  EXPECT_EQ(pickle->size(), 29U);
}

TEST(Pickle, RefusesWhatNoWriterMakes) {
  for (const std::string& bytes : {"."s, "N(."s, "Nt."s, "h\0."s, "NNa."s, "}(Nu."s, "NN\x93."s,
                                   "Nr\xFF\xFF\xFF\x7F."s, "I1\n."s, "N(\x85."s}) {
    EXPECT_EQ(Outcome(bytes), "bad_pickle") << bytes;
  }
  EXPECT_NE(Pickle::Read("\x82").problem().message.find("opcode 0x82"), Bytes::npos);
}

TEST(Pickle, LengthPastTheEndIsNotBelieved) {
  for (const std::string& bytes : {""s, "N"s, "cos\nsystem"s, "\x8E\1\0\0\0\1\0\0\0x."s}) {
    EXPECT_EQ(Outcome(bytes), "truncated");
  }
}

TEST(Pickle, HasLimitsOnStepsAndGlobals) {
  EXPECT_EQ(Outcome(std::string(kMaxPickleSteps, '(') + "N."), "too_large");
  std::string many;
  for (size_t i = 0; i <= kMaxGlobals; ++i) many += "cm\nf" + std::to_string(i) + "\n";
  EXPECT_EQ(Outcome(many + "."), "too_large");
}

}  // namespace
}  // namespace loupe::pytorch
