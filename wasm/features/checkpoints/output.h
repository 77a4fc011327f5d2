#pragma once

#include <string>

#include "base/result.h"

namespace loupe {

// Small, because a block is copied several times on its way out of the engine.
constexpr size_t kOutputBlockBytes = 1 << 20;

// Makes one or more files of a checkpoint's tensors, in order and a block at a time.
class Output {
 public:
  Output() = default;
  Output(const Output&) = delete;
  Output& operator=(const Output&) = delete;
  virtual ~Output() = default;

  // Does a bounded amount of work, appends the bytes that it made to `out`, and returns whether
  // they end a file. Requires !is_done(). If a read is pending, keep `out` and call again. After
  // any other problem the files are incomplete, and must be discarded.
  virtual Result<bool> Step(std::string& out) = 0;

  // Whether the last file has ended.
  virtual bool is_done() const = 0;
};

}  // namespace loupe
