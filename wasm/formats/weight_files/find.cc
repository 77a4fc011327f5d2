#include "formats/weight_files/find.h"

#include <algorithm>

#include "base/download_mark.h"
#include "base/text.h"
#include "formats/weight_files/candidates.h"
#include "formats/weight_files/held_file.h"
#include "formats/weight_files/limits.h"
#include "formats/weight_files/shard_index.h"
#include "io/plain_text.h"
#include "io/stub_file.h"
#include "model/weights/shard_numbering.h"

namespace loupe {
namespace {

bool IsNamedSafetensors(Bytes path) { return WeightEndingOf(path) == ".safetensors"; }

// Empty unless it is the index of some shards. None while its text has yet to be fetched.
std::optional<Paths> ShardsNamedBy(const std::string& index, Heads& heads) {
  if (!KindOfIndexName(index)) {
    const std::optional<Bytes> head = heads.Of(index);
    if (!head) return std::nullopt;
    if (head->find("weight_map") == Bytes::npos) return Paths{};
  }
  const std::optional<Bytes> content = heads.Of(index, kMaxShardIndexBytes);
  if (!content) return std::nullopt;
  std::string text;
  TextDecoder().Append(*content, text);
  return ParseShardIndex(index, text).value_or(ShardIndex{}).shards;
}

// By its name alone, for a shard that is missing or has lost its start.
std::optional<WeightFileKind> KindOfShardName(Bytes path) {
  const Bytes ending = WeightEndingOf(path);
  if (ending == ".safetensors") return WeightFileKind::kSafetensors;
  if (ending == ".bin" || ending == ".pt" || ending == ".pth") return WeightFileKind::kPyTorch;
  if (ending == ".h5") return WeightFileKind::kKeras;
  return std::nullopt;
}

// An index must not bring some other file along, which would then be shared with it.
std::optional<WeightFileKind> KindOfShard(const std::string& path, const Paths& paths,
                                          Heads& heads) {
  if (IsNamedSafetensors(path) || !paths.contains(path)) return KindOfShardName(path);
  const Bytes head = heads.Of(path).value_or("");
  if (head.empty() || StubFileProblem(path, head)) return KindOfShardName(path);
  return KindOfWeightFile(path, head);
}

// Adds the index's unit if its shards are of this kind. Notes them in `taken` whatever their kind.
void PlanSharded(WeightFileKind kind, const std::string& index, const Paths& paths, Heads& heads,
                 Paths& taken, Discovery& found) {
  const std::optional<Paths> shards = ShardsNamedBy(index, heads);
  if (!shards) return;
  std::map<WeightFileKind, std::vector<std::string>> by_kind;
  for (const std::string& shard : *shards) {
    const std::optional<WeightFileKind> its_kind = KindOfShard(shard, paths, heads);
    if (!its_kind) continue;
    std::vector<std::string>& present = by_kind[*its_kind];
    if (paths.contains(shard)) present.push_back(shard);
  }
  if (const auto named = KindOfIndexName(index); named && by_kind.empty()) by_kind[*named];
  const auto most =
      std::ranges::max_element(by_kind, {}, [](auto& of) { return of.second.size(); });
  if (most == by_kind.end()) return;
  taken.insert(most->second.begin(), most->second.end());
  if (most->first != kind) return;
  most->second.insert(most->second.begin(), index);
  found.units.push_back({UnitKind::kCheckpoint, index, most->second});
}

// A download that broke off may lack the index too. Then only the shards' names tell.
void NoteMissingShards(WeightFileKind kind, const std::vector<std::string>& loose, bool is_alone,
                       Discovery& found) {
  std::map<std::pair<std::string, uint32_t>, std::map<uint32_t, std::string>> sets;
  for (const std::string& path : loose) {
    const bool is_of_model =
        IsNamedSafetensors(path) || FileNameOf(path).starts_with("pytorch_model");
    if (!is_of_model || KindOfShardName(path) != kind) continue;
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
    if (!is_alone) found.lost.push_back(UnitKind::kCheckpoint);
  }
}

}  // namespace

void FindWeightFiles(WeightFileKind kind, TensorlessTest has_no_tensor, const Paths& paths,
                     Heads& heads, Discovery& found) {
  Paths taken;
  for (const std::string& path : paths) {
    if (!HasShardIndexName(path) || IsCacheMarker(path)) continue;
    PlanSharded(kind, path, paths, heads, taken, found);
  }
  std::vector<std::string> loose = FindWeightCandidates(paths, heads).paths;
  std::erase_if(loose, [&taken](const std::string& path) { return taken.contains(path); });
  NoteMissingShards(kind, loose, paths.size() == 1, found);
  for (const std::string& path : loose) {
    const std::optional<WeightFileKind> met = KindOfWeightFile(path, heads.Of(path).value_or(""));
    // A .safetensors file that is none is a checkpoint that was lost. Opening it says how.
    if (met ? met == kind && !has_no_tensor(path, heads)
            : kind == WeightFileKind::kSafetensors && IsNamedSafetensors(path)) {
      found.units.push_back({UnitKind::kCheckpoint, path, {path}});
    }
  }
}

void AddShards(const std::string& name, const Paths& neighbours, Heads& heads, Paths& companions) {
  if (!HasShardIndexName(name) || !neighbours.contains(name)) return;
  for (const std::string& shard : ShardsNamedBy(name, heads).value_or(Paths{})) {
    if (neighbours.contains(shard)) companions.insert(shard);
  }
}

bool ListsNothing(ListerMaker make_lister, const std::string& path, Bytes content) {
  const HeldFile file(path, {content});
  const Result<TensorListing> listing = make_lister(file)->List();
  return listing && listing->tensors.empty() && listing->problems.empty();
}

}  // namespace loupe
