// TensorFlow's TensorBundle: an index of tensors whose bytes lie in one or more data files.
#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/result.h"
#include "formats/tf_bundle/slices.h"
#include "io/file.h"
#include "model/weights/weights.h"

namespace loupe {

// Bytes that lie together in one data file: a whole tensor, or one slice of it.
struct StoredPiece {
  const File* file = nullptr;  // Null if that shard is missing.
  uint32_t shard = 0;
  uint64_t offset = 0;
  uint64_t size = 0;
  uint32_t checksum = 0;  // Masked.
  uint64_t elements = 0;
  Box box;  // Empty unless its tensor is sliced.
};

// Unless `problem` is set, the pieces cover the tensor exactly, lie within their files, and have
// the sizes that their shapes need.
struct BundleEntry : WeightEntry {
  bool is_sliced = false;
  std::vector<StoredPiece> pieces;  // One unless it is sliced; then in the order stored.
};

// Requires an entry of a Bundle.
inline const BundleEntry& AsStored(const WeightEntry& entry) {
  return static_cast<const BundleEntry&>(entry);
}

// A sparse index of where the strings of a piece lie. read_tensor.cc builds it on first use.
struct StringMarks {
  struct Mark {
    uint64_t length_at = 0;  // From the start of the piece.
    uint64_t text_at = 0;    // From the start of the first string.
  };
  std::vector<Mark> marks{1};  // Of every so many strings, and finally of the end.
  uint64_t longest = 0;
};

// The Weights of a TensorFlow checkpoint. Make one with OpenBundle() or OpenCheckpoint().
class Bundle final : public Weights {
 public:
  std::unique_ptr<TensorStream> Stream(const WeightEntry& entry) const override;
  TensorStorage StorageOf(const WeightEntry& entry) const override;
  std::optional<Problem> CheckCrc32c(const WeightEntry& entry, uint32_t crc) const override;
  Result<uint64_t> LongestString(const WeightEntry& entry) const override;

  // The whole tensor in its shape, with its checksums verified. May be pending, and fails with
  // "too_large" beyond kMaxReadBytes.
  Result<Tensor> ReadWhole(const BundleEntry& entry) const;

  using Weights::TooLarge;

  bool is_big_endian = false;      // Of the stored bytes. ReadElements() gives little-endian.
  std::deque<BundleEntry> stored;  // What `entries` refers to: all but the header and the slices.
  mutable std::map<const StoredPiece*, StringMarks> string_marks;

 private:
  Result<Tensor> ReadRange(const WeightEntry& entry, uint64_t first, uint64_t count) const override;
};

// Reads the index, but no tensor, and may be pending. Shards are picked from `files` by their
// names, and the result borrows them. Fails only if no tensor can be listed. Other damage, and
// missing shards, go into Weights::problems.
Result<std::unique_ptr<Bundle>> OpenBundle(const File& index,
                                           const std::vector<const File*>& files);

// "PREFIX.data-00001-of-00004"
std::string ShardPath(Bytes prefix, uint32_t shard, uint32_t shard_count);

struct ShardName {
  Bytes prefix;
  uint32_t shard = 0;
  uint32_t shard_count = 0;
};

// The reverse of ShardPath(), or nullopt for any other path. The prefix is a view into `path`.
std::optional<ShardName> ParseShardPath(Bytes path);

}  // namespace loupe
