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

  // Does a bounded amount of work, appends what comes of it to `out`, and says whether that ended a
  // file. If it is pending, call again. After another problem the files are of no use.
  virtual Result<bool> Step(std::string& out) = 0;

  // Whether the last file has ended.
  virtual bool is_done() const = 0;
};

}  // namespace loupe
