// TensorFlow's checkpoints: PREFIX.index, its data files, and the folder's state file.
#include <algorithm>

#include "base/download_mark.h"
#include "formats/copies.h"
#include "formats/format.h"
#include "formats/tf_bundle/bundle.h"
#include "formats/tf_bundle/checkpoint.h"
#include "formats/weights_reader.h"
#include "io/stub_file.h"

namespace loupe {
namespace {

constexpr std::string_view kIndexSuffix = ".index";

// An index begins with the empty key, whose value begins with the number of shards.
bool BeginsLikeIndex(Bytes head) {
  // Snappy puts the block's length and that of a literal first.
  constexpr size_t kMostSnappyBytes = 8;
  const size_t at = head.substr(0, kMostSnappyBytes + 2).find(Bytes("\0\0", 2));
  return at != Bytes::npos && head.size() > at + 3 && head[at + 2] > 0 && head[at + 3] == 8;
}

std::string PrefixOf(const std::string& index) { return index.substr(0, index.rfind('.')); }

// Downloads of one name may be different checkpoints, so a file goes with the index of its own
// number. Failing that, an index takes one whose number no other index has.
const std::string* CompanionOf(uint32_t number, const Copies& indexes, const Copies& copies) {
  if (const auto same = copies.find(number); same != copies.end()) return &same->second;
  for (const auto& [other, path] : copies) {
    if (!indexes.contains(other)) return &path;
  }
  return nullptr;
}

// `name` is that of the index before any download.
UnitPlan PlanCheckpoint(const std::string& name, uint32_t number, const CopiesByName& files) {
  const Copies& indexes = files.at(name);
  const std::string& index = indexes.at(number);
  const std::string prefix = PrefixOf(name);
  UnitPlan plan{UnitKind::kCheckpoint, PrefixOf(index), {index}};
  if (!index.ends_with(kIndexSuffix) && indexes.size() > 1) plan.name = index;
  if (plan.name.empty()) plan.name = ".";
  const std::string stem = prefix + ".data-";
  for (auto file = files.lower_bound(stem); file != files.end() && file->first.starts_with(stem);
       ++file) {
    const std::optional<ShardName> shard = ParseShardPath(file->first);
    if (!shard || shard->prefix != prefix) continue;
    if (const auto* path = CompanionOf(number, indexes, file->second)) plan.files.push_back(*path);
  }
  return plan;
}

void AddStateFile(const CopiesByName& files, UnitPlan& plan) {
  const std::string& index = plan.files[0];
  const auto state = files.find(index.substr(0, index.rfind('/') + 1) + "checkpoint");
  if (state != files.end()) plan.files.push_back(state->second.rbegin()->second);
}

bool IsPartOfCheckpoint(const std::string& name) {
  return name.ends_with(kIndexSuffix) || FileNameOf(name) == "checkpoint" || ParseShardPath(name);
}

// Names the index of each data file that no checkpoint took.
void ReportStrays(const CopiesByName& files, const Paths& taken, Discovery& found) {
  Paths lost_indexes;
  for (const auto& [name, copies] : files) {
    const std::optional<ShardName> shard = ParseShardPath(name);
    if (!shard) continue;
    const auto is_taken = [&taken](const auto& copy) { return taken.contains(copy.second); };
    const auto used = std::find_if(copies.begin(), copies.end(), is_taken);
    const std::string index = std::string(shard->prefix).append(kIndexSuffix);
    if (used != copies.end()) {
      for (const auto& copy : copies) {
        if (!is_taken(copy)) found.problems.push_back(OtherCopy(copy.second, used->second));
      }
    } else if (lost_indexes.insert(index).second) {
      found.lost.push_back(UnitKind::kCheckpoint);
      found.problems.push_back({"missing_file", index, 0,
                                "this index is missing, and the checkpoint's data files cannot be "
                                "read without it. Open the whole folder."});
    }
  }
}

// TensorFlow writes NAME.tempstateNUMBER, and renames it when it is complete.
bool IsUnfinished(const std::string& path) {
  return IsPartOfCheckpoint(path.substr(0, path.rfind(".tempstate")));
}

void FindCheckpoints(const Paths& paths, Heads& heads, Discovery& found) {
  CopiesByName files;
  FolderNotices notices(found);
  for (const std::string& path : paths) {
    if (IsPartOfCheckpoint(WithoutDownloadMark(path))) {
      AddCopy(path, path, files);
    } else if (IsUnfinished(path)) {
      notices.Add({"unfinished", path, 0,
                   "is part of a checkpoint that is still being saved, or whose job died "
                   "meanwhile. It was not read."});
    }
  }
  std::map<std::string, UnitPlan> plans;
  Paths taken;
  for (const auto& [name, indexes] : files) {
    if (!name.ends_with(kIndexSuffix)) continue;
    for (const auto& [number, index] : indexes) {
      UnitPlan plan = PlanCheckpoint(name, number, files);
      // Many programs call something an index.
      if (plan.files.size() == 1) {
        const Bytes head = heads.Of(index).value_or("");
        if (!BeginsLikeIndex(head) && !StubFileProblem(index, head)) continue;
      }
      taken.insert(plan.files.begin(), plan.files.end());
      AddStateFile(files, plan);
      plans[plan.name] = plan;
    }
  }
  ReportStrays(files, taken, found);
  for (auto& [name, plan] : plans) found.units.push_back(std::move(plan));
}

// The part of a checkpoint's file name that all its files share. None for any other file.
std::optional<std::string> StemOf(Bytes plain) {
  if (const std::optional<ShardName> shard = ParseShardPath(plain))
    return std::string(shard->prefix);
  if (!plain.ends_with(kIndexSuffix)) return std::nullopt;
  return std::string(plain.substr(0, plain.size() - kIndexSuffix.size()));
}

// A state file stands for every checkpoint beside it, and a name that is no file for a prefix.
void AddRestOfCheckpoint(const std::string& name, const Paths& neighbours, Heads& /*heads*/,
                         Paths& companions) {
  const std::string plain = WithoutDownloadMark(name);
  const bool is_file = neighbours.contains(name);
  if (is_file && plain == "checkpoint") {
    for (const std::string& path : neighbours) {
      if (StemOf(WithoutDownloadMark(path))) companions.insert(path);
    }
    return;
  }
  const std::optional<std::string> stem = is_file ? StemOf(plain) : plain;
  if (!stem) return;
  Paths own;
  AddSameDownload(
      name, neighbours, [&stem](Bytes path) { return StemOf(path) == stem; }, own);
  if (own.empty()) return;
  AddSameDownload(
      name, neighbours, [](Bytes path) { return path == "checkpoint"; }, own);
  companions.merge(own);
}

}  // namespace

extern const Format kBundleFormat = {.name = "tensorflow",
                                     .looks_for = "TensorFlow's checkpoints (*.index)",
                                     .find = FindCheckpoints,
                                     .add_companions = AddRestOfCheckpoint,
                                     .open = MakeReader<WeightsReader<OpenCheckpoint>>,
                                     .has_checksummed_tensors = true};

}  // namespace loupe
