// Bounds on text logs. docs/limits.md lists them for users.
#pragma once

#include <cstddef>
#include <cstdint>

namespace loupe {

// Of a line, of a row with line ends in its cells, and of an entry of trainer_state.json.
constexpr size_t kMaxLogLineBytes = size_t{16} << 20;
constexpr size_t kMaxLogColumns = 20'000;
constexpr size_t kMaxLogNameBytes = 1024;
constexpr size_t kMaxLogNesting = 64;

// How far a file is read to find its first row: with a trainer's name, and with any other.
constexpr uint32_t kMaxNamedLogHeadBytes = 1 << 20;
constexpr uint32_t kMaxOtherLogHeadBytes = 64 << 10;

// How many files that prove to be no logs are looked at. Each log that is found adds one to both.
constexpr uint32_t kMaxMissesInFolder = 100;
constexpr uint32_t kMaxMissesInAll = 2000;

}  // namespace loupe
