#include "model/tensor/tensor_proto.h"

#include <gtest/gtest.h>

#include <cmath>

#include "base/limits.h"
#include "io/wire.h"
#include "proto/tensor.pb.h"
#include "testing/proto_writer.h"

namespace loupe {
namespace {

using Numbers = std::vector<double>;
using Strings = std::vector<std::string>;

Proto Head(int dtype, const Shape& shape) { return TensorHead(static_cast<DType>(dtype), shape); }

std::string Refusal(const Proto& proto) {
  const Result<Tensor> tensor = DecodeTensor(SharedBytes::Own(proto.bytes()));
  return tensor ? "accepted" : tensor.problem().message;
}

TEST(DType, EveryIntegerTypeKeepsItsRangeInBothEncodings) {
  struct Case {
    int dtype;
    const char* name;
    uint32_t field;
    size_t width;
    int64_t least;
    int64_t most;
  };
  const std::vector<Case> cases = {{3, "int32", 7, 4, INT32_MIN, INT32_MAX},
                                   {13, "qint32", 7, 4, INT32_MIN, INT32_MAX},
                                   {5, "int16", 7, 2, -32768, 32767},
                                   {15, "qint16", 7, 2, -32768, 32767},
                                   {17, "uint16", 7, 2, 0, 65535},
                                   {16, "quint16", 7, 2, 0, 65535},
                                   {6, "int8", 7, 1, -128, 127},
                                   {11, "qint8", 7, 1, -128, 127},
                                   {4, "uint8", 7, 1, 0, 255},
                                   {12, "quint8", 7, 1, 0, 255},
                                   {29, "int4", 7, 1, -8, 7},
                                   {30, "uint4", 7, 1, 0, 15},
                                   {9, "int64", 10, 8, INT64_MIN, INT64_MAX},
                                   {22, "uint32", 16, 4, 0, UINT32_MAX},
                                   {23, "uint64", 17, 8, 0, INT64_MAX},
                                   {10, "bool", 11, 1, 0, 1}};
  for (const auto& [dtype, name, field, width, least, most] : cases) {
    const Numbers expected = {static_cast<double>(least), static_cast<double>(most)};
    const std::string content =
        Raw<int64_t>({least}).substr(0, width) + Raw<int64_t>({most}).substr(0, width);
    EXPECT_EQ(NameOf(static_cast<DType>(dtype)), name);
    for (const Proto& proto :
         {Head(dtype, {2}).Packed(field, {least, most}),
          Head(dtype, {2}).Int(field, least).Int(field, most), Head(dtype, {2}).Text(4, content)}) {
      EXPECT_EQ(NumbersOf(TensorFrom(proto)), expected) << name;
    }
  }
}

TEST(DType, FourBitTypesIgnoreTheHighHalf) {
  EXPECT_EQ(NumbersOf(TensorFrom(Head(29, {2}).Text(4, "\x0F\xA3"))), (Numbers{-1, 3}));
  EXPECT_EQ(NumbersOf(TensorFrom(Head(30, {2}).Text(4, "\x0F\xA3"))), (Numbers{15, 3}));
}

void ExpectNanThen(const Proto& proto, const Numbers& expected) {
  const Numbers numbers = NumbersOf(TensorFrom(proto));
  EXPECT_TRUE(std::isnan(numbers[0]));
  EXPECT_EQ(Numbers(numbers.begin() + 1, numbers.end()), expected);
}

TEST(DType, HalfTypesCoverSubnormalsAndInfinities) {
  ExpectNanThen(Head(19, {6}).Packed(13, {0x7E00, 0x3C00, 0x7BFF, 1, 0x0400, 0xFC00}),
                {1, 65504, 0x1p-24, 0x1p-14, -INFINITY});
  ExpectNanThen(Head(14, {4}).Packed(13, {0x7FC0, 0xBFC0, 1, 0x7F80}), {-1.5, 0x1p-133, INFINITY});
}

TEST(DType, OnlyOneFloat8TypeHasInfinities) {
  ExpectNanThen(Head(24, {5}).Text(18, "\x7E\x3C\x7B\x01\xFC"), {1, 57344, 0x1p-16, -INFINITY});
  ExpectNanThen(Head(25, {5}).Text(18, "\xFF\x38\x7E\x01\xF8"), {1, 448, 0x1p-9, -256});
}

TEST(DType, ComplexElementsArePairs) {
  EXPECT_EQ(StringsOf(TensorFrom(Head(8, {3}).Text(9, Raw<float>({1, 2, 3, 4})))),
            (Strings{Raw<float>({1, 2}), Raw<float>({3, 4}), Raw<float>({3, 4})}));
  EXPECT_EQ(TensorFrom(Head(18, {}).Double(12, 1).Double(12, 2)).Element(0), Raw<double>({1, 2}));
  EXPECT_EQ(Refusal(Head(8, {1}).Float(9, 1)),
            "a tensor that ends within an element. Its values are left out.");
}

TEST(DType, TypesWithoutPlainValuesAreRefusedByName) {
  for (const auto& [dtype, name] : std::vector<std::pair<int, std::string>>{{20, "resource"},
                                                                            {21, "variant"},
                                                                            {27, "dtype 27"},
                                                                            {41, "dtype 41"},
                                                                            {-1, "dtype -1"}}) {
    EXPECT_EQ(Refusal(Head(dtype, {}).Int(7, 1)),
              "a tensor of type " + name + ", which has no plain values. Its values are left out.");
  }
}

TEST(DecodeTensor, ShortValueListRepeatsItsLastElement) {
  EXPECT_EQ(NumbersOf(TensorFrom(FloatProto({2, 2}, {1, 2}))), (Numbers{1, 2, 2, 2}));
  EXPECT_EQ(StringsOf(TensorFrom(Head(7, {2}).Text(8, "a"))), (Strings{"a", "a"}));
}

TEST(DecodeTensor, EmptyValueListMeansZeros) {
  EXPECT_EQ(NumbersOf(TensorFrom(Head(2, {2}))), (Numbers{0, 0}));
  EXPECT_EQ(StringsOf(TensorFrom(Head(7, {2}))), (Strings{"", ""}));
  EXPECT_EQ(TensorFrom(Head(1, {3, 0})).size(), 0U);
}

TEST(DecodeTensor, ContentWinsOverTheValueListAndMustFitExactly) {
  EXPECT_EQ(NumbersOf(TensorFrom(FloatProto({}, {1}).Text(4, Raw<float>({2})))), Numbers{2});
  EXPECT_EQ(Refusal(Head(1, {2}).Text(4, Raw<float>({2}))),
            "a tensor of shape [2] that does not fit its 4 bytes of content. Its values are left "
            "out.");
}

TEST(DecodeTensor, PackedStringsAreLengthsAndThenBytes) {
  const std::string long_one(200, 'x');
  const Proto proto = Head(7, {3}).Text(4, std::string("\2\0\xC8\1ab", 6) + long_one);
  EXPECT_EQ(StringsOf(TensorFrom(proto)), (Strings{"ab", "", long_one}));
  for (const Bytes content : {"\1", "\1\7ab", "\1\1abc", "\xFF\xFF\xFF\xFF\x7F\1a"}) {
    EXPECT_NE(Refusal(Head(7, {2}).Text(4, content)).find("does not fit"), std::string::npos);
  }
}

TEST(DecodeTensor, FewBytesCanClaimOnlySoMuch) {
  constexpr int64_t kMost = kMaxImpliedElements;
  EXPECT_EQ(TensorFrom(Head(1, {kMost})).size(), kMaxImpliedElements);
  EXPECT_EQ(Refusal(Head(1, {kMost + 1})),
            "a tensor of shape [268435457] with 0 values. Its values are left out.");
  EXPECT_EQ(Refusal(Head(1, Shape(kMaxRank, 1))), "accepted");
  EXPECT_EQ(Refusal(Head(1, Shape(kMaxRank + 1, 1))),
            "a tensor of rank 255. Its values are left out.");
}

TEST(DecodeTensor, ImpossibleShapesAreRefused) {
  EXPECT_EQ(Refusal(Head(1, {-1})),
            "a tensor of the impossible shape [-1]. Its values are left out.");
  EXPECT_TRUE(Refusal(Head(1, {1LL << 32, 1LL << 32})).starts_with("a tensor of the impossible"));
  EXPECT_TRUE(Refusal(FloatProto({1}, {1, 2})).starts_with("a tensor of shape [1] with 2 values"));
}

TEST(DecodeTensor, PlaceholderIsATensorWithoutADType) {
  EXPECT_TRUE(IsPlaceholderTensor(""));
  EXPECT_TRUE(IsPlaceholderTensor(Head(0, {}).bytes()));
  EXPECT_FALSE(IsPlaceholderTensor(Head(1, {}).bytes()));
}

Proto RandomTensor(Random& random) {
  const auto dtype = static_cast<DType>(random.Pick<int>({1, 1, 2, 2, 3, 7, 8, 19, 20}));
  Proto shape;
  size_t bytes = InfoOf(dtype).bytes;
  for (uint32_t rank = random.Below(3); rank > 0; --rank) {
    const uint32_t extent = random.Below(4);
    shape.Message(2, Proto().Int(1, extent).Scramble(random));
    bytes *= extent;
  }
  Proto proto = Proto().Int(1, static_cast<int>(dtype)).Message(2, shape.Scramble(random));
  do {
    proto.TextUnlessEmpty(random.Pick<uint32_t>({4, 4, 5, 6}),
                          random.Noise(random.OneIn(8) ? 8 : bytes));
  } while (random.OneIn(8));
  return proto.Scramble(random);
}

TEST(ScanTensor, AgreesWithProtobufOnWhateverItAccepts) {
  int accepted = 0;
  for (uint64_t seed = 0; seed < 3000; ++seed) {
    Random random(seed);
    const std::string proto = RandomTensor(random).bytes();
    ScannedTensor scanned;
    if (!ScanTensor(proto, scanned)) continue;
    ++accepted;
    pb::Tensor parsed;
    ASSERT_TRUE(Parse(proto, parsed)) << seed;
    const Result<Tensor> slow = DecodeTensor(parsed);
    const Result<Tensor> fast = DecodeTensor(SharedBytes{proto});
    ASSERT_TRUE(slow && fast) << seed;
    ASSERT_EQ(fast->dtype(), slow->dtype()) << seed;
    ASSERT_EQ(fast->shape(), slow->shape()) << seed;
    ASSERT_EQ(StringsOf(*fast), StringsOf(*slow)) << seed;
  }
  EXPECT_GT(accepted, 500);
}

}  // namespace
}  // namespace loupe
