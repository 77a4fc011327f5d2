#pragma once

#include <charconv>
#include <cstdint>
#include <string_view>

namespace loupe {

// An input of a node, as graphs spell it: "node", "node:slot" or "^node".
struct TensorName {
  std::string_view node;
  int32_t slot = 0;
  bool is_control = false;
};

inline TensorName ParseTensorName(std::string_view input) {
  if (input.starts_with('^')) return {.node = input.substr(1), .is_control = true};
  const size_t colon = input.rfind(':');
  if (colon == std::string_view::npos) return {input};
  int32_t slot = 0;
  const char* end = input.data() + input.size();
  const auto [stop, error] = std::from_chars(input.data() + colon + 1, end, slot);
  if (error != std::errc() || stop != end || slot < 0) return {input};
  return {input.substr(0, colon), slot};
}

}  // namespace loupe
