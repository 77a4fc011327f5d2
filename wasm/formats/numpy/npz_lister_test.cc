#include "formats/numpy/npz_lister.h"

#include <gtest/gtest.h>

#include <numeric>

#include "testing/random.h"
#include "testing/weight_files.h"

namespace loupe {
namespace {

using Doubles = std::vector<double>;

std::string NpyOf(Bytes descr, Bytes order, Bytes shape, Bytes elements) {
  std::string literal = "{'descr': ";
  literal.append(descr).append(", 'fortran_order': ").append(order);
  literal.append(", 'shape': ").append(shape).append(", }  \n");
  std::string npy("\x93NUMPY\1\0", 8);
  AppendRaw(npy, static_cast<uint16_t>(literal.size()));
  return npy.append(literal).append(elements);
}

std::string CountingNpy(Bytes order, Bytes shape, size_t count) {
  std::vector<int32_t> elements(count);
  std::iota(elements.begin(), elements.end(), 0);
  return NpyOf("'<i4'", order, shape, RawOf(elements));
}

TEST(Npz, ReadsOrdersOfAxesAndBytes) {
  FetchedWeights file(MakeLister<NpzLister>,
                      ZipOf({{"f.npy", CountingNpy("True", "(2L, 3L)", 6)},
                             {"big.npy", NpyOf("'>u2'", "False", "()", "\1\2")},
                             {"none.npy", NpyOf("'<f8'", "True", "(0, 3)", "")}}));
  EXPECT_EQ(file.Numbers("f"), (Doubles{0, 2, 4, 1, 3, 5}));
  EXPECT_EQ(file.Numbers("big"), Doubles{258});
  EXPECT_EQ(file.Entry("none").shape, (Shape{0, 3}));
  EXPECT_TRUE((*file.Open())->problems.empty());
}

TEST(Npz, FieldsOfRecordsAreNotThoseOfTheArray) {
  const std::string npy =
      NpyOf(R"([('shape', '<i4', (9,)), ('a\': (', '<f4')])", "False", "(1,)", "x");
  FetchedWeights file(MakeLister<NpzLister>, ZipOf({{"r.npy", npy}}));
  EXPECT_EQ(file.Entry("r").shape, Shape{1});
  EXPECT_EQ(file.Entry("r").dtype_name(), "record");
}

TEST(Npz, WrongHeaderCostsOnlyItsArray) {
  for (const Bytes shape : {"(3,)", "(1,)", "(-2,)", "(2", "(4294967296, 4294967296)", "(x,)"}) {
    FetchedWeights file(MakeLister<NpzLister>, ZipOf({{"a.npy", CountingNpy("False", shape, 2)},
                                                      {"b.npy", CountingNpy("False", "(2,)", 2)}}));
    EXPECT_TRUE(file.Entry("a").problem) << shape;
    EXPECT_EQ(file.Numbers("b"), (Doubles{0, 1}));
  }
}

TEST(Npz, HeaderPastTheLimitIsNotRead) {
  FetchedWeights file(MakeLister<NpzLister>,
                      ZipOf({{"a.npy", std::string("\x93NUMPY\2\0\1\0\x10\0{}", 14)}}));
  EXPECT_EQ(file.Check("a"), "too_large");
}

TEST(Npz, DeflatedArrayIsReadFromAnyOffset) {
  constexpr size_t kCount = 5'000'000;
  FetchedWeights file(MakeLister<NpzLister>,
                      ZipOf({{"a.npy", CountingNpy("False", "(5000000,)", kCount)}}, true));
  ASSERT_TRUE(file.Open());
  EXPECT_LT(file.fetched_bytes, 400'000U);
  EXPECT_EQ(file.Numbers("a", kCount - 1), Doubles{kCount - 1});
  const uint64_t fetched = file.fetched_bytes;
  EXPECT_EQ(file.Numbers("a", kCount - 9, 1), Doubles{kCount - 9});
  EXPECT_LT(file.fetched_bytes - fetched, kCount * 2) << "It started over.";
  Random random(1);
  for (int i = 0; i < 5; ++i) {
    const double first = random.Below(kCount - 1);
    EXPECT_EQ(file.Numbers("a", static_cast<uint64_t>(first), 2), (Doubles{first, first + 1}));
  }
  EXPECT_EQ(file.Check("a"), "");
}

TEST(Npz, RowOfALargeFortranArrayIsGatheredFromAllOverIt) {
  for (const bool deflates : {false, true}) {
    FetchedWeights file(MakeLister<NpzLister>,
                        ZipOf({{"a.npy", CountingNpy("True", "(1000, 700)", 700'000)}}, deflates));
    const Doubles rows = file.Numbers("a", 698, 1000);
    ASSERT_EQ(rows.size(), 1000U);
    for (size_t i = 0; i < rows.size(); ++i) {
      const size_t stored_at = (698 + i) % 700 * 1000 + (698 + i) / 700;
      ASSERT_EQ(rows[i], stored_at);
    }
  }
}

TEST(Npz, SurvivesDamageAnywhere) {
  for (const bool deflates : {false, true}) {
    const std::string zip = ZipOf({{"a.npy", CountingNpy("True", "(2, 3)", 6)}}, deflates);
    EXPECT_GT(SweepWeights(MakeLister<NpzLister>, zip), zip.size() * 3 / 2);
  }
}

}  // namespace
}  // namespace loupe
