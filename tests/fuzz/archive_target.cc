#include <array>
#include <cstdio>

#include "driver.h"
#include "formats/archive/packing.h"
#include "formats/archive/tar_lister.h"
#include "formats/archive/zip_lister.h"
#include "targets.h"

namespace loupe::fuzz {
namespace {

constexpr size_t kMostInflatedBytes = 256 << 10;

std::string SealedTarHeader(std::string header) {
  constexpr size_t kChecksumAt = 148;
  header.resize(512);
  header.replace(kChecksumAt, 8, 8, ' ');
  unsigned sum = 0;
  for (const unsigned char byte : header) sum += byte;
  std::snprintf(&header[kChecksumAt], 7, "%06o", sum & 0777777);
  return header;
}

// Each piece is a copy, so that ASan sees a read past its end.
std::vector<char> Piece(Bytes file, uint64_t offset, uint64_t size) {
  file.remove_prefix(std::min<uint64_t>(offset, file.size()));
  return {file.begin(), file.begin() + std::min<uint64_t>(size, file.size())};
}

std::string Inflated(const PackedStream& stream, Bytes packed) {
  auto inflater = std::make_unique<Inflater>(stream);
  std::string content;
  std::array<char, 4096> out{};
  for (int round = 0; !inflater->is_done() && content.size() < kMostInflatedBytes; ++round) {
    if (round == 1) inflater = std::make_unique<Inflater>(*inflater);
    const std::vector<char> piece = Piece(packed, inflater->consumed(), 300);
    content.append(out.data(), inflater->Inflate({piece.data(), piece.size()}, out));
  }
  return content;
}

std::vector<ArchiveEntry> List(Lister&& lister, Bytes file) {
  while (lister.wanted_size() > 0) {
    const std::vector<char> piece = Piece(file, lister.wanted_offset(), lister.wanted_size());
    lister.Give({piece.data(), piece.size()});
  }
  std::vector<ArchiveEntry> entries = lister.Finish(file.size()).entries;
  for (const ArchiveEntry& entry : entries) {
    if (entry.path.starts_with('/') || ("/" + entry.path + "/").find("/../") != Bytes::npos) {
      Fail("an entry lies outside the archive: " + entry.path);
    }
    if (entry.packed_size > 0 && entry.offset + entry.packed_size > file.size()) {
      Fail("an entry reaches past the end of the archive: " + entry.path);
    }
  }
  return entries;
}

}  // namespace

void FuzzArchive(const Fields& input) {
  std::string file;
  for (const Field& field : input) {
    file += field.number == 2 ? SealedTarHeader(field.bytes) : field.bytes;
  }
  const Packing packing = PackingOf(Bytes(file).substr(0, 1024));
  if (packing == Packing::kGzip || packing == Packing::kZlib) {
    file = Inflated({packing == Packing::kGzip ? Compression::kGzip : Compression::kZlib}, file);
  }
  if (packing != Packing::kZip) return void(List(TarLister(), file));
  for (const ArchiveEntry& entry : List(ZipLister(file.size()), file)) {
    const Bytes local = Bytes(file).substr(entry.offset);
    const std::vector<char> packed = Piece(local, LocalHeaderBytes(local), entry.packed_size);
    Inflated(entry.stream, {packed.data(), packed.size()});
  }
}

}  // namespace loupe::fuzz
