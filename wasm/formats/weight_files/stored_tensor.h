// A tensor whose elements lie in one stretch of a file, in any order of axes.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "model/weights/weights.h"

namespace loupe {

class ZipMember;

struct StoredTensor : WeightEntry {
  const File* source = nullptr;       // Null if it has no bytes.
  const ZipMember* member = nullptr;  // The one whose checksum covers it, if any.
  uint64_t offset = 0;                // Of its first element, in `source`.
  std::vector<uint64_t> strides;      // In elements. Empty if it is row-major.
  bool is_big_endian = false;
  bool is_negated = false;
  bool is_conjugated = false;

  // Why it has no values although the file is sound. Completes "tensor 'NAME' ...".
  std::string why_no_values;

  // StoredWeights fills these in.
  const File* file = nullptr;
  uint32_t shard = 0;

  // How many elements lie from its first to its last.
  uint64_t Span() const;

  // Whether those are exactly its own, each once.
  bool IsDense() const;
};

// Gives it a problem, unless it has one. `what` completes "tensor 'NAME' ...".
void Spoil(StoredTensor& tensor, const File& file, const char* code, const std::string& what);

// Works out `elements` and `bytes` from the dtype and the shape, drops strides that are row-major,
// and spoils a tensor that is impossible or does not fit in its source. `file` is for messages.
void Settle(StoredTensor& tensor, const File& file);

// The strides of an array whose first index runs fastest.
std::vector<uint64_t> FortranStrides(const Shape& shape);

// "int8" or "uint32" for the kind of integer and the width, and so on. kInvalid if there is none.
// A float of two bytes is float16.
DType PlainTypeOf(DTypeKind kind, uint64_t bytes);

}  // namespace loupe
