// Reads the elements of a StoredTensor that has values and no problem. Reads may be pending.
#pragma once

#include <cstdint>
#include <vector>

#include "formats/weight_files/stored_tensor.h"

namespace loupe {

// The little-endian values of `count` elements that lie side by side in the source, from the one
// that lies `first` after the tensor's first. Nothing is copied unless it has to be changed.
Result<SharedBytes> ReadStoredOrder(const StoredTensor& tensor, uint64_t first, uint64_t count);

// Reads in row-major order. One row of a transposed matrix is spread over all of its bytes, so
// this keeps those of the last such tensor for the next rows.
class ElementReader {
 public:
  Result<SharedBytes> Read(const StoredTensor& tensor, uint64_t first, uint64_t count);

 private:
  Result<std::string> Gather(const StoredTensor& tensor, uint64_t first, uint64_t count);

  const StoredTensor* tensor_ = nullptr;
  std::vector<SharedBytes> pages_;  // Of its span. Empty ones have not been read.
  size_t held_pages_ = 0;
};

}  // namespace loupe
