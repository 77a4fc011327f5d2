#include "formats/tf_bundle/table_writer.h"

#include <algorithm>
#include <utility>

#include "formats/tf_bundle/table.h"
#include "io/crc32c.h"

namespace loupe {
namespace {

constexpr char kUncompressed = 0;

}  // namespace

void AppendVarint(std::string& out, uint64_t value) {
  for (; value >= 0x80; value >>= 7) out += static_cast<char>(value | 0x80);
  out += static_cast<char>(value);
}

void TableWriter::Block::Add(Bytes key, Bytes value) {
  size_t shared = 0;
  if (entries % restart_interval != 0) {
    shared = std::ranges::mismatch(key, last_key).in1 - key.begin();
  } else if (entries > 0) {
    restarts.push_back(static_cast<uint32_t>(bytes.size()));
  }
  AppendVarint(bytes, shared);
  AppendVarint(bytes, key.size() - shared);
  AppendVarint(bytes, value.size());
  bytes.append(key.substr(shared)).append(value);
  last_key = key;
  ++entries;
}

void TableWriter::Add(Bytes key, Bytes value) {
  data_.Add(key, value);
  if (data_.bytes.size() >= block_bytes_) EndDataBlock();
}

std::string TableWriter::Write(Block& block) {
  std::string& bytes = block.bytes;
  for (const uint32_t restart : block.restarts) AppendRaw(bytes, restart);
  AppendRaw(bytes, static_cast<uint32_t>(block.restarts.size()));
  std::string handle;
  AppendVarint(handle, file_.size());
  AppendVarint(handle, bytes.size());
  bytes += kUncompressed;
  file_ += bytes;
  AppendRaw(file_, MaskedCrc32c(bytes));
  block = {.restart_interval = block.restart_interval};
  return handle;
}

void TableWriter::EndDataBlock() {
  if (data_.entries == 0) return;
  const std::string separator = data_.last_key;
  index_.Add(separator, Write(data_));
}

std::string TableWriter::Finish() && {
  EndDataBlock();
  Block meta_index;
  std::string footer = Write(meta_index);
  footer += Write(index_);
  footer.resize(kTableFooterBytes - sizeof(kTableMagic));
  AppendRaw(footer, kTableMagic);
  return std::move(file_.append(footer));
}

}  // namespace loupe
