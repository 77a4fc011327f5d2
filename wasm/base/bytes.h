// Views of raw bytes, and little-endian reads and writes of plain values.
#pragma once

#include <bit>
#include <cstdint>
#include <cstring>
#include <memory>
#include <string>
#include <string_view>
#include <utility>

namespace loupe {

static_assert(std::endian::native == std::endian::little, "every format is read as it lies");

// Borrowed bytes, which need not be text.
using Bytes = std::string_view;

// Reads a little-endian value from an address of any alignment.
template <typename T>
T Load(const char* at) {
  T value;
  std::memcpy(&value, at, sizeof(T));
  return value;
}

// For hot loops: Emscripten's memcmp goes byte by byte unless both sides are aligned.
inline bool AreEqual(Bytes a, Bytes b) {
  if (a.size() != b.size()) return false;
  if (a.size() < sizeof(uint64_t)) return a == b;
  const auto differ = [&](size_t at) { return Load<uint64_t>(&a[at]) ^ Load<uint64_t>(&b[at]); };
  const size_t last = a.size() - sizeof(uint64_t);
  uint64_t difference = differ(last);
  for (size_t at = 0; at < last; at += sizeof(uint64_t)) difference |= differ(at);
  return difference == 0;
}

// Appends the little-endian bytes of `value`.
template <typename T>
void AppendRaw(std::string& out, T value) {
  out.append(reinterpret_cast<const char*>(&value), sizeof(T));
}

// A view of bytes, together with the object that keeps them alive. If `owner` is null the bytes are
// only borrowed, and whoever made the view must keep them alive.
struct SharedBytes {
  Bytes bytes;
  std::shared_ptr<const void> owner;

  static SharedBytes Own(std::string content) {
    auto owned = std::make_shared<const std::string>(std::move(content));
    return {*owned, owned};
  }
};

}  // namespace loupe
