// What the library's queries share. Unlike the page, its users want whole values.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "base/reflect.h"
#include "model/tensor/tensor.h"

namespace loupe {

struct WholeTensor {
  std::string dtype;
  Shape shape;
  Uint8Array bytes;                  // Every element, also those that the file only implies.
  Float64Array lengths;              // Of the elements, if they are strings.
  std::optional<Uint8Array> floats;  // As float32, for the dtypes that JavaScript has no array for.
  LOUPE_FIELDS(WholeTensor, dtype, shape, bytes, lengths, floats)
};

// Copies every element. Fails with "too_large" beyond 1 GiB.
Result<WholeTensor> WholeTensorOf(const Tensor& tensor);

// The items [begin, end) of a list. A reply may stop before `end`, and the caller then asks for the
// rest.
struct IndexRange {
  uint32_t begin = 0;
  uint32_t end = 0;
  LOUPE_FIELDS(IndexRange, begin, end)
};

// Where a page of at most `most` items ends, in a list of `size`.
inline uint32_t PageEnd(const IndexRange& range, size_t size, uint32_t most) {
  return static_cast<uint32_t>(std::min<uint64_t>({range.end, size, uint64_t{range.begin} + most}));
}

// A page also ends once its records have this many bytes.
constexpr uint64_t kPageBytes = 8 << 20;

}  // namespace loupe
