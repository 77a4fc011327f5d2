// The "00001-of-00003" in the name of a file that holds part of a checkpoint.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace loupe {

struct ShardNumbering {
  std::string
      rest;  // The path without the two numbers, which the shards of one set have in common.
  uint32_t number = 0;
  uint32_t count = 0;
};

// None unless the file's own name has such numbers.
std::optional<ShardNumbering> NumberingOf(std::string_view path);

}  // namespace loupe
