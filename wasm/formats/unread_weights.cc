#include "formats/unread_weights.h"

namespace loupe {
namespace {

constexpr const char* kKeras = "a Keras file";
constexpr const char* kHdf5 = "an HDF5 file, as Keras writes,";
constexpr const char* kPyTorch = "a PyTorch file";

// Null if it is none of them.
const char* UnreadFormatOf(const std::string& path, const Paths& paths, Heads& heads) {
  const std::string_view name = FileNameOf(path);
  if (name.ends_with(".keras")) return kKeras;
  if (name.ends_with(".h5") || name.ends_with(".hdf5")) return kHdf5;
  if (name.ends_with(".pt") || name.ends_with(".pth")) return kPyTorch;
  const size_t mark = name.rfind(".ckpt");
  const bool has_its_name = mark != Bytes::npos && name.find('.', mark + 1) == Bytes::npos;
  if (name.empty() || (!has_its_name && !paths.contains(path + ".meta"))) return nullptr;
  const Bytes head = heads.Of(path).value_or("");
  if (head.starts_with("PK") || head.starts_with("\x80\x02")) return kPyTorch;
  if (head.starts_with("\x89HDF")) return kHdf5;
  // It is a table that begins with the empty key, perhaps after a few bytes of Snappy's.
  const bool is_table = head.substr(0, 10).find(Bytes("\0\0", 2)) != Bytes::npos;
  return is_table ? "a single-file checkpoint of TensorFlow 0.x" : nullptr;
}

}  // namespace

void ReportUnreadWeights(const Paths& paths, Heads& heads, Discovery& found) {
  Paths known;
  for (const UnitPlan& unit : found.units) known.insert(unit.files.begin(), unit.files.end());
  for (const Problem& problem : found.problems) known.insert(problem.path);
  FolderNotices notices(found);
  for (const std::string& path : paths) {
    const char* format = known.contains(path) ? nullptr : UnreadFormatOf(path, paths, heads);
    if (format == nullptr) continue;
    notices.Add({"unsupported_format", path, 0,
                 std::string(format) +
                     " is not supported. The checkpoints that can be read are safetensors files, "
                     "and TensorFlow's with an .index file and .data files."});
  }
}

}  // namespace loupe
