// The two headers that a zip has for each entry: a local one before its bytes, and a central one
// in the directory at the end of the file.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "base/bytes.h"
#include "formats/archive/entry_list.h"

namespace loupe {

constexpr Bytes kLocalSignature = "PK\3\4";
constexpr Bytes kCentralSignature = "PK\1\2";
constexpr uint32_t kLocalFixedBytes = 30;
constexpr uint32_t kCentralFixedBytes = 46;

struct ZipHeader {
  std::string name;
  uint16_t flags = 0;
  uint16_t method = 0;
  std::optional<uint32_t> crc;  // These two are dropped for an entry that is cut short.
  std::optional<uint64_t> size;
  uint64_t packed_size = 0;
  uint64_t offset = 0;
  bool is_zip64 = false;
  bool is_link = false;
  uint32_t name_crc = 0;  // Of the name as it is stored, which an extra field may replace.

  // Its sizes and checksum follow its bytes, since the writer could not seek back.
  bool has_descriptor() const { return (flags & 8) != 0; }

  bool is_encrypted() const { return (flags & 1) != 0; }
  bool is_stored() const { return method == 0; }
  bool is_deflated() const { return method == 8; }
};

// The full size of the header at the start of `bytes`, of which only the fixed part is needed.
// Returns 0 if no such header is there.
uint32_t LocalHeaderBytes(Bytes bytes);
uint32_t CentralHeaderBytes(Bytes bytes);

// These require the whole header.
ZipHeader ParseLocalHeader(Bytes header, uint64_t offset);
ZipHeader ParseCentralHeader(Bytes header);

// Such as "bzip2".
std::string NameOfZipMethod(uint16_t method);

// Adds the entry, or says why it cannot be read.
void AddZipEntry(const ZipHeader& header, EntryList& list);

}  // namespace loupe
