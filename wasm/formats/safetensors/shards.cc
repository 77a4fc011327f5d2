#include "formats/safetensors/shards.h"

#include <algorithm>
#include <set>

#include "base/diagnostics.h"
#include "base/download_mark.h"
#include "base/text.h"
#include "formats/safetensors/header.h"
#include "io/plain_text.h"
#include "rpc/json.h"

namespace loupe::safetensors {
namespace {

class Shards final : public Weights {
 public:
  explicit Shards(const File& first) {
    path = first.path();
    separator = '.';
  }

  // With a `map`, a key that several shards have is taken from the one that it names.
  void Add(Header header, uint32_t shard, const WeightMap* map = nullptr) {
    metadata.merge(header.metadata);
    if (header.stray_bytes) Lack("the header does not match the file", *header.stray_bytes);
    for (Entry& entry : header.entries) {
      entry.shard = shard;
      const auto [place, is_new] = stored_.try_emplace(entry.key, entry);
      if (is_new || map == nullptr) continue;
      const auto named = map->find(entry.key);
      const std::string other = place->second.file->path();
      if (named != map->end() && named->second == entry.file->path()) place->second = entry;
      Report({"duplicate_key", entry.file->path(), 0,
              "tensor " + Quoted(entry.key) + " is in " + Quoted(other) + " too. That of " +
                  Quoted(place->second.file->path()) + " is shown."});
    }
  }

  bool Has(const std::string& key) const { return stored_.contains(key); }
  void Report(Problem problem) { diagnostics_.Report(std::move(problem)); }

  void Lack(const std::string& why, Problem problem) {
    if (!why_incomplete) why_incomplete = why;
    Report(std::move(problem));
  }

  void Finish() {
    for (const auto& [key, entry] : stored_) {
      entries.emplace_back(entry);
      if (entry.problem) {
        Report(*entry.problem);
      } else if (entry.has_unknown_dtype()) {
        Report({"unsupported_dtype", entry.file->path(), 0,
                "tensor " + Quoted(key) + " has unsupported dtype " + entry.dtype_name() +
                    ". Its shape is shown without values."});
      }
    }
    problems = diagnostics_.problems();
  }

  TensorStorage StorageOf(const WeightEntry& entry) const override {
    const auto& stored = static_cast<const Entry&>(entry);
    return {.files = {stored.file}, .start = {stored.shard, stored.offset}};
  }

 private:
  Result<Tensor> ReadRange(const WeightEntry& entry, uint64_t first,
                           uint64_t count) const override {
    const auto& stored = static_cast<const Entry&>(entry);
    const uint64_t width = InfoOf(entry.dtype).bytes;
    SharedBytes elements;
    if (count > 0) {
      ASSIGN_OR_RETURN(elements, stored.file->Read(stored.offset + first * width, count * width));
    }
    return Tensor::OfFixedWidth(entry.dtype, {static_cast<int64_t>(count)}, std::move(elements));
  }

  std::map<std::string, Entry> stored_;
  Diagnostics diagnostics_;
};

// None while a read is pending, after it has asked for every header.
std::optional<std::map<std::string, Result<Header>>> ReadHeaders(
    const std::vector<const File*>& files) {
  std::map<std::string, Result<Header>> headers;
  bool is_pending = false;
  for (size_t i = 1; i < files.size(); ++i) {
    Result<Header> header = ReadHeader(*files[i]);
    is_pending |= !header && IsPending(header.problem());
    headers.emplace(files[i]->path(), std::move(header));
  }
  if (is_pending) return std::nullopt;
  return headers;
}

Result<std::unique_ptr<Weights>> OpenSharded(const std::vector<const File*>& files) {
  const File& index = *files.front();
  const Result<std::string> text = ReadText(index, kMaxIndexBytes);
  auto headers = ReadHeaders(files);
  if (!text) return text.problem();
  if (!headers) return Pending();
  const std::optional<WeightMap> map = ParseIndex(index.path(), *text);
  if (!map)
    return Problem{"bad_index", index.path(), 0,
                   "it is not JSON, or has no weight_map. Copy it again."};

  std::set<std::string> named;
  for (const auto& [key, shard] : *map) named.insert(shard);
  auto shards = std::make_unique<Shards>(index);
  std::set<std::string> unread;
  for (const std::string& path : named) {
    const auto header = headers->find(path);
    if (header != headers->end() && header->second) {
      shards->Add(header->second.Take(), shards->shard_count, &*map);
    } else {
      unread.insert(path);
      shards->Report(header != headers->end()
                         ? header->second.problem()
                         : Problem{"missing_file", path, 0,
                                   "this shard is missing or is no safetensors file, so its "
                                   "tensors are not listed. Open the "
                                   "whole folder, or copy it again."});
    }
    ++shards->shard_count;
  }
  if (!unread.empty()) {
    shards->why_incomplete =
        WithCommas(unread.size()) + " of " + Counted(named.size(), "shard") + " cannot be read";
  }
  for (const auto& [key, shard] : *map) {
    if (unread.contains(shard) || shards->Has(key)) continue;
    shards->Lack("the index names tensors that no shard has",
                 {"bad_index", index.path(), 0,
                  "it names tensor " + Quoted(key) + ", which " + Quoted(shard) +
                      " lacks. The files may be of different saves; copy them all again."});
  }
  shards->Finish();
  return {std::move(shards)};
}

}  // namespace

bool HasIndexName(Bytes path) {
  const std::string plain = WithoutDownloadMark(path);
  return plain.ends_with(".index.json") || HasOwnIndexName(plain);
}

bool HasOwnIndexName(Bytes path) {
  const std::string plain = WithoutDownloadMark(path);
  return plain.ends_with(".json") &&
         plain.find(".safetensors.index.", plain.rfind('/') + 1) != std::string::npos;
}

std::optional<WeightMap> ParseIndex(Bytes index_path, Bytes text) {
  const std::string folder(index_path.substr(0, index_path.rfind('/') + 1));
  WeightMap map;
  JsonIn::Parse(text, [&](JsonIn root) {
    if (!root.is_object() || !root.Member("weight_map").is_object()) return;
    const JsonIn shards = root.Member("weight_map");
    for (const std::string& key : shards.Keys()) {
      if (!shards.Member(key).is_text()) continue;
      const std::string name = shards.Member(key).Text();
      map[key] = folder + name.substr(name.starts_with("./") ? 2 : 0);
    }
  });
  if (map.empty()) return std::nullopt;
  return map;
}

Result<std::unique_ptr<Weights>> Open(const std::vector<const File*>& files) {
  if (HasIndexName(files.front()->path())) return OpenSharded(files);
  if (files.size() > 1) {
    return Problem{"missing_file", files[0]->path(), 0, "the index of its shards cannot be read."};
  }
  ASSIGN_OR_RETURN(Header header, ReadHeader(*files[0]));
  auto only = std::make_unique<Shards>(*files[0]);
  only->shard_count = 1;
  only->Add(std::move(header), 0);
  only->Finish();
  return {std::move(only)};
}

}  // namespace loupe::safetensors
