// Each of these adds the units of one kind to a Discovery, in order of name.
#pragma once

#include <map>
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

void FindCheckpoints(const Paths& paths, const Heads& heads, Discovery& found);
void FindModels(const Paths& paths, const Heads& heads, Discovery& found);
void FindProjectors(const Paths& paths, const Heads& heads, Discovery& found);

}  // namespace loupe
