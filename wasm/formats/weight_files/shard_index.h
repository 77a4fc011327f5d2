// The JSON that names the shards of a checkpoint: Hugging Face's *.index.json, for safetensors or
// PyTorch's files, and Keras's *.weights.json.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>

#include "formats/weight_files/kind.h"

namespace loupe {

// Whether it is named like such an index, as the files of other programs may be too.
bool HasShardIndexName(Bytes path);

// The format that the name of an index leaves no doubt of: "model.safetensors.index.json", or with
// a variant "pytorch_model.bin.index.fp16.json".
std::optional<WeightFileKind> KindOfIndexName(Bytes path);

// The path of each tensor's shard, by the tensor's key.
using WeightMap = std::map<std::string, std::string>;

// Paths are joined to the folder of the index. They are only names, to be looked up among those of
// the opened folder.
struct ShardIndex {
  std::set<std::string> shards;
  WeightMap map;  // Empty for Keras, whose index names groups and not tensors.
};

// Returns nullopt unless `text` is JSON with a "weight_map".
std::optional<ShardIndex> ParseShardIndex(Bytes index_path, Bytes text);

}  // namespace loupe
