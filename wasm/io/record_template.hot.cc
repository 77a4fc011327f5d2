#include "io/record_template.h"

#include <algorithm>
#include <array>

namespace loupe {
namespace {

constexpr size_t kLongestPayload = std::tuple_size_v<crc::Tables>;

using Padded = std::array<char, kLongestPayload>;

}  // namespace

void RecordTemplate::Learn(Bytes payload, std::initializer_list<Wildcard> wildcards) {
  reach_bytes_ = SIZE_MAX;
  parts_.clear();
  words_.clear();
  if (payload.size() > kLongestPayload) return;
  Padded bits{};
  Padded fixed{};
  payload.copy(bits.data(), payload.size());
  std::fill_n(fixed.begin(), payload.size(), '\xFF');
  size_t covered = 0;
  for (const auto& [bytes, free_bits] : wildcards) {
    if (bytes.empty()) continue;
    const size_t begin = bytes.data() - payload.data();
    if (begin < covered) return;
    std::fill_n(&fixed[begin], bytes.size(), static_cast<char>(~free_bits));
    for (covered = begin; covered < begin + bytes.size(); covered += sizeof(uint32_t)) {
      if (covered + sizeof(uint32_t) > payload.size()) return;
      words_.push_back({static_cast<uint32_t>(covered), Load<uint32_t>(&bits[covered]),
                        &crc::kTables[payload.size() - covered - sizeof(uint32_t)]});
    }
  }
  for (size_t at = 0; at < payload.size(); at += sizeof(Lane)) {
    parts_.push_back({Load<Lane>(&bits[at]), Load<Lane>(&fixed[at])});
  }
  const uint64_t length = payload.size();
  payload_bytes_ = payload.size();
  length_checksum_ = MaskedCrc32c(Bytes(reinterpret_cast<const char*>(&length), sizeof(length)));
  crc_ = Crc32c(payload);
  reach_bytes_ =
      kHeaderBytes + std::max(parts_.size() * sizeof(Lane), payload.size() + kChecksumBytes);
}

bool RecordTemplate::Matches(Bytes payload) const {
  if (parts_.empty() || payload.size() != payload_bytes_) return false;
  Lane stray{};
  for (const Part& part : parts_) {
    Lane lane{};
    payload.remove_prefix(payload.copy(reinterpret_cast<char*>(&lane), sizeof(lane)));
    stray |= (lane ^ part.bits) & part.fixed;
  }
  return (stray[0] | stray[1]) == 0;
}

}  // namespace loupe
