#include "io/block_cache.h"

#include <gtest/gtest.h>

#include <array>

#include "testing/memory_file.h"

namespace loupe {
namespace {

constexpr uint64_t kBlock = 64 << 10;
using Needs = std::vector<std::array<uint64_t, 3>>;  // File, offset, size.

// The content of every file. It differs between offsets that are 4 GiB apart.
char ByteAt(uint64_t offset) { return static_cast<char>(offset % 251); }

// Ends the attempt, and supplies what it lacked.
Needs Serve(BlockCache& cache) {
  Needs needs;
  for (const ByteRange& range : cache.EndAttempt()) {
    uint64_t offset = range.offset;
    for (char& byte : cache.Supply(range)) byte = ByteAt(offset++);
    needs.push_back({range.file, range.offset, range.size});
  }
  return needs;
}

// "ok", or the code of the problem.
std::string Try(const File& file, uint64_t offset, size_t size = 10) {
  const Result<SharedBytes> read = file.Read(offset, size);
  if (!read) return read.problem().code;
  const bool is_right = read->bytes.size() == size && read->bytes.front() == ByteAt(offset) &&
                        read->bytes.back() == ByteAt(offset + size - 1);
  return is_right ? "ok" : "wrong bytes";
}

struct BlockCacheTest : testing::Test {
  BlockCacheTest() { file.set_size(uint64_t{1} << 33); }

  BlockCache cache{2 * kBlock};
  CachedFile file{cache, 7, "log"};
};

TEST_F(BlockCacheTest, MissingBytesAreAskedForInWholeBlocks) {
  EXPECT_EQ(Try(file, kBlock - 5), "pending");
  EXPECT_EQ(Serve(cache), (Needs{{7, 0, 2 * kBlock}}));
  EXPECT_EQ(Try(file, kBlock - 5), "ok");
  EXPECT_EQ(Serve(cache), Needs{});
}

TEST_F(BlockCacheTest, NeedsThatTouchAreMergedWithinAFile) {
  CachedFile other(cache, 8, "other");
  other.set_size(100);
  for (const uint64_t offset : {9 * kBlock, kBlock, uint64_t{0}, uint64_t{50}}) Try(file, offset);
  Try(other, 0);
  EXPECT_EQ(Serve(cache), (Needs{{7, 0, 2 * kBlock}, {7, 9 * kBlock, kBlock}, {8, 0, 100}}));
}

TEST_F(BlockCacheTest, OffsetsPastFourGibibytesAreNotConfusedWithEarlyOnes) {
  constexpr uint64_t kFar = uint64_t{1} << 32;
  Try(file, 5);
  Serve(cache);
  EXPECT_EQ(Try(file, kFar + 5), "pending");
  EXPECT_EQ(Serve(cache), (Needs{{7, kFar, kBlock}}));
  EXPECT_EQ(Try(file, kFar + 5), "ok");
}

TEST_F(BlockCacheTest, QueryLargerThanTheBudgetStillFinishes) {
  const auto read_in_turn = [this] {
    for (uint64_t i = 0; i < 5; ++i) {
      if (Try(file, i * 10 * kBlock) != "ok") return false;
    }
    return true;
  };
  for (int round = 0; round < 5; ++round) {
    ASSERT_FALSE(read_in_turn());
    Serve(cache);
  }
  EXPECT_TRUE(read_in_turn());
}

TEST_F(BlockCacheTest, LeastRecentlyUsedBlockIsEvicted) {
  for (const uint64_t block : {0, 0, 10, 10, 0, 20, 20}) {
    Try(file, block * kBlock);
    Serve(cache);
  }
  EXPECT_EQ(Try(file, 0), "ok");
  EXPECT_EQ(Try(file, 20 * kBlock), "ok");
  EXPECT_EQ(Try(file, 10 * kBlock), "pending");
}

TEST_F(BlockCacheTest, BytesOutliveTheirBlock) {
  Try(file, 0);
  Serve(cache);
  const Result<SharedBytes> read = file.Read(3, 1);
  cache.Forget(7);
  EXPECT_EQ(read->bytes, "\3");
  EXPECT_EQ(Try(file, 0), "pending");
}

TEST_F(BlockCacheTest, ReadingInOrderTakesFewRounds) {
  int rounds = 0;
  for (uint64_t offset = 0; offset < 32 * kBlock; offset += 5000) {
    if (Try(file, offset, 5000) == "ok") continue;
    Serve(cache);
    ++rounds;
    ASSERT_EQ(Try(file, offset, 5000), "ok");
  }
  EXPECT_LE(rounds, 5);
}

TEST_F(BlockCacheTest, LastBlockIsAskedForAgainOnceTheFileHasGrown) {
  file.set_size(100);
  Try(file, 0);
  Serve(cache);
  EXPECT_EQ(Try(file, 95), "changed");
  file.set_size(200);
  EXPECT_EQ(Try(file, 95), "pending");
  EXPECT_EQ(Serve(cache), (Needs{{7, 0, 200}}));
  EXPECT_EQ(Try(file, 95), "ok");
}

TEST_F(BlockCacheTest, RefusalLastsUntilTheQueryIsOver) {
  cache.Refuse(7, "no permission.");
  const Problem problem = file.Read(40, 1).problem();
  EXPECT_EQ(problem.Fields(), (Problem{"unreadable", "log", 40, "no permission."}.Fields()));
  EXPECT_EQ(Serve(cache), Needs{});
  EXPECT_EQ(Try(file, 40), "pending");
}

TEST(BlockCache, LongPassKeepsOnlyWhatItsAttemptUses) {
  constexpr uint64_t kLarge = 4 << 20;
  BlockCache cache;
  CachedFile file(cache, 7, "weights");
  file.set_size(6 * kLarge);
  const auto read_to = [&](uint64_t from, uint64_t to) {
    for (uint64_t offset = from; offset < to; offset += kLarge) {
      if (Try(file, offset, kLarge) != "ok") return false;
    }
    return true;
  };
  for (int round = 0; !read_to(0, 4 * kLarge); ++round) {
    ASSERT_LT(round, 4);
    Serve(cache);
  }
  Serve(cache);
  read_to(4 * kLarge, 5 * kLarge);
  Serve(cache);
  EXPECT_EQ(Try(file, 0), "pending");
}

TEST_F(BlockCacheTest, BlockThatTheHostFailedToFillIsNotRead) {
  cache.Supply({7, 0, 64});
  cache.Refuse(7, "it became shorter.");
  EXPECT_EQ(Serve(cache), Needs{});
  EXPECT_EQ(Try(file, 40), "pending");
}

TEST(RecordFiles, RecordThatChangedSinceItWasReadIsNotTrusted) {
  MemoryFile file("log");
  RecordFiles files;
  files.Add(file);
  file.AppendRecord("one", 0);
  const RecordPlace place = file.AppendRecord("two", 0);
  EXPECT_EQ(files.Read(place)->bytes, "two");
  file.content[place.offset + kHeaderBytes] = 'T';
  EXPECT_EQ(files.Read(place).problem().message,
            "record at byte 19 has changed since it was read. Open the folder again.");
}

}  // namespace
}  // namespace loupe
