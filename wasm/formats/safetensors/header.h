// The start of a safetensors file: the length of a JSON object, and that object, which gives each
// tensor's dtype, shape and place. The elements follow it. Nothing has a checksum.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "model/weights/weights.h"

namespace loupe::safetensors {

constexpr size_t kPrefixBytes = 8;
constexpr uint32_t kMaxHeaderBytes = 100'000'000;  // The format's own limit.

// The key of the JSON that holds notes, and so cannot name a tensor.
constexpr Bytes kMetadataKey = "__metadata__";

// The size of the length and the JSON together, or nullopt unless `head` begins like a safetensors
// file.
std::optional<uint32_t> HeaderSize(Bytes head);

struct Entry : WeightEntry {
  const File* file = nullptr;
  uint32_t shard = 0;
  uint64_t offset = 0;  // In the file.
};

struct Header {
  std::vector<Entry> entries;  // In byte order of key.
  std::map<std::string, std::string> metadata;

  // Set if some of the file's bytes belong to no tensor, which no writer leaves.
  std::optional<Problem> stray_bytes;
};

// Reads only the header, and may be pending. Fails if no tensor can be listed. A tensor that is
// wrongly described or cut off gets a problem, and costs the others nothing. The entries borrow
// `file`.
Result<Header> ReadHeader(const File& file);

// Such as "BF16". Empty for a dtype that the format lacks.
std::string TypeName(DType dtype);

struct NamedTensor {
  Bytes name;
  const WeightEntry* entry = nullptr;
};

// The header for these tensors, whose elements are to follow in the same order. Requires distinct
// names, and dtypes that have a TypeName().
std::string WriteHeader(const std::vector<NamedTensor>& tensors,
                        const std::map<std::string, std::string>& metadata);

}  // namespace loupe::safetensors
