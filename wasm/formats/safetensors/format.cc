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

bool IsOurIndex(Bytes path) {
  return WithoutDownloadMark(path).ends_with(".safetensors.index.json");
}

// Empty unless it is the index of some shards. None while its text has yet to be fetched.
std::optional<Paths> ShardsNamedBy(const std::string& index, Heads& heads) {
  if (!IsOurIndex(index)) {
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
  if (!shards || (shards->empty() && !IsOurIndex(index))) return;
  UnitPlan plan{UnitKind::kCheckpoint, index, {index}};
  bool is_ours = IsOurIndex(index);
  for (const std::string& shard : *shards) {
    const bool exists = shard != index && paths.contains(shard);
    if (exists) plan.files.push_back(shard);
    is_ours =
        is_ours || HasOwnEnding(shard) || (exists && HeaderSize(heads.Of(shard).value_or("")));
  }
  if (!is_ours) return;
  taken.insert(plan.files.begin(), plan.files.end());
  found.units.push_back(std::move(plan));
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
    if (HasIndexName(path)) PlanSharded(path, paths, heads, taken, found);
  }
  FolderNotices notices(found);
  std::map<std::string, size_t> misnamed_by_folder;
  for (const std::string& path : paths) {
    const bool is_named = HasOwnEnding(path);
    if (taken.contains(path) || (!is_named && !HasOtherEnding(path))) continue;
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
