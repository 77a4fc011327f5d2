#include "formats/keras/hdf5_lister.h"

#include <gtest/gtest.h>

#include "formats/keras/keras_lister.h"
#include "formats/weight_files/kind.h"
#include "testing/weight_files.h"

namespace loupe::hdf5 {
namespace {

using Members = std::map<std::string, uint64_t>;

// Each method appends structures, and returns the address of the last.
class Hdf5Writer {
 public:
  uint64_t Put(const std::string& bytes) {
    content_ += bytes;
    return content_.size() - bytes.size();
  }

  uint64_t Header(const std::map<uint64_t, std::vector<uint64_t>>& messages) {
    std::string block;
    for (const auto& [type, body] : messages) {
      block += RawOf<uint64_t>({type | body.size() * 8 << 16}) + RawOf(body);
    }
    return Put(RawOf<uint64_t>({1, block.size()}) + block);
  }

  // Of int32.
  uint64_t Dataset(uint64_t address, uint64_t count, uint64_t layout = 1) {
    return Header({{1, {0x101, count}},
                   {3, {0x0810 | uint64_t{4} << 32, 32 << 16}},
                   {8, {3 | layout << 8 | address << 16, count * 4 << 16, 0}}});
  }

  uint64_t Dataset(const std::vector<int32_t>& values) {
    return Dataset(Put(RawOf(values)), values.size());
  }

  uint64_t Group(const Members& members) {
    std::string names(8, '\0');
    std::string node = "SNOD" + RawOf<uint16_t>({1, static_cast<uint16_t>(members.size())});
    for (const auto& [name, address] : members) {
      node += RawOf<uint64_t>({names.size(), address, 0, 0, 0});
      names += name + '\0';
    }
    const uint64_t heap =
        Put(std::string("HEAP\0\0\0\0", 8) + RawOf<uint64_t>({names.size(), 0, Put(names)}));
    const uint64_t tree =
        Put(std::string("TREE\0\0\1\0", 8) + RawOf<uint64_t>({0, 0, 0, Put(node), 0}));
    return Header({{17, {tree, heap}}});
  }

  std::string Finish(const Members& members) {
    const uint64_t root = Group(members);
    const std::string start =
        RawOf<uint64_t>({uint64_t{0x0808} << 40, 0, 0, 0, content_.size(), 0, 0, root});
    return content_.replace(0, 72, std::string(kHdf5Signature) + start);
  }

  uint64_t next_address() const { return content_.size(); }

 private:
  std::string content_ = std::string(72, '\0');
};

constexpr ListerMaker kKeras = MakeLister<keras::KerasLister>;

std::string TwoDatasets() {
  Hdf5Writer out;
  return out.Finish({{"a", out.Group({{"w", out.Dataset({1, -2})}})}, {"b", out.Dataset({3})}});
}

TEST(Hdf5, DatasetsAreKeyedByPathAlsoInAZip) {
  const std::string plain = TwoDatasets();
  for (const std::string& content :
       {plain, ZipOf({{"model.weights.h5", plain}}), ZipOf({{"model.weights.h5", plain}}, true)}) {
    FetchedWeights file(kKeras, content);
    EXPECT_EQ(file.Numbers("a/w"), (std::vector<double>{1, -2}));
    EXPECT_EQ(file.Check("b"), "");
    EXPECT_EQ((*file.Open())->has_checksums, content != plain);
  }
}

TEST(Hdf5, OpeningSkipsTheElementsBetweenHeaders) {
  Hdf5Writer out;
  Members members;
  for (int i = 0; i < 8; ++i)
    members[std::to_string(i)] = out.Dataset(out.Put(std::string(2 << 20, 'x')), 1 << 19);
  FetchedWeights file(kKeras, out.Finish(members));
  EXPECT_EQ((*file.Open())->entries.size(), 8U);
  EXPECT_LT(file.fetched_bytes, 2U << 20);
}

TEST(Hdf5, WhatCannotBeReadIsNamedAndCostsNothingElse) {
  Hdf5Writer out;
  const uint64_t looping = out.Header({{16, {out.next_address() + 16, 24}}});
  const uint64_t shared = out.Put(RawOf<int32_t>({1, 2, 3}));
  FetchedWeights file(kKeras, out.Finish({{"chunked", out.Dataset(shared, 1, 2)},
                                          {"far", out.Dataset(uint64_t{1} << 32, 1)},
                                          {"left", out.Dataset(shared, 2)},
                                          {"looping", looping},
                                          {"newer", out.Put("OHDR............")},
                                          {"right", out.Dataset(shared + 4, 2)},
                                          {"sound", out.Dataset({7})}}));
  EXPECT_EQ(file.Numbers("sound"), std::vector<double>{7});
  EXPECT_FALSE(file.Entry("chunked").has_values());
  EXPECT_EQ(file.Check("far"), "short_file");
  EXPECT_EQ(file.Check("left"), "bad_entry");
  const Weights& weights = **file.Open();
  EXPECT_TRUE(weights.why_incomplete);
  EXPECT_TRUE(weights.problems.at(0).message.starts_with("'/looping'"));
  EXPECT_TRUE(weights.problems.at(1).message.starts_with("'/newer'"));
}

TEST(Hdf5, GroupsNestedPastTheLimitAreRefused) {
  Hdf5Writer out;
  uint64_t inner = out.Dataset({1});
  for (int i = 0; i < 100; ++i) inner = out.Group({{std::string(50, 'g'), inner}});
  EXPECT_EQ(FetchedWeights(kKeras, out.Finish({{"g", inner}})).Open().problem().code, "too_large");
}

TEST(Hdf5, SurvivesDamageAnywhere) {
  EXPECT_GT(SweepWeights(kKeras, TwoDatasets()), TwoDatasets().size());
}

}  // namespace
}  // namespace loupe::hdf5
