#include "model/weights/shard_numbering.h"

#include <charconv>

namespace loupe {

std::optional<ShardNumbering> NumberingOf(std::string_view path) {
  constexpr std::string_view kOf = "-of-";
  const size_t of = path.rfind(kOf);
  if (of == std::string_view::npos || of <= path.rfind('/') + 1) return std::nullopt;
  const char* begin = path.data() + (path.find_last_not_of("0123456789", of - 1) + 1);
  const char* end = path.data() + path.size();
  ShardNumbering name;
  const auto first = std::from_chars(begin, end, name.number);
  const auto second = std::from_chars(path.data() + of + kOf.size(), end, name.count);
  if (first.ec != std::errc() || second.ec != std::errc()) return std::nullopt;
  name.rest = std::string(path.data(), begin).append(kOf).append(second.ptr, end);
  return name;
}

}  // namespace loupe
