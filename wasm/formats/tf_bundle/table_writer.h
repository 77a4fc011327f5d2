// Writes a LevelDB table, which is what a checkpoint's index is. The whole file is built in memory.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "base/bytes.h"

namespace loupe {

void AppendVarint(std::string& out, uint64_t value);

class TableWriter {
 public:
  // The default is TensorFlow's.
  explicit TableWriter(size_t block_bytes = 256 << 10) : block_bytes_(block_bytes) {}

  // Keys must come in strictly rising byte order.
  void Add(Bytes key, Bytes value);

  // Returns the whole file.
  std::string Finish() &&;

 private:
  struct Block {
    // Every so many entries a key is written whole, so that a reader can bisect.
    uint32_t restart_interval = 1;
    uint32_t entries = 0;
    std::string bytes;
    std::string last_key;
    std::vector<uint32_t> restarts = {0};

    void Add(Bytes key, Bytes value);
  };

  // Appends the block to the file, empties it and returns its handle.
  std::string Write(Block& block);
  void EndDataBlock();

  size_t block_bytes_;
  std::string file_;
  Block data_{.restart_interval = 16};
  Block index_;
};

}  // namespace loupe
