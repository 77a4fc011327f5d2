// macOS adds a namesake of every file to archives and to foreign disks, which holds none of its
// data.
#pragma once

#include <string_view>

namespace loupe {

inline bool IsMacSidecar(std::string_view path) {
  return path.substr(path.rfind('/') + 1).starts_with("._") || path.starts_with("__MACOSX/") ||
         path.find("/__MACOSX/") != std::string_view::npos;
}

}  // namespace loupe
