#include "formats/archive/zip_header.h"

#include <algorithm>

#include "io/crc32c.h"

namespace loupe {
namespace {

constexpr uint16_t kZip64Extra = 1;
constexpr uint16_t kUnicodeNameExtra = 0x7075;
constexpr char kUnixHost = 3;
constexpr uint32_t kFileTypeMask = 0170000;
constexpr uint32_t kLinkType = 0120000;

uint32_t U16(Bytes bytes, size_t offset) { return Load<uint16_t>(bytes.data() + offset); }
uint32_t U32(Bytes bytes, size_t offset) { return Load<uint32_t>(bytes.data() + offset); }

// Holds, in this order, just those values that did not fit their own fields.
void ReadZip64(Bytes values, ZipHeader& header) {
  header.is_zip64 = true;
  uint64_t size = header.size.value_or(0);
  for (uint64_t* field : {&size, &header.packed_size, &header.offset}) {
    if (*field != UINT32_MAX || values.size() < sizeof(uint64_t)) continue;
    *field = Load<uint64_t>(values.data());
    values.remove_prefix(sizeof(uint64_t));
  }
  header.size = size;
}

// `fields` begins at the flags, from where the two headers are alike.
ZipHeader Parse(Bytes fields, Bytes variable_part, uint64_t offset) {
  ZipHeader header{.name = std::string(variable_part.substr(0, U16(fields, 20))),
                   .flags = static_cast<uint16_t>(U16(fields, 0)),
                   .method = static_cast<uint16_t>(U16(fields, 2)),
                   .crc = U32(fields, 8),
                   .size = U32(fields, 16),
                   .packed_size = U32(fields, 12),
                   .offset = offset};
  header.name_crc = Crc32c(header.name);
  Bytes extras = variable_part.substr(header.name.size(), U16(fields, 22));
  while (extras.size() >= 4) {
    const Bytes content = extras.substr(4, U16(extras, 2));
    if (U16(extras, 0) == kZip64Extra) ReadZip64(content, header);
    // A version and a checksum come before the name.
    if (U16(extras, 0) == kUnicodeNameExtra && content.size() > 5) header.name = content.substr(5);
    extras.remove_prefix(4 + content.size());
  }
  return header;
}

void UseSlashes(std::string& name) { std::replace(name.begin(), name.end(), '\\', '/'); }

}  // namespace

std::string NameOfZipMethod(uint16_t method) {
  switch (method) {
    case 9:
      return "Deflate64";
    case 12:
      return "bzip2";
    case 14:
      return "LZMA";
    case 93:
      return "Zstandard";
    case 95:
      return "xz";
    default:
      return "method " + std::to_string(method);
  }
}

uint32_t LocalHeaderBytes(Bytes bytes) {
  if (bytes.size() < kLocalFixedBytes || !bytes.starts_with(kLocalSignature)) return 0;
  return kLocalFixedBytes + U16(bytes, 26) + U16(bytes, 28);
}

uint32_t CentralHeaderBytes(Bytes bytes) {
  if (bytes.size() < kCentralFixedBytes || !bytes.starts_with(kCentralSignature)) return 0;
  return kCentralFixedBytes + U16(bytes, 28) + U16(bytes, 30) + U16(bytes, 32);
}

ZipHeader ParseLocalHeader(Bytes header, uint64_t offset) {
  ZipHeader parsed = Parse(header.substr(6), header.substr(kLocalFixedBytes), 0);
  parsed.offset = offset;
  UseSlashes(parsed.name);
  return parsed;
}

ZipHeader ParseCentralHeader(Bytes header) {
  ZipHeader parsed = Parse(header.substr(8), header.substr(kCentralFixedBytes), U32(header, 42));
  if (header[5] == kUnixHost) {
    parsed.is_link = ((U32(header, 38) >> 16) & kFileTypeMask) == kLinkType;
  } else {
    UseSlashes(parsed.name);  // Against the standard, PowerShell writes backslashes.
  }
  return parsed;
}

void AddZipEntry(const ZipHeader& header, EntryList& list) {
  const std::string& name = header.name;
  if (name.ends_with('/')) return list.Add(name, {.stream = {.size = 0}});
  if (header.is_link) return list.AddSymbolicLink(name);
  if (header.is_encrypted()) {
    return list.Refuse(name, "encrypted",
                       "is encrypted. Unpack the archive with its password, and open the folder.");
  }
  if (header.is_deflated()) {
    return list.Add(
        name,
        {header.offset, header.packed_size, {Compression::kDeflate, header.size, header.crc}});
  }
  if (!header.is_stored()) {
    return list.Refuse(name, "unsupported",
                       "is compressed with " + NameOfZipMethod(header.method) +
                           ", and only deflate is read. Unpack it and drop the folder.");
  }
  list.Add(
      name,
      {header.offset, header.packed_size, {Compression::kStored, header.packed_size, header.crc}});
}

}  // namespace loupe
