#include "formats/tf_bundle/table_writer.h"

#include <gtest/gtest.h>

#include <map>

#include "formats/tf_bundle/table.h"

namespace loupe {
namespace {

using Entries = std::map<std::string, std::string>;

Entries RoundTrip(const Entries& entries, size_t block_bytes) {
  TableWriter writer(block_bytes);
  for (const auto& [key, value] : entries) writer.Add(key, value);
  Entries read;
  const auto problems = ReadTable("index", std::move(writer).Finish(),
                                  [&read](Bytes key, Bytes value) { read.emplace(key, value); });
  EXPECT_TRUE(problems.empty());
  return read;
}

TEST(TableWriter, EntriesComeBackWhateverTheBlockSize) {
  Entries entries = {{"", "header"}, {std::string("\0\xFF", 2), ""}, {"\xFF\xFF", "last"}};
  for (size_t i = 0; i < 300; ++i) {
    entries["layer/" + std::to_string(i)] = std::string(i, 'v');
    entries[std::string(i + 1, 'k')] = "a prefix of the next";
  }
  for (const size_t block_bytes : {1, 700, 1 << 20}) {
    EXPECT_EQ(RoundTrip(entries, block_bytes), entries) << block_bytes;
  }
}

}  // namespace
}  // namespace loupe
