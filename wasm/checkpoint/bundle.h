// TensorFlow's TensorBundle: an index of tensors whose bytes lie in one or more data files.
// read_tensor.h reads their elements, and piece_reader.h their stored bytes.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/result.h"
#include "checkpoint/slices.h"
#include "io/file.h"
#include "tensor/tensor.h"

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

struct BundleEntry {
  std::string key;
  DType dtype = DType::kInvalid;
  Shape shape;
  uint64_t elements = 0;
  uint64_t bytes = 0;  // Of all its pieces, as stored.
  bool is_sliced = false;
  std::vector<StoredPiece> pieces;  // One unless it is sliced; then in the order stored.

  // Why its bytes cannot be read, as far as the index and the files' sizes tell. Without one, its
  // pieces cover it exactly, lie within their files, and have the sizes that their shapes need.
  std::optional<Problem> problem;

  // False for variants, resources and unknown dtypes, whose bytes can only be checked and copied.
  bool has_values() const { return dtype == DType::kString || InfoOf(dtype).bytes > 0; }
};

// Where the strings of a piece lie, as far as read_tensor.cc has found out.
struct StringMarks {
  struct Mark {
    uint64_t length_at = 0;  // From the start of the piece.
    uint64_t text_at = 0;    // From the start of the first string.
  };
  std::vector<Mark> marks{1};  // Of every so many strings, and finally of the end.
  uint64_t longest = 0;
};

// Borrows its files.
struct Bundle {
  const File* index = nullptr;
  uint32_t shard_count = 0;
  bool is_big_endian = false;        // Of the stored bytes. ReadElements() gives little-endian.
  std::vector<BundleEntry> entries;  // In byte order of key, without the header and the slices.
  bool is_index_whole = true;        // Else damage has cost entries, or may have.
  std::vector<Problem> problems;     // Damage to the index, and missing or short files.
  mutable std::map<const StoredPiece*, StringMarks> string_marks;

  // Null if there is none.
  const BundleEntry* Find(Bytes key) const;
};

// Reads only the index, and may be pending. Shards are picked from `files` by their names. Fails
// only if no entry can be read.
Result<Bundle> OpenBundle(const File& index, const std::vector<const File*>& files);

// "PREFIX.data-00001-of-00004"
std::string ShardPath(Bytes prefix, uint32_t shard, uint32_t shard_count);

struct ShardName {
  Bytes prefix;
  uint32_t shard = 0;
  uint32_t shard_count = 0;
};
std::optional<ShardName> ParseShardPath(Bytes path);

// A key in quotes, for a message.
std::string Quoted(Bytes key);

}  // namespace loupe
