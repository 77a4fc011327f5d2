// Saves a slice of a tensor as a .npy or CSV file.
#pragma once

#include <cstdint>
#include <optional>

#include "base/reflect.h"
#include "model/tensor/source.h"

namespace loupe {

enum class TensorFormat { kNpy, kCsv };
LOUPE_ENUM(TensorFormat, "npy, csv")

struct FilePiece {
  Uint8Array bytes;
  std::optional<uint64_t> next;  // What to pass as `from` for the following piece, if any.
  LOUPE_FIELDS(FilePiece, bytes, next)
};

// Returns the next few megabytes of the file. Start with `from` = 0. It may be pending, and keeps
// no state, so any call can be repeated.
//
// CSV has the slice's grid without labels. A string that a spreadsheet would take for a formula
// gets an apostrophe in front.
Result<FilePiece> SaveSlice(const TensorSource& source, const Slice& slice, TensorFormat format,
                            uint64_t from);

}  // namespace loupe
