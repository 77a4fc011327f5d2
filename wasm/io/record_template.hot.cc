#include "io/record_template.h"

#include <algorithm>
#include <array>
#include <bit>

namespace loupe {
namespace {

constexpr size_t kLongestPayload = std::tuple_size_v<crc::Tables>;

using Padded = std::array<char, kLongestPayload>;

struct Payloads {
  const char* first;
  uint32_t stride;
  uint32_t count;
};

// What some of the bytes of each payload add to its checksum.
using Changes = std::array<uint32_t, RecordTemplate::kMostAtOnce>;

// Adds the share of the `kBytes` bytes at `offset`. `tables` is as for crc::Fold().
template <size_t kBytes>
void AddChanges(const Payloads& payloads, size_t offset, const crc::Table* tables,
                Changes& changes) {
  const auto [first, stride, count] = payloads;
  for (size_t i = 0; i < count; ++i, offset += stride) {
    const auto* bytes = reinterpret_cast<const uint8_t*>(first + offset);
    uint32_t change = changes[i];
    for (size_t k = 0; k < kBytes; ++k) change ^= tables[kBytes - 1 - k][bytes[k]];
    changes[i] = change;
  }
}

constexpr std::array kAddChanges = {AddChanges<1>, AddChanges<2>, AddChanges<3>, AddChanges<4>};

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

uint32_t RecordTemplate::CountMatches(Bytes data, uint32_t stride, uint32_t count) const {
  if (count == 0 || !MatchesStartOf(data)) return 0;
  count = std::min<size_t>(count, (data.size() - reach_bytes_) / stride + 1);
  const auto count_while = [&](auto is_sound) {
    uint32_t i = 1;
    for (size_t at = stride; i < count && is_sound(at, i); at += stride) ++i;
    return i;
  };
  // Headers come first, since that ends the count early where another record has come between.
  count = count_while(
      [&, length = Load<uint64_t>(data.data()), sum = length_checksum_](size_t at, uint32_t /*i*/) {
        const char* header = data.data() + at;
        return Load<uint64_t>(header) == length && Load<uint32_t>(header + kLengthBytes) == sum;
      });

  // The first record is sound, so the others need only be compared with that. Neighbours have more
  // in common with it than with the template: the high bytes of their times and steps.
  const Payloads payloads{data.data() + kHeaderBytes, stride, count};
  Changes changes{};
  for (size_t part = 0; part < parts_.size(); ++part) {
    const size_t begin = part * sizeof(Lane);
    const auto first = Load<Lane>(payloads.first + begin);
    Lane varying{};
    for (size_t i = 1, at = begin + stride; i < count; ++i, at += stride) {
      varying |= Load<Lane>(payloads.first + at) ^ first;
    }
    const Lane stray = varying & parts_[part].fixed;
    if ((stray[0] | stray[1]) != 0) {
      return count_while(
          [&](size_t at, uint32_t /*i*/) { return MatchesStartOf(data.substr(at)); });
    }
    const auto varies = std::bit_cast<std::array<char, sizeof(Lane)>>(varying);
    const size_t end = std::min(sizeof(Lane), payload_bytes_ - begin);
    for (size_t byte = 0; byte < end; ++byte) {
      size_t run = 0;
      while (byte + run < end && run < kAddChanges.size() && varies[byte + run] != 0) ++run;
      if (run == 0) continue;
      const size_t following = payload_bytes_ - (begin + byte + run);
      kAddChanges[run - 1](payloads, begin + byte, &crc::kTables[following], changes);
      byte += run - 1;
    }
  }
  const char* checksums = payloads.first + payload_bytes_;
  return count_while(
      [&, crc = UnmaskCrc(Load<uint32_t>(checksums)) ^ changes[0]](size_t at, uint32_t i) {
        return Load<uint32_t>(checksums + at) == MaskCrc(crc ^ changes[i]);
      });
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
