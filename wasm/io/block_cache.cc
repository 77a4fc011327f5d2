#include "io/block_cache.h"

#include <algorithm>

#include "base/sort.h"

namespace loupe {
namespace {

constexpr uint64_t kBlockBytes = 64 << 10;
constexpr uint64_t kMaxReadAheadBytes = 4 << 20;

uint64_t End(const ByteRange& range) { return range.offset + range.size; }

std::vector<ByteRange> Merge(std::vector<ByteRange> ranges) {
  Sort(ranges, [](const ByteRange& a, const ByteRange& b) { return a.Fields() < b.Fields(); });
  std::vector<ByteRange> merged;
  for (const ByteRange& range : ranges) {
    ByteRange* last = merged.empty() ? nullptr : &merged.back();
    if (last == nullptr || last->file != range.file || End(*last) < range.offset) {
      merged.push_back(range);
    } else {
      last->size = std::max(End(*last), End(range)) - last->offset;
    }
  }
  return merged;
}

}  // namespace

Result<SharedBytes> BlockCache::Read(ByteRange range, uint64_t file_size) {
  if (const auto refusal = refusals_.find(range.file); refusal != refusals_.end()) {
    return Problem{.code = "unreadable", .offset = range.offset, .message = refusal->second};
  }
  uint64_t read_ahead = 0;
  auto next = blocks_.upper_bound({range.file, range.offset});
  if (next != blocks_.begin() && std::prev(next)->first.first == range.file) {
    auto& [position, block] = *std::prev(next);
    const uint64_t skipped = range.offset - position.second;
    if (skipped + range.size <= block.size) {
      block.last_attempt = attempt_;
      return SharedBytes{Bytes(block.data.get() + skipped, range.size), block.data};
    }
    const bool is_sequential = skipped <= block.size;
    if (is_sequential) read_ahead = std::min(uint64_t{2} * block.size, kMaxReadAheadBytes);
    block.is_passed |= is_sequential && block.size >= kMaxReadAheadBytes;
  }
  const uint64_t begin = range.offset / kBlockBytes * kBlockBytes;
  const uint64_t end = ((End(range) + read_ahead) / kBlockBytes + 1) * kBlockBytes;
  missing_.push_back({range.file, begin, std::min(end, file_size) - begin});
  return Pending();
}

std::span<char> BlockCache::Supply(ByteRange range) {
  const auto size = static_cast<size_t>(range.size);
  auto covered = blocks_.lower_bound({range.file, range.offset});
  while (covered != blocks_.end() && covered->first.first == range.file &&
         covered->first.second + covered->second.size <= End(range)) {
    covered = Erase(covered);
  }
  std::shared_ptr<char[]> data = std::make_unique_for_overwrite<char[]>(size);
  if (blocks_.try_emplace({range.file, range.offset}, Block{data, size, attempt_}).second) {
    held_bytes_ += size;
    return {data.get(), size};
  }
  return {blocks_.at({range.file, range.offset}).data.get(), size};
}

void BlockCache::Refuse(uint32_t file, std::string reason) {
  Forget(file);
  refusals_[file] = std::move(reason);
}

std::vector<ByteRange> BlockCache::EndAttempt() {
  Trim();
  ++attempt_;
  if (missing_.empty()) refusals_.clear();
  return Merge(std::exchange(missing_, {}));
}

void BlockCache::Forget(uint32_t file) {
  auto block = blocks_.lower_bound({file, 0});
  while (block != blocks_.end() && block->first.first == file) block = Erase(block);
}

BlockCache::Blocks::iterator BlockCache::Erase(Blocks::iterator block) {
  held_bytes_ -= block->second.size;
  return blocks_.erase(block);
}

void BlockCache::Trim() {
  for (auto block = blocks_.begin(); block != blocks_.end();) {
    const bool is_spent = block->second.is_passed && block->second.last_attempt != attempt_;
    block = is_spent ? Erase(block) : std::next(block);
  }
  while (held_bytes_ > budget_bytes_) {
    const auto oldest = std::min_element(
        blocks_.begin(), blocks_.end(),
        [](const auto& a, const auto& b) { return a.second.last_attempt < b.second.last_attempt; });
    if (oldest->second.last_attempt == attempt_) return;
    Erase(oldest);
  }
}

Result<SharedBytes> CachedFile::Read(uint64_t offset, size_t size) const {
  if (offset > size_ || size > size_ - offset) {
    return Problem{"changed", path_, offset, "the file has become shorter. Open it again."};
  }
  Result<SharedBytes> bytes = cache_.Read({id_, offset, size}, size_);
  if (bytes) return bytes;
  Problem problem = bytes.problem();
  problem.path = path_;
  return problem;
}

}  // namespace loupe
