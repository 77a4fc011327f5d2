// tests/engine/archives.test.ts has whole archives. These run the parsers under the sanitizers.
#include <gtest/gtest.h>

#include <array>
#include <cstdio>
#include <string>

#include "formats/archive/inflater.h"
#include "formats/archive/packing.h"
#include "formats/archive/tar_lister.h"
#include "formats/archive/zip_lister.h"
#include "testing/random.h"

namespace loupe {
namespace {

using namespace std::string_literals;

ArchiveListing List(Lister&& lister, Bytes archive) {
  while (lister.wanted_size() > 0) {
    const auto offset = std::min<uint64_t>(lister.wanted_offset(), archive.size());
    const std::string range(archive.substr(offset, lister.wanted_size()));
    lister.Give(range);
  }
  return lister.Finish(archive.size());
}

void SealTarHeader(std::string& archive) {
  archive.replace(148, 8, 8, ' ');
  unsigned sum = 0;
  for (const char byte : Bytes(archive).substr(0, 512)) sum += static_cast<uint8_t>(byte);
  ASSERT_EQ(std::snprintf(&archive[148], 7, "%06o", sum), 6);
}

std::string TarEntry(Bytes name, char type, Bytes content) {
  std::string entry(512, '\0');
  name.copy(entry.data(), 100);
  EXPECT_EQ(std::snprintf(&entry[124], 12, "%011o", static_cast<unsigned>(content.size())), 11);
  entry[156] = type;
  SealTarHeader(entry);
  return entry.append(content).append(-content.size() & 511, '\0');
}

std::string SampleTar() {
  return TarEntry("pax", 'x', "18 path=top/a/b.c\n9 size=5\n") + TarEntry("short", '0', "hello") +
         TarEntry("top/d", '0', "") + std::string(1024, '\0');
}

// Two stored entries, "a" and "b", each with a descriptor.
std::string SampleZip() {
  const std::string flags_to_sizes = "\x08\0\0\0\0\0\0\0\0\0\0\0\5\0\0\0\5\0\0\0\1\0\0\0"s;
  std::string body;
  std::string directory;
  for (const char name : {'a', 'b'}) {
    directory.append("PK\1\2\0\0\0\0"s).append(flags_to_sizes).append(10, '\0');
    AppendRaw(directory, static_cast<uint32_t>(body.size()));
    directory += name;
    body.append("PK\3\4\0\0"s).append(flags_to_sizes) += name;
    body += "helloPK\7\10\0\0\0\0\5\0\0\0\5\0\0\0"s;
  }
  std::string end = "PK\5\6\0\0\0\0\2\0\2\0"s;
  AppendRaw(end, static_cast<uint32_t>(directory.size()));
  AppendRaw(end, static_cast<uint32_t>(body.size()));
  return body + directory + end + "\0\0"s;
}

TEST(Archive, APaxHeaderNamesTheNextEntry) {
  const ArchiveListing listing = List(TarLister(), SampleTar());
  ASSERT_EQ(listing.entries.size(), 2U);
  EXPECT_EQ(listing.entries[0].path, "a/b.c");
  EXPECT_EQ(listing.entries[0].offset, 1536U);
  EXPECT_EQ(listing.entries[0].stream.size, 5U);
  EXPECT_TRUE(listing.problems.empty());
}

TEST(Archive, AZipWithoutItsDirectoryHasTheSameEntries) {
  const std::string whole = SampleZip();
  for (const size_t size : {whole.size(), whole.find("PK\1\2")}) {
    const ArchiveListing listing = List(ZipLister(size), whole.substr(0, size));
    ASSERT_EQ(listing.entries.size(), 2U);
    EXPECT_EQ(listing.entries[1].path, "b");
    EXPECT_EQ(listing.entries[1].offset, 52U);
    EXPECT_EQ(listing.entries[1].packed_size, 5U);
    EXPECT_EQ(listing.problems.size(), size == whole.size() ? 0U : 1U);
  }
}

TEST(Archive, SpoiledArchivesGiveOnlyEntriesWithinThem) {
  Random random(7);
  for (int round = 0; round < 4000; ++round) {
    const bool is_zip = round % 2 == 0;
    std::string archive = is_zip ? SampleZip() : SampleTar();
    for (uint32_t left = random.Below(6); left > 0; --left) {
      archive[random.Below(std::min<size_t>(archive.size(), 550))] =
          random.Pick<char>({'\0', '\1', '\x80', '\xFF', '7', ' ', '=', '.', '/', 'L'});
    }
    if (!is_zip) SealTarHeader(archive);
    if (random.OneIn(3)) archive.resize(random.Below(archive.size()));
    PackingOf(archive);
    const ArchiveListing listing =
        is_zip ? List(ZipLister(archive.size()), archive) : List(TarLister(), archive);
    for (const ArchiveEntry& entry : listing.entries) {
      EXPECT_LE(entry.offset + entry.packed_size, archive.size());
      EXPECT_EQ(("/" + entry.path + "/").find("/../"), std::string::npos);
    }
  }
}

TEST(Archive, ACopyOfAnInflaterGoesOnFromAnyByte) {
  const std::string member =
      "\x1F\x8B\x08\0\0\0\0\0\0\3\xCB\x48\xCD\xC9\xC9\x07\0\x86\xA6\x10\x36\5\0\0\0"s;
  const std::string packed = member + "\0\0"s + member;
  auto inflater = std::make_unique<Inflater>(PackedStream{Compression::kGzip});
  std::string text;
  while (!inflater->is_done()) {
    inflater = std::make_unique<Inflater>(*inflater);
    std::array<char, 1> out{};
    text.append(out.data(), inflater->Inflate(Bytes(packed).substr(inflater->consumed(), 1), out));
  }
  EXPECT_EQ(text, "hellohello");
  EXPECT_FALSE(inflater->problem());
}

}  // namespace
}  // namespace loupe
