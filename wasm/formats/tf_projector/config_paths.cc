#include "formats/tf_projector/config_paths.h"

#include <algorithm>

#include "base/download_mark.h"
#include "base/text.h"

namespace loupe {
namespace {

constexpr size_t kMostPathBytes = 4096;
constexpr size_t kMostPartsTried = 32;  // From the end, since each one makes the path anew.

// The parts that are left once "." and ".." have had their effect.
struct Parts {
  explicit Parts(std::string_view path) {
    for (const std::string_view part : Split(path, "/")) {
      if (part != "..") {
        if (!part.empty() && part != ".") names.push_back(part);
      } else if (names.empty()) {
        escapes = true;
      } else {
        names.pop_back();
      }
    }
  }

  std::string From(size_t first) const {
    std::string path;
    for (size_t i = first; i < names.size(); ++i) path.append(i > first ? "/" : "") += names[i];
    return path;
  }

  std::vector<std::string_view> names;
  bool escapes = false;
};

const std::string* ItselfOrDownload(const std::string& path, const std::set<std::string>& paths) {
  if (const auto itself = paths.find(path); itself != paths.end()) return &*itself;
  for (const std::string& stem : {path, path.substr(0, path.rfind('.'))}) {
    for (const char* opening : {" (", "("}) {
      const auto next = paths.lower_bound(stem + opening);
      if (next != paths.end() && WithoutDownloadMark(*next) == path) return &*next;
    }
  }
  return nullptr;
}

}  // namespace

std::string_view ParentOf(std::string_view path) {
  if (path.ends_with('/')) path.remove_suffix(1);
  return path.substr(0, path.rfind('/') + 1);
}

std::optional<FoundPath> FindConfigPath(std::string_view written, std::string_view folder,
                                        const std::set<std::string>& paths) {
  if (written.size() > kMostPathBytes) return std::nullopt;
  std::string path(written);
  std::replace(path.begin(), path.end(), '\\', '/');
  const bool is_absolute =
      path.starts_with('/') || path.starts_with("~/") || path.find(":/") != std::string::npos;
  if (!is_absolute) {
    const std::string joined = std::string(folder) + path;
    const Parts parts(joined);
    const std::string* found = parts.escapes ? nullptr : ItselfOrDownload(parts.From(0), paths);
    if (found != nullptr) return FoundPath{*found};
  }
  const Parts parts(path);
  const size_t count = parts.names.size();
  for (size_t first = count - std::min(count, kMostPartsTried); first < count; ++first) {
    for (std::string_view base = folder;; base = ParentOf(base)) {
      const std::string candidate = std::string(base) + parts.From(first);
      if (paths.contains(candidate)) return FoundPath{candidate, !is_absolute};
      // Further up, a bare name could be that of another run's file.
      if (base.empty() || !is_absolute || first + 1 == count) break;
    }
  }
  return std::nullopt;
}

bool IsProjectorCheckpoint(std::string_view path) {
  return path.ends_with(".index") ||
         (path.ends_with(".weights.h5") &&
          path.substr(ParentOf(path).size()).starts_with("keras_embedding."));
}

std::vector<std::string> CheckpointFoldersOf(std::string_view folder) {
  // TensorFlow 1 could also write the config among a run's plugin assets.
  const std::string_view parent = ParentOf(folder);
  if (parent == "plugins/" || parent.ends_with("/plugins/")) folder = ParentOf(parent);
  // Keras saves its embeddings in "train".
  return {std::string(folder), std::string(folder) + "train/", std::string(ParentOf(folder))};
}

}  // namespace loupe
