// The index of a new, little-endian bundle with one data file, and the framing of its strings.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "formats/tf_bundle/bundle.h"
#include "formats/tf_bundle/checksum.h"

namespace loupe {

// Returns the whole .index file. It uses each entry's key, dtype, shape and is_sliced, and its
// pieces' offset, size, checksum and box. Fails with "bad_key" for a key that is given twice or
// that the format reserves.
Result<std::string> WriteIndex(const std::vector<BundleEntry>& entries);

// Returns the bytes that precede the strings of a tensor in the data file, and adds them to `sum`
// as TensorFlow does. The caller then writes the strings, and adds them to `sum` too.
std::string StringHead(std::span<const uint64_t> lengths, Checksum& sum);

}  // namespace loupe
