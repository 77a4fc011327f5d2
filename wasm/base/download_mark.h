// A browser adds a number to a download whose name is taken: "a (1).index", "a(1).index" or
// "a.index (1)". This "download mark" must be removed before a file is recognised by its name.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace loupe {

struct MarkedPath {
  std::string plain;  // The path without the mark.
  uint32_t copy = 0;  // The mark's number, or 0 if there is no mark.
};

// Only the file's own name is looked at, and not those of its folders.
inline MarkedPath SplitDownloadMark(std::string_view path) {
  constexpr size_t kMostDigits = 3;
  const size_t name = path.rfind('/') + 1;
  const size_t open = path.rfind('(');
  if (open == std::string_view::npos || open <= name) return {std::string(path)};
  size_t close = open + 1;
  uint32_t copy = 0;
  while (close < path.size() && close <= open + kMostDigits && path[close] >= '0' &&
         path[close] <= '9') {
    copy = copy * 10 + static_cast<uint32_t>(path[close++] - '0');
  }
  const std::string_view rest = path.substr(close);
  if (copy == 0 || (rest != ")" && !rest.starts_with(")."))) return {std::string(path)};
  const std::string_view before = path.substr(0, open - (path[open - 1] == ' ' ? 1 : 0));
  return {std::string(before).append(rest.substr(1)), copy};
}

inline std::string WithoutDownloadMark(std::string_view path) {
  return SplitDownloadMark(path).plain;
}

}  // namespace loupe
