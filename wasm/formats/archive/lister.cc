#include "formats/archive/lister.h"

#include <algorithm>
#include <utility>

namespace loupe {
namespace {

constexpr uint32_t kMostReadAheadBytes = 1 << 20;

}  // namespace

void Lister::Give(Bytes bytes) {
  given_offset_ = offset_;
  given_room_ = std::exchange(size_, 0);
  given_ = bytes.substr(0, given_room_);
  while (!list_.is_refused() && Step()) {
  }
  given_ = {};
}

std::optional<Bytes> Lister::At(uint64_t offset, uint32_t size) {
  const uint64_t given_end = given_offset_ + given_.size();
  const bool has_ended = given_.size() < given_room_;
  if (offset >= given_offset_ && (has_ended || offset + size <= given_end)) {
    return given_.substr(static_cast<size_t>(std::min(offset, given_end) - given_offset_), size);
  }
  // Headers that lie close together come in ever larger reads.
  const bool is_near = offset >= given_offset_ && offset < given_end + given_room_ / 2;
  offset_ = offset;
  size_ =
      std::max(size, is_near ? std::min(2 * given_room_, kMostReadAheadBytes) : kLeastReadBytes);
  return std::nullopt;
}

}  // namespace loupe
