// Reads protobuf's wire format in place, for the records that are too frequent for generated
// classes. A scanner built on this handles only what real writers produce. On anything else,
// such as an unknown or repeated field, it gives up, and protobuf-lite decides.
#pragma once

#include <cstdint>

#include "base/bytes.h"

namespace loupe {

// The key that precedes field `number` on the wire, for each wire type.
constexpr uint32_t VarintField(uint32_t number) { return number << 3; }
constexpr uint32_t Fixed64Field(uint32_t number) { return (number << 3) | 1; }
constexpr uint32_t BytesField(uint32_t number) { return (number << 3) | 2; }
constexpr uint32_t Fixed32Field(uint32_t number) { return (number << 3) | 5; }

// Borrows `bytes`, and returns views into them. After malformed input every read gives zero, and
// both more() and ok() are false, so it is enough to check ok() at the end.
class WireReader {
 public:
  explicit WireReader(Bytes bytes) : at_(bytes.data()), end_(bytes.data() + bytes.size()) {}

  bool more() const { return at_ != end_; }
  bool ok() const { return ok_; }

  // Requires more(). The key of a field above 15 takes two bytes, and so matches no scanner's.
  uint32_t Key() { return static_cast<uint8_t>(*at_++); }

  uint64_t Varint() {
    return more() && static_cast<uint8_t>(*at_) < 0x80 ? static_cast<uint8_t>(*at_++)
                                                       : LongVarint();
  }

  Bytes Take(uint64_t size) {
    if (size > static_cast<uint64_t>(end_ - at_)) {
      Fail();
      return {};
    }
    const Bytes bytes(at_, static_cast<size_t>(size));
    at_ += bytes.size();
    return bytes;
  }

  Bytes Delimited() { return Take(Varint()); }

  template <typename T>
  T Fixed() {
    const Bytes bytes = Take(sizeof(T));
    return bytes.empty() ? T{} : Load<T>(bytes.data());
  }

  // For a message field, whose repeats protobuf would merge: fails unless `target` is unset.
  void DelimitedOnce(Bytes& target) {
    if (target.data() != nullptr) Fail();
    target = Delimited();
  }

  void Fail() {
    ok_ = false;
    at_ = end_;
  }

 private:
  [[gnu::noinline]] uint64_t LongVarint() {
    uint64_t value = 0;
    for (int shift = 0; shift < 64 && more(); shift += 7) {
      const auto byte = static_cast<uint8_t>(*at_++);
      value |= static_cast<uint64_t>(byte & 0x7F) << shift;
      if (byte < 0x80) return value;
    }
    Fail();
    return 0;
  }

  const char* at_;
  const char* end_;
  bool ok_ = true;
};

// Parses a generated protobuf-lite message, and returns false if the bytes are malformed.
template <typename Message>
[[nodiscard]] bool Parse(Bytes bytes, Message& message) {
  // An absent field's view is null, which protobuf would hand to memcpy.
  return message.ParseFromArray(bytes.empty() ? "" : bytes.data(), static_cast<int>(bytes.size()));
}

}  // namespace loupe
