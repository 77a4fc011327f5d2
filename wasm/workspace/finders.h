// Each of these adds the units of one kind to a Discovery, in order of name.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>

#include "base/bytes.h"
#include "workspace/discovery.h"

namespace loupe {

using Paths = std::set<std::string>;

// By path. A finder that lacks one adds the path to `wanted_heads`, and is then called again.
using Heads = std::map<Bytes, Bytes>;

inline std::string_view FileNameOf(std::string_view path) {
  return path.substr(path.rfind('/') + 1);
}

inline std::string FolderOf(std::string_view path) {
  const size_t slash = path.rfind('/');
  return slash == std::string_view::npos ? "." : std::string(path.substr(0, slash));
}

// Nothing if it has yet to be fetched.
inline std::optional<Bytes> HeadOf(const std::string& path, const Heads& heads, Discovery& found) {
  if (const auto head = heads.find(path); head != heads.end()) return head->second;
  found.wanted_heads.push_back(path);
  return std::nullopt;
}

// `gzip --keep` leaves both, and they would give every record twice.
inline bool HasPlainTwin(const std::string& path, const Paths& paths) {
  return path.ends_with(".gz") && paths.contains(path.substr(0, path.rfind('.')));
}

void FindRuns(const Paths& paths, const Heads& heads, Discovery& found);
void FindDumps(const Paths& paths, const Heads& heads, Discovery& found);
void FindCheckpoints(const Paths& paths, const Heads& heads, Discovery& found);
void FindModels(const Paths& paths, const Heads& heads, Discovery& found);
void FindProjectors(const Paths& paths, const Heads& heads, Discovery& found);

}  // namespace loupe
