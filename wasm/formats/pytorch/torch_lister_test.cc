#include "formats/pytorch/torch_lister.h"

#include <gtest/gtest.h>

#include "formats/pytorch/walk.h"
#include "testing/weight_files.h"

namespace loupe::pytorch {
namespace {

using Doubles = std::vector<double>;

// These write the opcodes of pickles.
std::string Word(Bytes text) {
  return "X" + RawOf<uint32_t>({static_cast<uint32_t>(text.size())}).append(text);
}
std::string Whole(int64_t number) { return "\x8A\x08" + RawOf<int64_t>({number}); }

std::string Wholes(const Shape& numbers) {
  std::string tuple = "(";
  for (const int64_t number : numbers) tuple += Whole(number);
  return tuple + "t";
}

std::string DictOf(const std::vector<std::pair<std::string, std::string>>& items) {
  std::string dict = "}(";
  for (const auto& [key, value] : items) dict.append(Word(key)) += value;
  return dict + "u";
}

// Of a storage of six floats.
std::string ViewOf(int64_t offset, const Shape& shape, const Shape& strides, Bytes storage = "0") {
  return "ctorch._utils\n_rebuild_tensor_v2\n((" + Word("storage") + "ctorch\nFloatStorage\n" +
         Word(storage) + Word("cpu") + Whole(6) + "tQ" + Whole(offset) + Wholes(shape) +
         Wholes(strides) + "\x89NtR";
}

std::string SixFloats() { return RawOf<float>({1, 2, 3, 4, 5, 6}); }

std::string SavedAsZip(const std::string& object, bool deflates = false) {
  return ZipOf({{"a/data.pkl", object + "."}, {"a/data/0", SixFloats()}, {"a/data/1", SixFloats()}},
               deflates);
}

std::string SavedAsLegacy(const std::string& object) {
  return "\x80\2\x8A\x0A\x6C\xFC\x9C\x46\xF9\x20\x6A\xA8\x50\x19.K\1.}." + object + ".]" +
         Word("0") + "a." + RawOf<int64_t>({6}) + SixFloats();
}

std::string SomeViews() {
  return DictOf({{"whole", ViewOf(0, {2, 3}, {3, 1})},
                 {"tied", ViewOf(0, {2, 3}, {3, 1})},
                 {"turned", ViewOf(0, {3, 2}, {1, 3})},
                 {"repeated", ViewOf(4, {2, 2}, {0, 1})}});
}

TEST(Torch, ViewsAreReadByTheirStridesInEachForm) {
  for (const std::string& content :
       {SavedAsZip(SomeViews()), SavedAsZip(SomeViews(), true), SavedAsLegacy(SomeViews())}) {
    FetchedWeights file(MakeLister<TorchLister>, content);
    EXPECT_EQ(file.Numbers("turned"), (Doubles{1, 4, 2, 5, 3, 6}));
    EXPECT_EQ(file.Numbers("turned", 3, 2), (Doubles{5, 3}));
    EXPECT_EQ(file.Numbers("repeated"), (Doubles{5, 6, 5, 6}));
    EXPECT_EQ(file.Entry("tied").tied_to, "whole");
    EXPECT_EQ(file.Entry("turned").tied_to, "");
    EXPECT_EQ((*file.Open())->has_checksums, content.starts_with("PK"));
  }
}

TEST(Torch, ViewThatLeavesItsStorageHasNoValues) {
  constexpr int64_t kHuge = int64_t{1} << 62;
  for (const std::string& view :
       {ViewOf(1, {6}, {1}), ViewOf(0, {2, 2}, {3, 3}), ViewOf(0, {5}, {kHuge}),
        ViewOf(kHuge, {1}, {1}), ViewOf(5, {2}, {-1}), ViewOf(0, {2}, {}),
        ViewOf(0, {1 << 20, 1 << 20}, {0, 0}), ViewOf(0, {1}, {1}, "lost")}) {
    for (const std::string& content : {SavedAsZip(view), SavedAsLegacy(view) + SixFloats()}) {
      EXPECT_TRUE(FetchedWeights(MakeLister<TorchLister>, content).Entry("").problem);
    }
  }
}

TEST(Torch, DamageAnywhereInAStorageIsThatOfEachViewOfIt) {
  std::string content =
      SavedAsZip(DictOf({{"head", ViewOf(0, {1}, {1})}, {"other", ViewOf(0, {6}, {1}, "1")}}));
  content[content.find(SixFloats()) + 22] ^= 1;
  FetchedWeights file(MakeLister<TorchLister>, content);
  EXPECT_EQ(file.Check("head"), "bad_checksum");
  EXPECT_EQ(file.Check("other"), "");
}

TEST(Torch, OpeningReadsNoStorage) {
  FetchedWeights file(MakeLister<TorchLister>, ZipOf({{"a/data.pkl", SomeViews() + "."},
                                                      {"a/data/1", std::string(8 << 20, 'x')}}));
  ASSERT_TRUE(file.Open());
  EXPECT_LT(file.fetched_bytes, 300'000U);
}

TEST(Torch, LongLegacyPickleIsReadToItsEnd) {
  const std::string object =
      DictOf({{"note", Word(std::string(600'000, 'x'))}, {"w", ViewOf(4, {2}, {1})}});
  FetchedWeights file(MakeLister<TorchLister>, SavedAsLegacy(object));
  EXPECT_EQ(file.Numbers("w"), (Doubles{5, 6}));
  EXPECT_LT((*file.Open())->plain_values.at(0).text.size(), 400U);
}

TEST(Torch, WhatLiesTooDeepIsSaidToBeLost) {
  const std::string deep = ViewOf(0, {1}, {1}) + std::string(100'000, '\x85');
  FetchedWeights file(MakeLister<TorchLister>,
                      SavedAsZip(DictOf({{"deep", deep}, {"w", ViewOf(0, {1}, {1})}})));
  const Weights& weights = **file.Open();
  EXPECT_EQ(weights.entries.size(), 1U);
  EXPECT_TRUE(weights.why_incomplete);
  EXPECT_EQ(weights.problems.at(0).code, "too_large");
}

TEST(Torch, ShallowPlainValuesAreKeptFirst) {
  std::vector<std::pair<std::string, std::string>> items;
  items.reserve(kMaxPlainValues + 1);
  for (size_t i = 0; i < kMaxPlainValues; ++i) {
    items.emplace_back("part" + std::to_string(i), DictOf({{"n", Whole(1)}}));
  }
  items.insert(items.begin() + 100, {"epoch", Whole(7)});
  FetchedWeights file(MakeLister<TorchLister>, SavedAsZip(DictOf(items)));
  const Weights& weights = **file.Open();
  EXPECT_EQ(weights.plain_values.at(0).Fields(), (PlainValue{"epoch", "7", 7}.Fields()));
  EXPECT_EQ(weights.omitted_plain_values, 1U);
}

TEST(Torch, StateIsTiedByShapeOnlyToTheOneModelThatFitsWhole) {
  const auto state = [](const Shape& shape) { return DictOf({{"m", ViewOf(0, shape, {1}, "1")}}); };
  const std::string optimizer = "}(" + Word("state") + "}(K\1" + state({2}) + "K\2" + state({3}) +
                                "u" + Word("param_groups") + "]u";
  const auto parameter_with = [&](std::vector<std::pair<std::string, std::string>> models) {
    models.emplace_back("o", optimizer);
    FetchedWeights file(MakeLister<TorchLister>, SavedAsZip(DictOf(models)));
    EXPECT_EQ(file.Entry("o.state.1.m").role, TensorRole::kOptimizerState);
    return file.Entry("o.state.1.m").parameter_key;
  };
  const std::string three = ViewOf(0, {3}, {1});
  const std::string two = ViewOf(3, {2}, {1});
  const std::string model = DictOf({{"w", three}, {"b", two}});
  EXPECT_EQ(parameter_with({{"net", model}}), "net.b");
  EXPECT_EQ(parameter_with({{"net", model}, {"average", model}}), "");
  EXPECT_EQ(parameter_with({{"net", DictOf({{"b", two}})}}), "");
  EXPECT_EQ(
      parameter_with({{"net", DictOf({{"w", three}, {"b", two}, {"c", ViewOf(0, {2}, {1})}})}}),
      "");
}

TEST(Torch, SurvivesDamageAnywhere) {
  const std::string object = DictOf({{"w", ViewOf(0, {3, 2}, {1, 3})}});
  for (const std::string& content : {SavedAsZip(object), SavedAsLegacy(object)}) {
    EXPECT_GT(SweepWeights(MakeLister<TorchLister>, content), content.size());
  }
}

}  // namespace
}  // namespace loupe::pytorch
