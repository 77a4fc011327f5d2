#pragma once

#include <cstdint>
#include <string>

#include "base/bytes.h"
#include "base/result.h"

namespace loupe {

// A file that can be read at any offset.
class File {
 public:
  virtual ~File() = default;

  virtual const std::string& path() const = 0;
  virtual uint64_t size() const = 0;

  // Returns exactly `size` bytes. WebAssembly cannot wait for a read, so bytes that are not at
  // hand give a problem for which IsPending() holds: the host fetches them and repeats the whole
  // query. Callers should go on to their other reads, so that one round fetches them all, and
  // must not remember anything that they conclude from a pending read.
  virtual Result<SharedBytes> Read(uint64_t offset, size_t size) const = 0;
};

// The problem of a read whose bytes have yet to be fetched. It is not an error: return it, and do
// not report it.
inline Problem Pending() { return {.code = "pending"}; }
inline bool IsPending(const Problem& problem) { return problem.code == "pending"; }

}  // namespace loupe
