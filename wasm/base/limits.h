// Bounds on what a file may claim. docs/limits.md lists them for users.
#pragma once

#include <cstddef>
#include <cstdint>

namespace loupe {

// Protobuf itself cannot write a larger message.
constexpr uint64_t kMaxRecordBytes = (uint64_t{1} << 31) - 1024;

// The limit on counts of elements, sizes and offsets. Beyond it, JavaScript's numbers are inexact.
constexpr uint64_t kMaxExactInteger = uint64_t{1} << 53;

// TensorFlow's own limit.
constexpr size_t kMaxRank = 254;

// A tensor may store one value for its whole shape, so a few bytes can claim any size.
constexpr uint64_t kMaxImpliedElements = uint64_t{1} << 28;

// Python runs out of stack long before it nests functions this deeply.
constexpr size_t kMaxGraphNesting = 1000;

}  // namespace loupe
