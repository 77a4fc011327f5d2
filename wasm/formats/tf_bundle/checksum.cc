#include "formats/tf_bundle/checksum.h"

#include <algorithm>

namespace loupe {

PieceChecksum::PieceChecksum(DType dtype, uint64_t elements, bool is_big_endian)
    : dtype_(dtype), is_big_endian_(is_big_endian), lengths_left_(elements) {
  if (dtype == DType::kString) part_ = elements > 0 ? Part::kLength : Part::kEmbedded;
  if (dtype == kVariantDType && elements > 0) part_ = Part::kLength;
}

void PieceChecksum::Add(Bytes bytes) {
  while (!bytes.empty() && part_ != Part::kBroken) {
    if (part_ == Part::kLength) {
      bytes = AddLengths(bytes);
    } else if (part_ == Part::kEmbedded) {
      bytes = AddEmbedded(bytes);
    } else {
      const uint64_t wanted = part_ == Part::kMessage ? bytes_left_ : bytes.size();
      const auto size = static_cast<size_t>(std::min<uint64_t>(wanted, bytes.size()));
      sum_.Add(bytes.substr(0, size));
      bytes.remove_prefix(size);
      bytes_left_ -= size;
      if (part_ == Part::kMessage && bytes_left_ == 0) part_ = Part::kEmbedded;
    }
  }
}

Bytes PieceChecksum::AddLengths(Bytes bytes) {
  constexpr size_t kBatchBytes = 64 << 10;
  std::string fixed;
  while (!bytes.empty() && part_ == Part::kLength && fixed.size() < kBatchBytes) {
    const auto byte = static_cast<uint8_t>(bytes.front());
    bytes.remove_prefix(1);
    length_ |= static_cast<uint64_t>(byte & 0x7F) << shift_;
    if (byte >= 0x80) {
      if ((shift_ += 7) > 63) part_ = Part::kBroken;
      continue;
    }
    const size_t width = dtype_ == kVariantDType || length_ > UINT32_MAX ? 8 : 4;
    fixed.append(reinterpret_cast<const char*>(&length_), width);
    if (is_big_endian_) std::reverse(fixed.end() - static_cast<int>(width), fixed.end());
    --lengths_left_;
    if (dtype_ == kVariantDType) {
      part_ = Part::kMessage;
    } else if (lengths_left_ == 0) {
      part_ = Part::kEmbedded;
    }
    if (__builtin_add_overflow(bytes_left_, length_, &bytes_left_)) part_ = Part::kBroken;
    length_ = 0;
    shift_ = 0;
  }
  sum_.Add(fixed);
  return bytes;
}

Bytes PieceChecksum::AddEmbedded(Bytes bytes) {
  const Bytes taken = bytes.substr(0, sizeof(uint32_t) - embedded_.size());
  embedded_ += taken;
  if (embedded_.size() == sizeof(uint32_t)) {
    const auto stored = Load<uint32_t>(embedded_.data());
    const bool is_right = (is_big_endian_ ? __builtin_bswap32(stored) : stored) == sum_.masked();
    part_ = lengths_left_ > 0 ? Part::kLength : Part::kRest;
    if (!is_right) part_ = Part::kBroken;
    sum_.Add(embedded_);
    embedded_.clear();
  }
  return bytes.substr(taken.size());
}

bool PieceChecksum::Matches(uint32_t expected) const {
  const bool has_lengths = dtype_ == DType::kString || dtype_ == kVariantDType;
  return part_ == Part::kRest && (!has_lengths || bytes_left_ == 0) && masked() == expected;
}

}  // namespace loupe
