#include "formats/unread_weights.h"

#include "formats/weight_files/candidates.h"
#include "formats/weight_files/kind.h"
#include "io/stub_file.h"

namespace loupe {
namespace {

// "model.ckpt" or "model.ckpt-100", or any name that has a meta graph beside it.
bool IsNamedAsOldCheckpoint(const std::string& path, const Paths& paths) {
  const std::string_view name = FileNameOf(path);
  const size_t mark = name.rfind(".ckpt");
  return (mark != Bytes::npos && name.find('.', mark + 1) == Bytes::npos) ||
         (!name.empty() && paths.contains(path + ".meta"));
}

// It is a table that begins with the empty key, perhaps after a few bytes of Snappy's.
bool IsTable(Bytes head) {
  return !head.starts_with("PK") && head.substr(0, 10).find(Bytes("\0\0", 2)) != Bytes::npos;
}

// None if it has none of the names of weights, or is in a format that is read and has no tensor.
std::optional<Problem> WhyUnread(const std::string& path, const Paths& paths, Bytes head) {
  const auto notice = [&path](const char* message) {
    return Problem{"unsupported_format", path, 0, message};
  };
  const Bytes ending = WeightEndingOf(path);
  if (KindOfWeightFile(path, head)) {
    if (!ending.empty()) return std::nullopt;
    return notice("seems to hold weights, but is read only if its name ends in .ckpt or the like.");
  }
  if (IsNamedAsOldCheckpoint(path, paths) && IsTable(head)) {
    return notice("a single-file checkpoint of TensorFlow 0.x is not supported.");
  }
  if (auto stub = StubFileProblem(path, head); stub && !ending.empty()) return stub;
  // An .npz without arrays is the last.
  if (ending.empty() || ending == ".bin" || ending == ".tar" || head.starts_with("PK\5\6")) {
    return std::nullopt;
  }
  if (head.empty()) return notice("is empty or cannot be read, as when a job dies while it saves.");
  return notice(
      "is named like a checkpoint, but was not written by torch.save, Keras, NumPy or safetensors, "
      "or its start is damaged.");
}

}  // namespace

void ReportUnreadWeights(const Paths& paths, Heads& heads, Discovery& found) {
  Paths known;
  for (const UnitPlan& unit : found.units) known.insert(unit.files.begin(), unit.files.end());
  for (const Problem& problem : found.problems) known.insert(problem.path);
  WeightCandidates candidates = FindWeightCandidates(paths, heads);
  for (const std::string& path : paths) {
    if (WeightEndingOf(path).empty() && IsNamedAsOldCheckpoint(path, paths)) {
      candidates.paths.push_back(path);
    }
  }
  FolderNotices notices(found);
  for (const std::string& path : candidates.paths) {
    const std::optional<Bytes> head = known.contains(path) ? std::nullopt : heads.Of(path);
    if (!head) continue;
    if (std::optional<Problem> problem = WhyUnread(path, paths, *head)) notices.Add(*problem);
  }
  for (Problem& problem : candidates.passed_over) {
    if (!known.contains(problem.path)) found.problems.push_back(std::move(problem));
  }
}

Paths TarsOfWeights(const std::vector<FileHead>& heads) {
  Paths paths;
  for (const FileHead& head : heads) {
    if (WeightEndingOf(head.path) == ".tar" && KindOfWeightFile(head.path, head.bytes.bytes)) {
      paths.insert(head.path);
    }
  }
  return paths;
}

}  // namespace loupe
