// Tells the formats of weights apart by how a file begins, since endings mislead: a .pth.tar is
// seldom a tar, and Keras 2 wrote plain HDF5 as .keras.
#pragma once

#include <cstdint>
#include <optional>

#include "base/bytes.h"

namespace loupe {

enum class WeightFileKind : uint8_t { kSafetensors, kPyTorch, kKeras, kNumPy };

constexpr Bytes kHdf5Signature = "\x89HDF\r\n\x1A\n";

constexpr size_t kSafetensorsPrefixBytes = 8;
constexpr uint32_t kMaxSafetensorsHeaderBytes = 100'000'000;  // The format's own limit.

// The size of the length and the JSON together, or nullopt unless `head` begins like safetensors.
std::optional<uint32_t> SafetensorsHeaderSize(Bytes head);

// Whether it begins as torch.save's files did before version 1.6.
bool IsLegacyPyTorch(Bytes head);

// `head` is the first few kilobytes. Of a zip, the names of the members in them decide.
std::optional<WeightFileKind> KindOfWeightFile(Bytes path, Bytes head);

// The ending of a path under which people save weights of any format, such as ".pt". Else empty.
Bytes WeightEndingOf(Bytes path);

}  // namespace loupe
