// Reads a LevelDB table, which is what a checkpoint's index is.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "base/bytes.h"
#include "base/result.h"

namespace loupe {

constexpr uint64_t kTableMagic = 0xDB4775248B80FB57;
constexpr size_t kTableFooterBytes = 48;

// Both are valid only during the call.
using TableVisitor = std::function<void(Bytes key, Bytes value)>;

// Visits the entries of every sound block, in strictly rising order of key, and returns what was
// wrong with the rest. Without a sound footer or list of blocks, as when the file was cut short,
// the blocks are found from the front by their checksums. `table` is the whole file, and `path` is
// used only in problems.
std::vector<Problem> ReadTable(const std::string& path, Bytes table, const TableVisitor& visit);

}  // namespace loupe
