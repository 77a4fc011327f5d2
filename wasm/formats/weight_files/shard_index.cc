#include "formats/weight_files/shard_index.h"

#include "base/download_mark.h"
#include "rpc/json.h"

namespace loupe {
namespace {

bool IsKerasIndexName(Bytes path) { return WithoutDownloadMark(path).ends_with(".weights.json"); }

}  // namespace

bool HasShardIndexName(Bytes path) {
  if (path.find(".json") == Bytes::npos) return false;
  return WithoutDownloadMark(path).ends_with(".index.json") || IsKerasIndexName(path) ||
         KindOfIndexName(path);
}

std::optional<WeightFileKind> KindOfIndexName(Bytes path) {
  const std::string name = WithoutDownloadMark(path.substr(path.rfind('/') + 1));
  if (!name.ends_with(".json")) return std::nullopt;
  if (name.find(".safetensors.index.") != Bytes::npos) return WeightFileKind::kSafetensors;
  if (name.find("pytorch_model.bin.index.") != Bytes::npos) return WeightFileKind::kPyTorch;
  return std::nullopt;
}

std::optional<ShardIndex> ParseShardIndex(Bytes index_path, Bytes text) {
  const std::string folder(index_path.substr(0, index_path.rfind('/') + 1));
  ShardIndex index;
  const auto add = [&](JsonIn shard) {
    const std::string name = shard.Text();
    return *index.shards.insert(folder + name.substr(name.starts_with("./") ? 2 : 0)).first;
  };
  JsonIn::Parse(text, [&](JsonIn root) {
    if (!root.is_object() || !root.Member("weight_map").is_object()) return;
    const JsonIn map = root.Member("weight_map");
    for (const std::string& key : map.Keys()) {
      const JsonIn named = map.Member(key);
      if (named.is_text()) index.map[key] = add(named);
      for (size_t i = 0; named.is_list() && i < named.size(); ++i) {
        if (named.At(i).is_text()) add(named.At(i));
      }
    }
  });
  if (index.shards.empty()) return std::nullopt;
  if (IsKerasIndexName(index_path)) index.map.clear();
  return index;
}

}  // namespace loupe
