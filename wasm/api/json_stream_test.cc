#include "api/json_stream.h"

#include <gtest/gtest.h>

#include <cmath>

#include "testing/proto_writer.h"

namespace loupe {
namespace {

std::string Drained(JsonStream& stream, size_t piece_bytes = 1) {
  std::string text;
  for (auto piece = stream.Drain(piece_bytes); piece && !piece->empty();
       piece = stream.Drain(piece_bytes)) {
    text += *piece;
  }
  return text;
}

TEST(JsonStream, FloatsAreShortestAndNonFiniteOnesAreText) {
  JsonStream out;
  out.Array(std::vector<double>{10, 0.1, 0.1F, -0.0, 1e300, NAN, -INFINITY},
            [&out](double number) { out.Float(number); });
  EXPECT_EQ(Drained(out), R"([10,0.1,0.10000000149011612,-0.0,1e+300,"NaN","-Infinity"])");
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

TEST(JsonStream, TensorsAreSpelledByKind) {
  const auto spelled = [](const Proto& proto) {
    JsonStream out;
    return Drained(out.WholeTensor(TensorFrom(proto)));
  };
  EXPECT_EQ(spelled(TensorHead(DType::kBool, {1, 2}).Packed(11, {1, 0})),
            R"({"dtype":"bool","shape":[1,2],"values":[true,false]})");
  EXPECT_EQ(spelled(TensorHead(DType::kString, {}).Text(8, "fo")),
            R"({"dtype":"string","shape":[],"values":["Zm8="]})");
  EXPECT_EQ(spelled(TensorHead(DType::kComplex64, {}).Float(9, 1).Float(9, NAN)),
            R"({"dtype":"complex64","shape":[],"values":[[1,"NaN"]]})");
  EXPECT_EQ(spelled(TensorHead(DType::kUint64, {}).Int(17, -1)),
            R"({"dtype":"uint64","shape":[],"values":["18446744073709551615"]})");
}

TEST(JsonStream, LongTensorIsWrittenWholeButPieceByPiece) {
  for (const int64_t size : {1024, 1025, 2048}) {
    std::string expected = "[1";
    for (int64_t i = 1; i < size; ++i) expected += ",2";
    JsonStream out;
    EXPECT_EQ(Drained(out.Elements(TensorFrom(FloatProto({size}, {1, 2})))), expected + "]");
  }
  JsonStream out;
  out.Elements(TensorFrom(FloatProto({100'000'000}, {1})));
  EXPECT_NEAR(out.Drain(10'000).value_or("").size(), 10'000, 3000);
}

}  // namespace
}  // namespace loupe
