#include "formats/tf_bundle/snappy.h"

#include "io/wire.h"

namespace loupe {

std::optional<std::string> Unsnap(Bytes packed, size_t most_bytes) {
  WireReader in(packed);
  const auto number = [&in](size_t width) {
    uint64_t value = 0;
    in.Take(width).copy(reinterpret_cast<char*>(&value), width);
    return value;
  };
  const uint64_t size = in.Varint();
  if (size > most_bytes) return std::nullopt;
  std::string out;
  while (in.ok() && in.more()) {
    const uint64_t tag = number(1);
    const uint64_t kind = tag & 3;
    uint64_t length = (tag >> 2) + 1;
    if (kind == 0) {
      if (length > 60) length = number(length - 60) + 1;
      out += in.Take(length);
    } else {
      if (kind == 1) length = ((tag >> 2) & 7) + 4;
      const uint64_t distance =
          kind == 1 ? (tag >> 5) * 256 + number(1) : number(kind == 2 ? 2 : 4);
      if (distance == 0 || distance > out.size()) return std::nullopt;
      // The copy may overlap what it writes.
      for (; length > 0; --length) out += out[out.size() - distance];
    }
    if (out.size() > size) return std::nullopt;
  }
  if (!in.ok() || out.size() != size) return std::nullopt;
  return out;
}

}  // namespace loupe
