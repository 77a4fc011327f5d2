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
  bool is_guess = false;  // A relative path led nowhere, and this has only its ending.
};

// `folder` is the config's, as ParentOf() gives it. A path of the writer's machine stands for the
// file with the longest same ending, counted from that folder or one above it.
std::optional<FoundPath> FindConfigPath(std::string_view written, std::string_view folder,
                                        const std::set<std::string>& paths);

// Where the checkpoint of a config that names none may lie, the likeliest first.
std::vector<std::string> CheckpointFoldersOf(std::string_view folder);

}  // namespace loupe
