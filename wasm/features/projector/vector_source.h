// Reads an embedding a piece at a time, so that progress can be shown and the file never has to
// fit in memory.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "features/projector/vectors.h"
#include "io/file.h"
#include "model/tensor/dtype.h"

namespace loupe {

class VectorSource {
 public:
  virtual ~VectorSource() = default;

  // Reads up to about a megabyte, and appends its points to `vectors`, which must be the same, at
  // first empty, object on every call. Requires progress() < 1. After a pending read nothing has
  // changed, so call again. After any other problem it must not be called again.
  virtual std::optional<Problem> Advance(Vectors& vectors) = 0;

  // Reaches 1 exactly when everything is read.
  virtual double progress() const = 0;
};

// Gives `count` elements from the `first`, in row-major order.
using ElementReader = std::function<Result<SharedBytes>(uint64_t first, size_t count)>;

// Reads a matrix through `read`. `dtype` must be real, and the size must have passed
// CheckEmbeddingSize().
std::unique_ptr<VectorSource> MatrixSource(DType dtype, size_t points, size_t dimensions,
                                           ElementReader read);

// Reads a file of numbers in text, with a line for each point, or of raw float32 in the given
// `shape`. Looks at the file's first bytes, which may be pending, and fails if it is neither. The
// result borrows `file`.
Result<std::unique_ptr<VectorSource>> FileSource(const File& file,
                                                 const std::vector<uint64_t>& shape);

}  // namespace loupe
