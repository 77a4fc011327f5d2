// A safetensors checkpoint as Weights: one file, or the shards that an index in JSON names.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "model/weights/weights.h"

namespace loupe::safetensors {

constexpr uint32_t kMaxIndexBytes = 64 << 20;

// Whether it is named like the index of shards in any format, and like that of safetensors:
// "model.safetensors.index.json", or with a variant "model.safetensors.index.fp16.json".
bool HasIndexName(Bytes path);
bool HasOwnIndexName(Bytes path);

// The path of each tensor's shard, by the tensor's key.
using WeightMap = std::map<std::string, std::string>;

// Returns nullopt unless `text` is JSON with a "weight_map". Paths are joined to the folder of
// `index_path`. They are only names, to be looked up among those of the opened folder.
std::optional<WeightMap> ParseIndex(Bytes index_path, Bytes text);

// `files` are one safetensors file, or an index and those of its shards that exist. Reads only the
// index and the headers, and may be pending. A shard that cannot be read costs only its tensors.
// The result borrows the files.
Result<std::unique_ptr<Weights>> Open(const std::vector<const File*>& files);

}  // namespace loupe::safetensors
