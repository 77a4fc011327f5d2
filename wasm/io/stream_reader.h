// The first pass over a file that is read from end to end, such as a log.
#pragma once

#include <cstdint>
#include <optional>

#include "base/bytes.h"
#include "base/result.h"

namespace loupe {

// A pass is Begin(), any number of Feed()s, and End() unless it is cancelled. The file may still be
// growing, so a later pass goes on from the first byte that was not part of a whole record.
class StreamReader {
 public:
  virtual ~StreamReader() = default;

  // Returns the offset from which to feed. `file_size` only helps to size buffers.
  virtual uint64_t Begin(uint64_t file_size) = 0;

  // Takes the next bytes of the file, cut anywhere. `block` is valid only during the call.
  virtual void Feed(Bytes block) = 0;

  virtual void End() = 0;

  // Set when the last pass ended in bytes that are not a whole, sound record. This is kept apart
  // from other problems because the next pass may find it untrue.
  virtual const std::optional<Problem>& tail() const = 0;
};

}  // namespace loupe
