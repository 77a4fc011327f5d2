#include "formats/tf_bundle/snappy.h"

#include <gtest/gtest.h>

namespace loupe {
namespace {

using namespace std::string_literals;

TEST(Snappy, CopiesOfEachKindMayOverlapWhatTheyWrite) {
  EXPECT_EQ(Unsnap("\x0C\4ab\5\2\x0A\1\0\7\x0A\0\0\0"s, 12), "abababaaaaab");
}

TEST(Snappy, LongLiteralHasItsLengthInFurtherBytes) {
  const std::string text(300, 'x');
  EXPECT_EQ(Unsnap("\xAC\2\xF4\x2B\1" + text, 300), text);
  EXPECT_EQ(Unsnap("\xAC\2\xF4\x2B\1" + text, 299), std::nullopt);
}

TEST(Snappy, RefusesWhatDoesNotAddUp) {
  for (const std::string& packed : {""s, "\3\4ab"s, "\1\4ab"s, "\2\4a"s, "\6\4ab\1\0"s,
                                    "\6\4ab\1\3"s, "\6\4ab\1"s, "\1\xFC\xFF\xFF\xFF\xFFx"s}) {
    EXPECT_EQ(Unsnap(packed, 100), std::nullopt);
  }
}

}  // namespace
}  // namespace loupe
