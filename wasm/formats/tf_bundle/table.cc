#include "formats/tf_bundle/table.h"

#include <optional>

#include "base/text.h"
#include "formats/tf_bundle/checksum.h"
#include "formats/tf_bundle/snappy.h"
#include "io/wire.h"

namespace loupe {
namespace {

// One byte that names the compression, and a checksum.
constexpr size_t kTrailerBytes = 5;
constexpr char kSnappyBlock = 1;

// Writers end a block after 256 kB, or after the one entry that passes that.
constexpr size_t kMostUnpackedBytes = 64 << 20;

// Writers spell out every 16th key. Without a bound, a few bytes could repeat a long key for ever.
constexpr uint64_t kMostKeyGrowth = 64;

struct Handle {
  uint64_t offset = 0;
  uint64_t size = 0;
};

Handle ReadHandle(WireReader& in) { return {in.Varint(), in.Varint()}; }

// The bytes of a block's entries, without its restart offsets.
std::optional<Bytes> EntriesOf(Bytes block) {
  if (block.size() < sizeof(uint32_t)) return std::nullopt;
  const uint64_t restarts = Load<uint32_t>(block.data() + block.size() - sizeof(uint32_t));
  const uint64_t tail = (restarts + 1) * sizeof(uint32_t);
  if (tail > block.size()) return std::nullopt;
  return block.substr(0, block.size() - static_cast<size_t>(tail));
}

// Returns what is wrong with the block, or null. Entries before a malformed one are visited.
const char* VisitBlock(Bytes table, Handle at, const std::function<bool(Bytes, Bytes)>& visit) {
  if (at.offset > table.size() || at.size > table.size() ||
      at.offset + at.size + kTrailerBytes > table.size()) {
    return "lies outside the file";
  }
  const Bytes checked = table.substr(at.offset, at.size + 1);
  if (MaskedCrc32c(checked) != Load<uint32_t>(checked.data() + checked.size())) {
    return "fails its checksum";
  }
  Bytes block = checked.substr(0, at.size);
  std::optional<std::string> unpacked;
  if (checked.back() == kSnappyBlock) {
    unpacked = Unsnap(block, kMostUnpackedBytes);
    if (!unpacked) return "is not sound Snappy of at most 64 MiB";
    block = *unpacked;
  } else if (checked.back() != 0) {
    return "is compressed, and not with Snappy";
  }
  const std::optional<Bytes> entries = EntriesOf(block);
  if (!entries) return "is malformed";
  std::string key;
  uint64_t key_bytes = 0;
  for (WireReader in(*entries); in.more();) {
    const uint64_t shared = in.Varint();
    const uint64_t further = in.Varint();
    const uint64_t value_size = in.Varint();
    const Bytes suffix = in.Take(further);
    const Bytes value = in.Take(value_size);
    if (!in.ok() || shared > key.size()) return "is malformed";
    key.resize(shared);
    key += suffix;
    key_bytes += key.size();
    if (key_bytes > kMostKeyGrowth * block.size() || !visit(key, value)) return "is malformed";
  }
  return nullptr;
}

std::optional<std::vector<Handle>> ListedBlocks(Bytes table) {
  if (table.size() < kTableFooterBytes ||
      Load<uint64_t>(table.data() + table.size() - sizeof(uint64_t)) != kTableMagic) {
    return std::nullopt;
  }
  WireReader footer(table.substr(table.size() - kTableFooterBytes));
  ReadHandle(footer);
  const Handle list = ReadHandle(footer);
  std::vector<Handle> blocks;
  const auto add = [&](Bytes /*separator*/, Bytes value) {
    WireReader in(value);
    const Handle block = ReadHandle(in);
    // Blocks that overlapped could make a small file take for ever.
    const uint64_t floor = blocks.empty() ? 0 : blocks.back().offset + blocks.back().size;
    blocks.push_back(block);
    return in.ok() && block.offset >= floor && block.offset <= table.size() &&
           block.size <= table.size();
  };
  if (!footer.ok() || VisitBlock(table, list, add) != nullptr) return std::nullopt;
  return blocks;
}

// The blocks follow each other from the start, up to an empty one. Returns whether it got there.
bool FindBlocks(Bytes table, std::vector<Handle>& blocks) {
  size_t start = 0;
  size_t summed = 0;
  Checksum sum;
  for (size_t end = 0; end + kTrailerBytes <= table.size(); ++end) {
    if (end < start || (table[end] != 0 && table[end] != kSnappyBlock)) continue;
    // The empty block is too short to gain from Snappy.
    const bool is_plain = table[end] == 0;
    const std::optional<Bytes> entries = EntriesOf(table.substr(start, end - start));
    if (is_plain && (!entries || end - start < entries->size() + 2 * sizeof(uint32_t))) continue;
    sum.Add(table.substr(summed, end + 1 - summed));
    summed = end + 1;
    if (sum.masked() != Load<uint32_t>(table.data() + summed)) continue;
    if (is_plain && entries->empty()) return true;
    blocks.push_back({start, end - start});
    start = summed = end + kTrailerBytes;
    sum = {};
  }
  return false;
}

}  // namespace

std::vector<Problem> ReadTable(const std::string& path, Bytes table, const TableVisitor& visit) {
  std::vector<Problem> problems;
  std::optional<std::vector<Handle>> blocks = ListedBlocks(table);
  if (!blocks) {
    const bool has_all = FindBlocks(table, blocks.emplace());
    const uint64_t end =
        blocks->empty() ? 0 : blocks->back().offset + blocks->back().size + kTrailerBytes;
    problems.push_back({"bad_index", path, end,
                        "the index is cut short or damaged after byte " + WithCommas(end) +
                            (has_all ? ". Every tensor was found, but TensorFlow will refuse it."
                                     : ". The tensors listed from there on are lost.")});
  }
  std::optional<std::string> last_key;
  const auto visit_in_order = [&](Bytes key, Bytes value) {
    if (last_key && key <= *last_key) return false;
    last_key = key;
    visit(key, value);
    return true;
  };
  for (const Handle block : *blocks) {
    const char* trouble = VisitBlock(table, block, visit_in_order);
    if (trouble == nullptr) continue;
    problems.push_back({"bad_block", path, block.offset,
                        "the block of " + Counted(block.size, "byte") + " at byte " +
                            WithCommas(block.offset) + " " + trouble +
                            ". The tensors listed in it are left out."});
  }
  return problems;
}

}  // namespace loupe
