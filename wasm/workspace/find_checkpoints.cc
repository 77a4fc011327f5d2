#include <algorithm>

#include "base/download_mark.h"
#include "checkpoint/bundle.h"
#include "workspace/copies.h"
#include "workspace/finders.h"

namespace loupe {
namespace {

constexpr std::string_view kIndexSuffix = ".index";
constexpr const char* kKeras = "a Keras file";
constexpr const char* kHdf5 = "an HDF5 file, as Keras writes,";
constexpr const char* kPyTorch = "a PyTorch file";

// An index begins with the empty key, whose value begins with the number of shards.
bool BeginsLikeIndex(Bytes head) {
  return head.size() > 3 && head[0] == 0 && head[1] == 0 && head[2] > 0 && head[3] == 8;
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
      found.problems.push_back({"missing_file", index, 0,
                                "this index is missing, and the checkpoint's data files cannot be "
                                "read without it. Open the whole folder."});
    }
  }
}

// What a file of weights in another format is, or null.
const char* OtherFormat(const std::string& path, const Paths& paths, const Heads& heads,
                        Discovery& found) {
  const std::string_view name = FileNameOf(path);
  if (name.ends_with(".keras")) return kKeras;
  if (name.ends_with(".h5") || name.ends_with(".hdf5")) return kHdf5;
  if (name.ends_with(".pt") || name.ends_with(".pth")) return kPyTorch;
  const size_t mark = name.rfind(".ckpt");
  const bool has_its_name = mark != Bytes::npos && name.find('.', mark + 1) == Bytes::npos;
  if (name.empty() || (!has_its_name && !paths.contains(path + ".meta"))) return nullptr;
  const Bytes head = HeadOf(path, heads, found).value_or("");
  if (head.starts_with("PK") || head.starts_with("\x80\x02")) return kPyTorch;
  if (head.starts_with("\x89HDF")) return kHdf5;
  // It is a table that begins with the empty key, perhaps after a few bytes of Snappy's.
  const bool is_table = head.substr(0, 10).find(Bytes("\0\0", 2)) != Bytes::npos;
  return is_table ? "a single-file checkpoint of TensorFlow 0.x" : nullptr;
}

// Its count is 0.
std::optional<Problem> WhyPassedOver(const std::string& path, const Paths& paths,
                                     const Heads& heads, Discovery& found) {
  // TensorFlow writes NAME.tempstateNUMBER, and renames it when it is complete.
  if (IsPartOfCheckpoint(path.substr(0, path.rfind(".tempstate")))) {
    return Problem{"unfinished", path, 0,
                   "is part of a checkpoint that is still being saved, or whose job died "
                   "meanwhile. It was not read.",
                   0};
  }
  const char* format = OtherFormat(path, paths, heads, found);
  if (format == nullptr) return std::nullopt;
  return Problem{"unsupported_format", path, 0,
                 std::string(format) +
                     " is not supported. The checkpoints that can be read have an .index file and "
                     ".data files.",
                 0};
}

}  // namespace

void FindCheckpoints(const Paths& paths, const Heads& heads, Discovery& found) {
  CopiesByName files;
  std::map<std::pair<std::string, std::string>, size_t> others;  // By folder and message.
  for (const std::string& path : paths) {
    if (IsPartOfCheckpoint(WithoutDownloadMark(path))) {
      AddCopy(path, path, files);
    } else if (std::optional<Problem> problem = WhyPassedOver(path, paths, heads, found)) {
      const auto [first, is_new] =
          others.try_emplace({FolderOf(path), problem->message}, found.problems.size());
      if (is_new) found.problems.push_back(std::move(*problem));
      ++found.problems[first->second].count;
    }
  }
  std::map<std::string, UnitPlan> plans;
  Paths taken;
  for (const auto& [name, indexes] : files) {
    if (!name.ends_with(kIndexSuffix)) continue;
    for (const auto& [number, index] : indexes) {
      UnitPlan plan = PlanCheckpoint(name, number, files);
      // Many programs call something an index.
      if (plan.files.size() == 1 && !BeginsLikeIndex(HeadOf(index, heads, found).value_or(""))) {
        continue;
      }
      taken.insert(plan.files.begin(), plan.files.end());
      AddStateFile(files, plan);
      plans[plan.name] = plan;
    }
  }
  ReportStrays(files, taken, found);
  std::sort(found.problems.begin(), found.problems.end(),
            [](const Problem& a, const Problem& b) { return a.path < b.path; });
  for (auto& [name, plan] : plans) found.units.push_back(std::move(plan));
}

}  // namespace loupe
