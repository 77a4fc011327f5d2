// The index of a new, little-endian bundle with one data file, and the framing of its strings.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "formats/tf_bundle/bundle.h"
#include "formats/tf_bundle/checksum.h"

namespace loupe {

// Reads each entry's key, dtype, shape and is_sliced, and its pieces' offset, size, checksum and
// box. Fails for a key that is given twice or that the format reserves.
Result<std::string> WriteIndex(const std::vector<BundleEntry>& entries);

// What precedes the strings of a tensor. Their bytes are then to be added to `sum`.
std::string StringHead(std::span<const uint64_t> lengths, Checksum& sum);

}  // namespace loupe
