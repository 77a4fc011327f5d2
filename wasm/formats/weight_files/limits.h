// Bounds on what a file of weights may claim. docs/limits.md lists them for users.
#pragma once

#include <cstddef>
#include <cstdint>

namespace loupe {

constexpr size_t kMaxTensorsInFile = 250'000;
constexpr size_t kMaxKeyBytes = 4096;
constexpr size_t kMaxAllKeysBytes = 32 << 20;
constexpr uint32_t kMaxShardIndexBytes = 64 << 20;

// A zip without its directory is searched from the start, which may mean reading all of it.
constexpr uint64_t kMaxZipSearchBytes = 256 << 20;

}  // namespace loupe
