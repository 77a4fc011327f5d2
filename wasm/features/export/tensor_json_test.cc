#include "features/export/tensor_json.h"

#include <gtest/gtest.h>

#include <cmath>

#include "testing/draining.h"
#include "testing/proto_writer.h"

namespace loupe {
namespace {

TEST(TensorJson, TensorsAreSpelledByKind) {
  const auto spelled = [](const Proto& proto) {
    JsonStream out;
    return Drained(WriteTensor(TensorFrom(proto), out));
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

TEST(TensorJson, LongTensorIsWrittenWholeButPieceByPiece) {
  for (const int64_t size : {1024, 1025, 2048}) {
    std::string expected = "[1";
    for (int64_t i = 1; i < size; ++i) expected += ",2";
    JsonStream out;
    EXPECT_EQ(Drained(WriteElements(TensorFrom(FloatProto({size}, {1, 2})), out)), expected + "]");
  }
  JsonStream out;
  WriteElements(TensorFrom(FloatProto({100'000'000}, {1})), out);
  EXPECT_NEAR(out.Drain(10'000).value_or("").size(), 10'000, 3000);
}

}  // namespace
}  // namespace loupe
