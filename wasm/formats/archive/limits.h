// Bounds on what an archive may claim. docs/limits.md lists them for users.
#pragma once

#include <cstddef>
#include <cstdint>

namespace loupe {

constexpr size_t kMaxArchiveEntries = 1'000'000;
constexpr size_t kMaxEntryNameBytes = 4096;
constexpr uint64_t kMaxAllNamesBytes = uint64_t{128} << 20;

// Logs shrink about tenfold, and deflate can reach a thousandfold. What lies beyond this ratio
// comes out of an allowance, which has room for variables that are still all zero.
constexpr uint64_t kMaxInflationRatio = 200;
constexpr uint64_t kInflationAllowanceBytes = uint64_t{256} << 20;

constexpr uint64_t ExcessOf(uint64_t inflated_bytes, uint64_t packed_bytes) {
  return inflated_bytes / kMaxInflationRatio < packed_bytes
             ? 0
             : inflated_bytes - packed_bytes * kMaxInflationRatio;
}

constexpr char kInflatesTooFar[] =
    "inflates to more than 200 times its size plus 256 MiB, which is the limit. If you trust it, "
    "unpack it and open the result.";

}  // namespace loupe
