#include "formats/weight_files/candidates.h"

#include <gtest/gtest.h>

#include "testing/weight_files.h"

namespace loupe {
namespace {

struct Sifted {
  WeightCandidates found;
  size_t heads_read = 0;
};

// `pattern` gives `count` paths, in which "#" is the number and "%" its last two digits. Each file
// is an .npz with one array of that name.
Sifted Sift(const std::string& pattern, size_t count, const std::string& array, Paths paths = {}) {
  for (size_t i = 0; i < count; ++i) {
    std::string path;
    for (const char letter : pattern) {
      path += letter == '#'   ? std::to_string(i)
              : letter == '%' ? std::to_string(i % 100)
                              : std::string(1, letter);
    }
    paths.insert(path);
  }
  for (std::vector<FileHead> at_hand;;) {
    Heads heads(at_hand);
    WeightCandidates found = FindWeightCandidates(paths, heads);
    if (heads.wanted().empty()) return {std::move(found), at_hand.size()};
    for (const WantedHead& wanted : heads.wanted()) {
      at_hand.push_back({wanted.path, {ZipOf({{array + ".npy", ""}})}});
    }
  }
}

TEST(WeightCandidates, DataSetCostsThreeLooksAndOneNotice) {
  for (const char* pattern : {"data/#.npz", "data/class%/#.npz", "data/#/model.npz"}) {
    const auto [found, heads_read] = Sift(pattern, 5000, "image", {"data/best.npz", "run/a.npz"});
    EXPECT_EQ(found.paths, (std::vector<std::string>{"data/best.npz", "run/a.npz"})) << pattern;
    EXPECT_EQ(heads_read, 3U);
    ASSERT_EQ(found.passed_over.size(), 1U);
    EXPECT_EQ(found.passed_over[0].count, 5000U);
  }
}

TEST(WeightCandidates, ManyCheckpointsAreKeptForTheirNamesOrTheirKeys) {
  EXPECT_EQ(Sift("run/ckpt_#.npz", 500, "arr_0").found.paths.size(), 500U);
  EXPECT_EQ(Sift("sweep/#/a.npz", 500, "dense/kernel").found.paths.size(), 500U);
  EXPECT_EQ(Sift("few/#.npz", 100, "image").found.paths.size(), 100U);
}

TEST(WeightCandidates, FolderHasALimit) {
  const WeightCandidates found = Sift("run/#.npz", 1005, "bias").found;
  EXPECT_EQ(found.paths.size(), 1000U);
  EXPECT_EQ(found.passed_over.at(0).count, 5U);
}

}  // namespace
}  // namespace loupe
