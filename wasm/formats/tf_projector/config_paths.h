// Finds the files that a projector's config names among those of the opened folder. Nothing else
// can be the answer, so a config cannot reach outside it.
#pragma once

#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace loupe {

constexpr std::string_view kProjectorConfigName = "projector_config.pbtxt";

// "a/b/" for "a/b/c" and for "a/b/c/", and "" at the root.
std::string_view ParentOf(std::string_view path);

struct FoundPath {
  std::string path;
  bool is_guess = false;  // A relative path named no file, and this one only ends like it.
};

// Finds the file among `paths` that the config means by `written`, if any. `folder` is the
// config's, as ParentOf() gives it. An absolute path is one of the machine that wrote it, so it
// stands for the file that shares its longest ending, counted from `folder` or from a folder above.
std::optional<FoundPath> FindConfigPath(std::string_view written, std::string_view folder,
                                        const std::set<std::string>& paths);

// The folders in which to look for the checkpoint if the config names none, the likeliest first.
std::vector<std::string> CheckpointFoldersOf(std::string_view folder);

// Whether a projector may take its points from the checkpoint that this file lists: TensorFlow's
// index, or what the TensorBoard callback of Keras 3 saves for `embeddings_freq`.
bool IsProjectorCheckpoint(std::string_view path);

}  // namespace loupe
