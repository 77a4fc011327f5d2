#include "io/crc32c.h"

#include <algorithm>
#include <array>

#include "io/crc32c_tables.h"

namespace loupe {
namespace {

using crc::ByTables;
using crc::Tables;

Tables MakeTables() noexcept {
  Tables tables;
  for (uint32_t byte = 0; byte < 256; ++byte) {
    uint32_t crc = byte;
    for (int bit = 0; bit < 8; ++bit) crc = (crc >> 1) ^ ((crc & 1) * kCrc32cPolynomial);
    tables[0][byte] = crc;
  }
  for (size_t zeros = 1; zeros < tables.size(); ++zeros) {
    for (size_t byte = 0; byte < 256; ++byte) {
      const uint32_t crc = tables[zeros - 1][byte];
      tables[zeros][byte] = (crc >> 8) ^ tables[0][crc & 255];
    }
  }
  return tables;
}

// WebAssembly has no instruction for checksums, but it can XOR 16 bytes at once. The polynomial
// divides x^209 + x^144 + x^54 + x^39 + x^14 + 1, and so also that with x^128 in place of x.
// Dividing by this multiple takes five XORs a lane, and leaves 209 lanes for the tables.
using Lane = uint32_t __attribute__((vector_size(16)));
constexpr size_t kDegree = 209;

uint32_t ByLanes(uint32_t crc, const char* at, size_t lanes) {
  constexpr size_t kBatch = 1024;
  std::array<Lane, kDegree + kBatch> window;  // The quotient's latest lanes.
  std::fill_n(window.begin(), kDegree, Lane{});
  window[0][0] = crc;  // Only the first lane looks this far back.
  // WebAssembly folds an offset into a load only if it is positive.
  const auto next_lane = [&](size_t i) {
    const Lane* back = &window[i];
    return Load<Lane>(at + i * sizeof(Lane)) ^ back[0] ^ back[14] ^ back[39] ^ back[54] ^ back[144];
  };
  for (size_t left = lanes - kDegree; left > 0;) {
    const size_t count = std::min(left, kBatch);
    for (size_t i = 0; i < count; ++i) window[kDegree + i] = next_lane(i);
    std::memmove(window.data(), &window[count], kDegree * sizeof(Lane));
    at += count * sizeof(Lane);
    left -= count;
  }
  std::fill_n(&window[kDegree], kDegree, Lane{});
  std::array<Lane, kDegree> remainder;
  for (size_t i = 0; i < kDegree; ++i) remainder[i] = next_lane(i);
  return ByTables(0, reinterpret_cast<const char*>(remainder.data()), sizeof(remainder));
}

// Kept apart, so that a short record does not pay for its stack frame.
[[gnu::noinline]] uint32_t ByLanesAndTables(uint32_t crc, Bytes bytes) {
  const size_t tail = bytes.size() % sizeof(Lane);
  crc = ByLanes(crc, bytes.data(), bytes.size() / sizeof(Lane));
  return ByTables(crc, bytes.data() + bytes.size() - tail, tail);
}

}  // namespace

const Tables crc::kTables = MakeTables();

uint32_t Crc32c(Bytes bytes, uint32_t before) {
  if (bytes.size() >= 2 * kDegree * sizeof(Lane)) return ~ByLanesAndTables(~before, bytes);
  return ~ByTables(~before, bytes.data(), bytes.size());
}

}  // namespace loupe
