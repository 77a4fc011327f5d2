#include <algorithm>

#include "checkpoint/bundle.h"
#include "workspace/finders.h"

namespace loupe {
namespace {

constexpr std::string_view kIndexSuffix = ".index";
constexpr const char* kKeras = "a Keras file";
constexpr const char* kHdf5 = "an HDF5 file, as Keras writes,";
constexpr const char* kPyTorch = "a PyTorch file";

// Nothing if it has yet to be fetched.
std::optional<Bytes> HeadOf(const std::string& path, const Heads& heads, Discovery& found) {
  if (const auto head = heads.find(path); head != heads.end()) return head->second;
  found.wanted_heads.push_back(path);
  return std::nullopt;
}

// An index begins with the empty key, whose value begins with the number of shards.
bool BeginsLikeIndex(Bytes head) {
  return head.size() > 3 && head[0] == 0 && head[1] == 0 && head[2] > 0 && head[3] == 8;
}

void PlanCheckpoint(const std::string& index, const Paths& paths, const Heads& heads,
                    std::map<std::string, UnitPlan>& plans, Discovery& found) {
  const std::string prefix = index.substr(0, index.size() - kIndexSuffix.size());
  UnitPlan plan{UnitKind::kCheckpoint, prefix.empty() ? "." : prefix, {index}};
  const std::string stem = prefix + ".data-";
  for (auto path = paths.lower_bound(stem); path != paths.end() && path->starts_with(stem);
       ++path) {
    const std::optional<ShardName> shard = ParseShardPath(*path);
    if (shard && shard->prefix == prefix) plan.files.push_back(*path);
  }
  // Many programs call something an index.
  if (plan.files.size() == 1 && !BeginsLikeIndex(HeadOf(index, heads, found).value_or(""))) return;
  const std::string state = index.substr(0, index.rfind('/') + 1) + "checkpoint";
  if (paths.contains(state)) plan.files.push_back(state);
  plans[plan.name] = plan;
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

}  // namespace

void FindCheckpoints(const Paths& paths, const Heads& heads, Discovery& found) {
  std::map<std::string, UnitPlan> plans;
  Paths lost_indexes;
  std::map<std::pair<std::string, const char*>, size_t> others;  // By folder and format.
  for (const std::string& path : paths) {
    if (path.ends_with(kIndexSuffix)) {
      PlanCheckpoint(path, paths, heads, plans, found);
    } else if (const std::optional<ShardName> shard = ParseShardPath(path)) {
      const std::string index = std::string(shard->prefix).append(kIndexSuffix);
      if (paths.contains(index) || !lost_indexes.insert(index).second) continue;
      found.problems.push_back({"missing_file", index, 0,
                                "this index is missing, and the checkpoint's data files cannot be "
                                "read without it. Open the whole folder."});
    } else if (const char* format = OtherFormat(path, paths, heads, found)) {
      const auto [first, is_new] =
          others.try_emplace({FolderOf(path), format}, found.problems.size());
      if (is_new) {
        found.problems.push_back({"unsupported_format", path, 0,
                                  std::string(format) +
                                      " is not supported. The checkpoints that "
                                      "can be read have an .index file and .data files.",
                                  0});
      }
      ++found.problems[first->second].count;
    }
  }
  for (auto& [name, plan] : plans) found.units.push_back(std::move(plan));
}

}  // namespace loupe
