// Hugging Face's safetensors. A checkpoint is one file, or an *.index.json and the shards that it
// names.
#include "formats/format.h"

#include <algorithm>

#include "base/download_mark.h"
#include "base/text.h"
#include "formats/safetensors/header.h"
#include "formats/safetensors/shards.h"
#include "formats/weights_reader.h"
#include "io/plain_text.h"
#include "io/stub_file.h"
#include "model/weights/shard_numbering.h"
#include "rpc/json.h"

namespace loupe {
namespace safetensors {
namespace {

// More than this in one folder are a data set, and each look costs a read.
constexpr size_t kMostMisnamedFiles = 1000;

bool HasOwnEnding(Bytes path) { return WithoutDownloadMark(path).ends_with(".safetensors"); }

// People save weights of any format under these.
bool HasOtherEnding(Bytes path) {
  const std::string plain = WithoutDownloadMark(path);
  for (const Bytes ending :
       {".pt", ".pth", ".ckpt", ".bin", ".tar", ".keras", ".h5", ".hdf5", ".npz"}) {
    if (plain.ends_with(ending)) return true;
  }
  return false;
}

// Hugging Face's cache notes a file that a repository lacks by an empty one of its name.
bool IsCacheMarker(const std::string& path) {
  return ("/" + path).find("/.no_exist/") != std::string::npos;
}

// Empty unless it is the index of some shards. None while its text has yet to be fetched.
std::optional<Paths> ShardsNamedBy(const std::string& index, Heads& heads) {
  if (!HasOwnIndexName(index)) {
    const std::optional<Bytes> head = heads.Of(index);
    if (!head) return std::nullopt;
    if (head->find("weight_map") == Bytes::npos) return Paths{};
  }
  const std::optional<Bytes> content = heads.Of(index, kMaxIndexBytes);
  if (!content) return std::nullopt;
  std::string text;
  TextDecoder().Append(*content, text);
  Paths shards;
  for (const auto& [key, shard] : ParseIndex(index, text).value_or(WeightMap{}))
    shards.insert(shard);
  return shards;
}

// Adds the index's unit if its shards are safetensors, and notes them in `taken`.
void PlanSharded(const std::string& index, const Paths& paths, Heads& heads, Paths& taken,
                 Discovery& found) {
  const std::optional<Paths> shards = ShardsNamedBy(index, heads);
  if (!shards || (shards->empty() && !HasOwnIndexName(index))) return;
  UnitPlan plan{UnitKind::kCheckpoint, index, {index}};
  bool is_ours = HasOwnIndexName(index);
  for (const std::string& shard : *shards) {
    // An index must not bring some other file along, which would then be shared with it.
    const bool exists = paths.contains(shard);
    if (!HasOwnEnding(shard) && !(exists && HeaderSize(heads.Of(shard).value_or("")))) continue;
    is_ours = true;
    if (exists) plan.files.push_back(shard);
  }
  if (!is_ours) return;
  taken.insert(plan.files.begin(), plan.files.end());
  found.units.push_back(std::move(plan));
}

// A download that broke off may lack the index too. Then only the shards' names tell.
void NoteMissingShards(const Paths& paths, const Paths& taken, Discovery& found) {
  std::map<std::pair<std::string, uint32_t>, std::map<uint32_t, std::string>> sets;
  for (const std::string& path : paths) {
    if (!HasOwnEnding(path) || taken.contains(path) || IsCacheMarker(path)) continue;
    if (const std::optional<ShardNumbering> name = NumberingOf(WithoutDownloadMark(path))) {
      sets[{name->rest, name->count}].emplace(name->number, path);
    }
  }
  for (const auto& [set, present] : sets) {
    if (present.size() >= set.second) continue;
    found.problems.push_back(
        {"missing_file", present.begin()->second, 0,
         "only " + WithCommas(present.size()) + " of this model's " + WithCommas(set.second) +
             " shards can be seen, and no index. Open the whole folder, or copy it again."});
    // Whoever opens a single file has asked about that alone.
    if (paths.size() > 1) found.lost.push_back(UnitKind::kCheckpoint);
  }
}

// Whether its header is sound, and has nothing but notes.
bool HasNoTensor(const std::string& path, uint32_t header_size, Heads& heads) {
  if (heads.Of(path).value_or("").find("\"data_offsets\"") != Bytes::npos) return false;
  const Bytes start = heads.Of(path, header_size + 1).value_or("");
  bool has_none = false;
  if (start.size() != header_size) return has_none;
  JsonIn::Parse(start.substr(kPrefixBytes), [&has_none](JsonIn root) {
    has_none = root.size() == (root.Member(kMetadataKey).is_object() ? 1 : 0);
  });
  return has_none;
}

void Find(const Paths& paths, Heads& heads, Discovery& found) {
  Paths taken;
  for (const std::string& path : paths) {
    if (HasIndexName(path) && !IsCacheMarker(path)) PlanSharded(path, paths, heads, taken, found);
  }
  NoteMissingShards(paths, taken, found);
  FolderNotices notices(found);
  std::map<std::string, size_t> misnamed_by_folder;
  for (const std::string& path : paths) {
    const bool is_named = HasOwnEnding(path);
    if (taken.contains(path) || IsCacheMarker(path) || (!is_named && !HasOtherEnding(path)))
      continue;
    if (!is_named && ++misnamed_by_folder[FolderOf(path)] > kMostMisnamedFiles) {
      notices.Add({"not_searched", path, 0,
                   "was not looked into, since its folder has over " +
                       WithCommas(kMostMisnamedFiles) +
                       " such files. Open it by itself if it holds weights."});
      continue;
    }
    const Bytes head = heads.Of(path).value_or("");
    const std::optional<uint32_t> size = HeaderSize(head);
    if (size && HasNoTensor(path, *size, heads)) continue;
    // A file of this ending that is none is a checkpoint that was lost. Opening it says how.
    if (size || is_named) {
      found.units.push_back({UnitKind::kCheckpoint, path, {path}});
    } else if (auto stub = StubFileProblem(path, head)) {
      found.problems.push_back(*stub);
    }
  }
}

void AddShards(const std::string& name, const Paths& neighbours, Heads& heads, Paths& companions) {
  if (!HasIndexName(name) || !neighbours.contains(name)) return;
  for (const std::string& shard : ShardsNamedBy(name, heads).value_or(Paths{})) {
    if (neighbours.contains(shard)) companions.insert(shard);
  }
}

}  // namespace
}  // namespace safetensors

extern const Format kSafetensorsFormat = {.name = "safetensors",
                                          .looks_for = "safetensors files",
                                          .find = safetensors::Find,
                                          .add_companions = safetensors::AddShards,
                                          .open = MakeReader<WeightsReader<safetensors::Open>>};

}  // namespace loupe
