// How queries read files, though WebAssembly cannot wait. A read of bytes that are not cached is
// noted, and fails as pending. After that attempt at the query, the host calls Supply() or Refuse()
// for each range that EndAttempt() returned, and runs the query again.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "base/reflect.h"
#include "io/file.h"

namespace loupe {

struct ByteRange {
  uint32_t file = 0;
  uint64_t offset = 0;
  uint64_t size = 0;
  LOUPE_FIELDS(ByteRange, file, offset, size)
};

// Holds the ranges of files that the host has supplied, and notes those that a query lacks.
class BlockCache {
 public:
  explicit BlockCache(size_t budget_bytes = size_t{64} << 20) : budget_bytes_(budget_bytes) {}

  // As File::Read(). The range must lie within `file_size`. The result keeps its block alive, even
  // if the cache evicts it.
  Result<SharedBytes> Read(ByteRange range, uint64_t file_size);

  // Returns the memory into which the host copies a range that EndAttempt() asked for.
  std::span<char> Supply(ByteRange range);

  // Makes reads of the file fail with this reason until the query is over. Its blocks are dropped,
  // since the host may have failed while it filled one.
  void Refuse(uint32_t file, std::string reason);

  // Ends one attempt at a query and returns what it lacked. Blocks that it used are kept,
  // whatever the budget, so that the next attempt gets further.
  std::vector<ByteRange> EndAttempt();

  // Drops every block of a file.
  void Forget(uint32_t file);

 private:
  using Position = std::pair<uint32_t, uint64_t>;
  struct Block {
    std::shared_ptr<char[]> data;
    size_t size = 0;
    uint64_t last_attempt = 0;

    // A long pass over the file has gone beyond it. It is dropped early, so that the pass evicts
    // nothing else, and fills memory that is still in the processor's cache.
    bool is_passed = false;
  };
  using Blocks = std::map<Position, Block>;

  Blocks::iterator Erase(Blocks::iterator block);
  void Trim();

  size_t budget_bytes_;
  size_t held_bytes_ = 0;
  uint64_t attempt_ = 0;
  Blocks blocks_;  // None lies inside another, so they are in order of their ends too.
  std::vector<ByteRange> missing_;
  std::map<uint32_t, std::string> refusals_;
};

// A file whose bytes come through a cache, which must outlive it.
class CachedFile final : public File {
 public:
  CachedFile(BlockCache& cache, uint32_t id, std::string path)
      : cache_(cache), id_(id), path_(std::move(path)) {}
  CachedFile(const CachedFile&) = delete;
  CachedFile& operator=(const CachedFile&) = delete;
  ~CachedFile() override { cache_.Forget(id_); }

  const std::string& path() const override { return path_; }
  uint64_t size() const override { return size_; }
  Result<SharedBytes> Read(uint64_t offset, size_t size) const override;

  void set_size(uint64_t size) { size_ = size; }

 private:
  BlockCache& cache_;
  uint32_t id_;
  std::string path_;
  uint64_t size_ = 0;
};

}  // namespace loupe
