// The elements of a bundle's tensors. Reads may be pending.
#pragma once

#include <cstdint>

#include "checkpoint/bundle.h"

namespace loupe {

// The most bytes that one call gives. More is refused, with the code "too_large".
constexpr uint64_t kMaxReadBytes = 1 << 30;

// The elements [first, first + count) in row-major order, as a tensor of shape [count], whatever
// the slices. The range is cut to the tensor. Checksums are NOT verified, since they cover whole
// pieces: see piece_reader.h. Fails for an entry that has a problem or no values.
Result<Tensor> ReadElements(const Bundle& bundle, const BundleEntry& entry, uint64_t first,
                            uint64_t count);

// The whole tensor in its shape, with its checksums verified. For tensors that fit in memory.
Result<Tensor> ReadTensor(const Bundle& bundle, const BundleEntry& entry);

// In bytes, for a string tensor. Reads only the lengths.
Result<uint64_t> FindLongestString(const Bundle& bundle, const BundleEntry& entry);

// Why ReadElements() will fail for that entry, if it will.
std::optional<Problem> WhyNoValues(const Bundle& bundle, const BundleEntry& entry);

}  // namespace loupe
