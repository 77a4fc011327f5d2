// Slices, and the windows and files that are made of them.
#include "model/tensor/slice.h"

#include <gtest/gtest.h>

#include <cmath>
#include <numeric>

#include "features/tensors/save.h"
#include "features/tensors/window.h"
#include "testing/proto_writer.h"

namespace loupe {
namespace {

using Numbers = std::vector<double>;
using Strings = std::vector<std::string>;

// As numpy.arange(size).reshape(shape).
Tensor Counting(const Shape& shape) {
  Numbers numbers(std::accumulate(shape.begin(), shape.end(), size_t{1}, std::multiplies()));
  std::iota(numbers.begin(), numbers.end(), 0);
  return TensorFrom(DoubleProto(shape, numbers));
}

Slice Whole(const Tensor& tensor) { return *Slice::Parse("", tensor.shape()); }

Numbers Gathered(const Tensor& tensor, const Slice& slice, uint64_t first = 0) {
  Numbers numbers;
  while (first + numbers.size() < slice.size()) {
    const Tensor block = *Gather(MemorySource(tensor), slice, first + numbers.size(), UINT64_MAX);
    for (uint64_t i = 0; i < block.size(); ++i) numbers.push_back(block.Number(i));
  }
  return numbers;
}

Numbers Picked(std::string_view notation, const Shape& shape) {
  return Gathered(Counting(shape), *Slice::Parse(notation, shape));
}

TensorWindow ReadWindow(const Tensor& tensor, const Slice& slice, GridBox box) {
  return *ReadWindow(MemorySource(tensor), slice, box);
}

HeatMap DrawHeatMap(const Tensor& tensor, const Slice& slice, uint32_t rows, uint32_t columns) {
  HeatMap map = BlankHeatMap(slice, rows, columns);
  while (map.drawn < slice.size()) EXPECT_FALSE(DrawMore(MemorySource(tensor), slice, map));
  return map;
}

std::optional<uint64_t> FindNext(const Tensor& tensor, const Slice& slice, uint64_t from,
                                 bool nan) {
  SearchStep step;
  while (!step.found && step.searched < slice.size()) {
    step = *FindNext(MemorySource(tensor), slice, from, step.searched, nan);
  }
  return step.found;
}

FilePiece SaveSlice(const Tensor& tensor, const Slice& slice, TensorFormat format, uint64_t from) {
  return *SaveSlice(MemorySource(tensor), slice, format, from);
}

TEST(Slice, RangesFollowNumPy) {
  const std::vector<std::pair<Bytes, Numbers>> cases = {
      {":", {0, 1, 2, 3, 4}}, {"1:3", {1, 2}},
      {"-2:", {3, 4}},        {":-3", {0, 1}},
      {"::2", {0, 2, 4}},     {"::-1", {4, 3, 2, 1, 0}},
      {"3:0:-2", {3, 1}},     {"-99:99:3", {0, 3}},
      {"99:-99:-4", {4, 0}},  {"3:1", {}},
      {"-99::-1", {}},        {"1::9223372036854775807", {1}},
      {" [ -1 ] ", {4}}};
  for (const auto& [notation, expected] : cases) {
    EXPECT_EQ(Picked(notation, {5}), expected) << notation;
  }
}

TEST(Slice, IndexRemovesItsAxisAndEllipsisStandsForTheRest) {
  const Shape shape = {2, 3, 4};
  EXPECT_EQ(Picked("..., 1", shape), (Numbers{1, 5, 9, 13, 17, 21}));
  EXPECT_EQ(Picked("1, ..., ::-3", shape), (Numbers{15, 12, 19, 16, 23, 20}));
  EXPECT_EQ(Picked("1, 2,", shape), (Numbers{20, 21, 22, 23}));
  EXPECT_EQ(Picked("...", {}), Numbers{0});
  EXPECT_EQ(Slice::Parse("0:1, 0", shape)->shape(), (Shape{1, 4}));
}

TEST(Slice, LastKeptAxisRunsAcrossUnlessItIsTheOnlyOne) {
  const auto grid = [](std::string_view notation) {
    const Slice slice = *Slice::Parse(notation, {2, 3, 4});
    return std::to_string(slice.rows()) + "x" + std::to_string(slice.columns());
  };
  EXPECT_EQ(grid(""), "6x4");
  EXPECT_EQ(grid("..., 0"), "2x3");
  EXPECT_EQ(grid("0, 0"), "4x1");
  EXPECT_EQ(grid("0, 0, 0"), "1x1");
  EXPECT_EQ(grid("..., 0:0"), "0x0");
}

TEST(Slice, MistakesAreExplained) {
  const auto refusal = [](Bytes notation) {
    return Slice::Parse(notation, {2, 3}).problem().message;
  };
  EXPECT_EQ(refusal("0, -4"), "Index -4 is outside axis 1, whose size is 3.");
  EXPECT_EQ(refusal("0, 0, 0"), "The slice has more parts than the tensor's rank, 2.");
  EXPECT_EQ(refusal("::0"), "A range cannot have a step of 0.");
  for (const std::string part : {"x", "1.5", "1:2:3:4", "...", "", "::-9223372036854775808"}) {
    EXPECT_EQ(refusal("..., " + part + ","),
              "'" + part + "' is not an index or a range such as 2:10.");
  }
}

std::string RandomNotation(Random& random, const Shape& shape) {
  std::string notation;
  for (const int64_t extent : shape) {
    notation += random.Pick<std::string>(
        {":", ":", "1:", ":-1", "::2", "::-1", std::to_string(random.Below(extent))});
    notation += ",";
  }
  return notation;
}

TEST(Slice, GatheringFromAnyPositionAgreesWithIndexing) {
  for (uint64_t seed = 0; seed < 300; ++seed) {
    Random random(seed);
    const Shape shape = {2 + random.Below(3), 2 + random.Below(3), 2 + random.Below(3)};
    const Slice slice = *Slice::Parse(RandomNotation(random, shape), shape);
    const uint64_t first = random.Below(slice.size());
    const Numbers numbers = Gathered(Counting(shape), slice, first);
    ASSERT_EQ(numbers.size(), slice.size() - first);
    for (size_t i = 0; i < numbers.size(); ++i) ASSERT_EQ(numbers[i], slice.IndexOf(first + i));
  }
}

TEST(Slice, GatheringStopsAfterAFewMegabytesHoweverFarApartTheElementsLie) {
  const Tensor tensor = Counting({100, 10'000});
  for (const Bytes notation : {":", ":, 7", "::-1, ::-3", ":, 5:9000"}) {
    const Slice slice = *Slice::Parse(notation, tensor.shape());
    EXPECT_LT(Gather(MemorySource(tensor), slice, 0, UINT64_MAX)->size(), slice.size()) << notation;
    const Numbers numbers = Gathered(tensor, slice);
    for (size_t i = 0; i < numbers.size(); i += 7) ASSERT_EQ(numbers[i], slice.IndexOf(i));
  }
}

TEST(Window, IsClippedToTheSlice) {
  const Tensor tensor = Counting({3, 4});
  const TensorWindow window = ReadWindow(tensor, Whole(tensor), {1, 2, 9, 9});
  EXPECT_EQ(window.box.Fields(), (GridBox{1, 2, 2, 2}.Fields()));
  EXPECT_EQ(window.numbers, (Float64Array{6.0, 7.0, 10.0, 11.0}));
  EXPECT_TRUE(window.texts.empty());
  EXPECT_TRUE(ReadWindow(tensor, Whole(tensor), {UINT64_MAX, 0, 9, 9}).numbers.empty());
}

TEST(Window, ReachesTheLastOfAHundredMillionElements) {
  const Tensor tensor = TensorFrom(FloatProto({10'000, 10'000}, {1, 2}));
  EXPECT_EQ(ReadWindow(tensor, Whole(tensor), {9999, 9999, 5, 5}).numbers, Float64Array{2.0});
}

Strings TextsOf(const Proto& proto) {
  const Tensor tensor = TensorFrom(proto);
  return ReadWindow(tensor, Whole(tensor), {0, 0, 9, 9}).texts;
}

TEST(Window, SpellsWhatADoubleCannot) {
  EXPECT_EQ(TextsOf(TensorHead(DType::kInt64, {}).Int(10, INT64_MIN + 1)),
            Strings{"-9223372036854775807"});
  EXPECT_EQ(TextsOf(TensorHead(DType::kUint64, {}).Int(17, -1)), Strings{"18446744073709551615"});
  EXPECT_EQ(TextsOf(TensorHead(DType::kBool, {2}).Packed(11, {1, 0})), (Strings{"True", "False"}));
  EXPECT_EQ(TextsOf(TensorHead(DType::kComplex64, {2}).Text(9, Raw<float>({0.1F, -2, NAN, 3}))),
            (Strings{"0.1-2j", "nan+3j"}));
}

TEST(Window, LongStringIsCutBetweenCharacters) {
  const std::string start(1999, 'x');
  EXPECT_EQ(TextsOf(TensorHead(DType::kString, {}).Text(8, start + "€€")), Strings{start + "…"});
}

TEST(HeatMap, EachCellIsTheNanOrTheLargestNumberOfItsArea) {
  for (uint64_t seed = 0; seed < 60; ++seed) {
    Random random(seed);
    const uint32_t rows = 1 + random.Below(70);
    const uint32_t columns = 1 + random.Below(70);
    Numbers numbers(rows * columns);
    for (double& number : numbers) number = random.OneIn(200) ? NAN : random.Below(999) - 499.25;
    const Tensor tensor = TensorFrom(DoubleProto({rows, columns}, numbers));
    const HeatMap map = DrawHeatMap(tensor, Whole(tensor), 16, 24);
    ASSERT_EQ(map.rows, std::min(rows, 16U));
    ASSERT_EQ(map.columns, std::min(columns, 24U));
    Numbers expected(map.rows * map.columns);
    for (uint32_t i = 0; i < numbers.size(); ++i) {
      const uint32_t row = i / columns * map.rows / rows;
      double& cell = expected[row * map.columns + i % columns * map.columns / columns];
      if (!std::isnan(cell) && !(std::abs(numbers[i]) <= std::abs(cell))) cell = numbers[i];
    }
    ASSERT_EQ(Raw<double>(map.cells), Raw(expected)) << seed;
  }
}

TEST(HeatMap, OfAnEmptySliceHasNoCells) {
  const Tensor tensor = Counting({0, 5});
  EXPECT_TRUE(DrawHeatMap(tensor, Whole(tensor), 8, 8).cells.empty());
}

TEST(FindNext, GoesRoundAndTellsNanFromInfinity) {
  Numbers numbers(5000);
  numbers[10] = numbers[4500] = NAN;
  numbers[20] = -INFINITY;
  const Tensor tensor = TensorFrom(DoubleProto({5000}, numbers));
  EXPECT_EQ(FindNext(tensor, Whole(tensor), 10, true), 10U);
  EXPECT_EQ(FindNext(tensor, Whole(tensor), 11, true), 4500U);
  EXPECT_EQ(FindNext(tensor, Whole(tensor), 4501, true), 10U);
  EXPECT_EQ(FindNext(tensor, Whole(tensor), 9999, false), 20U);
  EXPECT_EQ(FindNext(tensor, *Slice::Parse("::-1", {5000}), 0, true), 499U);
  EXPECT_EQ(FindNext(tensor, *Slice::Parse("1::2", {5000}), 0, true), std::nullopt);
}

std::string Saved(const Tensor& tensor, TensorFormat format, std::string_view notation = "") {
  const Slice slice = *Slice::Parse(notation, tensor.shape());
  std::string file;
  for (std::optional<uint64_t> from = 0; from;) {
    const FilePiece piece = SaveSlice(tensor, slice, format, *from);
    file += piece.bytes.bytes;
    from = piece.next;
  }
  return file;
}

std::string Npy(const std::string& type, const std::string& shape, const std::string& elements) {
  std::string header = "{'descr': '" + type + "', 'fortran_order': False, 'shape': " + shape + "}";
  header.resize(header.size() < 54 ? 53 : 117, ' ');
  return std::string("\x93NUMPY\1\0", 8) +
         Raw<uint16_t>({static_cast<uint16_t>(header.size() + 1)}) + header + "\n" + elements;
}

TEST(Save, NpyHoldsTheSliceAfterAnAlignedHeader) {
  EXPECT_EQ(Saved(Counting({2, 3}), TensorFormat::kNpy, ":, ::-2"),
            Npy("<f8", "(2,2,)", Raw<double>({2, 0, 5, 3})));
  EXPECT_EQ(Saved(Counting({2}), TensorFormat::kNpy, "1"), Npy("<f8", "()", Raw<double>({1})));
  EXPECT_EQ(Saved(Counting({0}), TensorFormat::kNpy), Npy("<f8", "(0,)", ""));
}

TEST(Save, NpyWidensOnlyTheTypesThatNumPyLacks) {
  const auto saved = [](int dtype, Bytes content) {
    return Saved(TensorFrom(TensorHead(static_cast<DType>(dtype), {1}).Text(4, content)),
                 TensorFormat::kNpy);
  };
  EXPECT_EQ(saved(14, "\xC0\xBF"), Npy("<f4", "(1,)", Raw<float>({-1.5})));
  EXPECT_EQ(saved(25, "\x7E"), Npy("<f4", "(1,)", Raw<float>({448})));
  EXPECT_EQ(saved(29, "\x0F"), Npy("|i1", "(1,)", "\xFF"));
  EXPECT_EQ(saved(19, "\x01\x3C"), Npy("<f2", "(1,)", "\x01\x3C"));
  EXPECT_EQ(saved(10, "\x01"), Npy("|b1", "(1,)", "\x01"));
}

TEST(Save, NpyPadsStringsToTheLongest) {
  const Tensor tensor = *Tensor::OfStrings({2}, {"a", "bcd"});
  EXPECT_EQ(Saved(tensor, TensorFormat::kNpy), Npy("|S3", "(2,)", std::string("a\0\0bcd", 6)));
}

TEST(Save, LargeFileComesInPiecesThatJoinUp) {
  const std::string element(1 << 20, 'x');
  const Tensor tensor = *Tensor::OfStrings({6}, {element});
  EXPECT_EQ(SaveSlice(tensor, Whole(tensor), TensorFormat::kNpy, 0).next, 3U);
  EXPECT_TRUE(Saved(tensor, TensorFormat::kNpy) ==
              Npy("|S1048576", "(6,)", std::string(6 << 20, 'x')));
}

TEST(Save, CsvHasTheGridInFullPrecision) {
  EXPECT_EQ(
      Saved(TensorFrom(FloatProto({2, 2}, {0.1F, 16777216, NAN, -INFINITY})), TensorFormat::kCsv),
      "0.1,16777216\nnan,-inf\n");
  EXPECT_EQ(Saved(TensorFrom(DoubleProto({}, {0.1 + 0.2})), TensorFormat::kCsv),
            "0.30000000000000004\n");
}

TEST(Save, CsvQuotesStringsAndDisarmsFormulas) {
  EXPECT_EQ(Saved(*Tensor::OfStrings({1, 3}, {"a,\"b\"", "=1+1", ""}), TensorFormat::kCsv),
            "\"a,\"\"b\"\"\",'=1+1,\"\"\n");
}

}  // namespace
}  // namespace loupe
