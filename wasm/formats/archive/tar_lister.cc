// A tar is blocks of 512 bytes: a header, the entry's bytes, the next header, and zeros at the end.
#include "formats/archive/tar_lister.h"

#include <utility>

#include "base/text.h"

namespace loupe {
namespace {

constexpr uint32_t kBlockBytes = 512;
constexpr uint64_t kMaxExtensionBytes = 1 << 20;
constexpr uint64_t kMaxSize = uint64_t{1} << 52;  // So that offsets stay exact as doubles.

struct Field {
  size_t offset;
  size_t size;
  Bytes Of(Bytes header) const { return header.substr(offset, size); }
};
constexpr Field kName{0, 100};
constexpr Field kSize{124, 12};
constexpr Field kChecksum{148, 8};
constexpr size_t kTypeOffset = 156;
constexpr Field kLink{157, 100};
constexpr Field kMagic{257, 6};
constexpr Field kPrefix{345, 155};

// GNU's map of a sparse file goes on in further blocks, each of which says if it is the last.
constexpr size_t kSparseGoesOnOffset = 482;

Bytes UpToNul(Bytes field) { return field.substr(0, field.find('\0')); }

uint64_t Padded(uint64_t size) { return (size + kBlockBytes - 1) / kBlockBytes * kBlockBytes; }

std::optional<uint64_t> ParseDigits(Bytes digits, uint64_t base, char zero) {
  uint64_t value = 0;
  for (const char character : digits) {
    const auto digit = static_cast<uint8_t>(character - zero);
    value = value * base + digit;
    if (digit >= base || value > kMaxSize) return std::nullopt;
  }
  return value;
}

// Octal, or GNU's big-endian binary for sizes from 8 GiB on.
std::optional<uint64_t> ParseNumber(Bytes field) {
  if (field[0] == '\x80') return ParseDigits(field.substr(1), 256, 0);
  while (field.starts_with(' ')) field.remove_prefix(1);
  field = UpToNul(field);
  return ParseDigits(field.substr(0, field.find(' ')), 8, '0');
}

}  // namespace

bool IsTarHeader(Bytes bytes) {
  if (bytes.size() < kBlockBytes) return false;
  const std::optional<uint64_t> stored = ParseNumber(kChecksum.Of(bytes));
  if (stored.value_or(0) == 0) return false;
  uint64_t sum = 0;
  uint64_t high_bytes = 0;  // Some writers sum signed bytes.
  for (size_t i = 0; i < kBlockBytes; ++i) {
    const bool is_checksum = i >= kChecksum.offset && i < kChecksum.offset + kChecksum.size;
    const auto byte = static_cast<uint8_t>(is_checksum ? ' ' : bytes[i]);
    sum += byte;
    high_bytes += byte >> 7;
  }
  return stored == sum || stored == sum - 256 * high_bytes;
}

bool TarLister::Step() {
  const std::optional<Bytes> header = At(at_, kBlockBytes);
  if (!header || header->size() < kBlockBytes) return false;
  const std::optional<uint64_t> size =
      IsTarHeader(*header) ? ParseNumber(kSize.Of(*header)) : std::nullopt;
  const char type = (*header)[kTypeOffset];
  const bool is_extension = Bytes("xXgLK").find(type) != Bytes::npos;
  if (!size || (is_extension && *size > kMaxExtensionBytes)) {
    SkipBlock(*header);
    return true;
  }
  EndGap();
  if (is_extension) {
    const std::optional<Bytes> whole = At(at_, static_cast<uint32_t>(kBlockBytes + *size));
    if (!whole) return false;
    ReadExtension(type, whole->substr(kBlockBytes));
    at_ += kBlockBytes + Padded(*size);
  } else {
    const uint64_t stored_size = ReadEntry(*header, next_.size.value_or(*size));
    at_ += kBlockBytes + Padded(stored_size);
    next_ = {};
  }
  return true;
}

// Zeros end an archive, but another may have been appended to it.
void TarLister::SkipBlock(Bytes block) {
  is_after_zeros_ = block.find_first_not_of('\0') == Bytes::npos;
  if (!is_after_zeros_ && !damage_start_) damage_start_ = at_;
  next_ = {};
  at_ += kBlockBytes;
}

void TarLister::EndGap() {
  is_after_zeros_ = false;
  if (!damage_start_) return;
  list_.Report("damaged", *damage_start_,
               "the tar header at byte " + WithCommas(*damage_start_) + " is damaged. Skipped " +
                   Counted(at_ - *damage_start_, "byte") + "; the other entries were read.");
  damage_start_.reset();
}

void TarLister::ReadExtension(char type, Bytes content) {
  if (type == 'L') next_.name = UpToNul(content);
  if (type == 'K') next_.link = UpToNul(content);
  if (type == 'x' || type == 'X') ReadPaxRecords(content);
}

// Each is "LENGTH key=value\n", where the length counts the whole.
void TarLister::ReadPaxRecords(Bytes records) {
  while (!records.empty() && records[0] != '\0') {
    const size_t space = records.find(' ');
    const size_t equals = records.find('=');
    const uint64_t length = ParseDigits(records.substr(0, space), 10, '0').value_or(0);
    if (length > records.size() || equals < space || uint64_t{equals} >= length ||
        equals + 2 > length) {
      return list_.Report("damaged", at_,
                          "the pax header at byte " + WithCommas(at_) +
                              " is damaged, so the name or size of one entry may be wrong.");
    }
    const Bytes key = records.substr(space + 1, equals - space - 1);
    const Bytes value = records.substr(equals + 1, static_cast<size_t>(length) - equals - 2);
    records.remove_prefix(static_cast<size_t>(length));
    if (value.empty()) continue;
    if (key == "path" || key == "GNU.sparse.name") next_.name = value;
    if (key == "linkpath") next_.link = value;
    if (key == "size") next_.size = ParseDigits(value, 10, '0');
    next_.is_sparse |= key.starts_with("GNU.sparse.");
  }
}

// Returns how many bytes follow the header.
uint64_t TarLister::ReadEntry(Bytes header, uint64_t size) {
  std::string name(UpToNul(kName.Of(header)));
  const Bytes prefix = UpToNul(kPrefix.Of(header));
  // GNU's own format, whose magic ends in a space, keeps times where the prefix would be.
  if (UpToNul(kMagic.Of(header)) == "ustar" && !prefix.empty()) {
    name = std::string(prefix) + "/" + name;
  }
  name = next_.name.value_or(name);
  const char type = header[kTypeOffset];
  if (type == 'S' || next_.is_sparse) {
    list_.Refuse(name, "unsupported", "is stored as a sparse file. Unpack the archive to read it.");
    // Further blocks of its map would put the next header out of step, until the search finds it.
    return type == 'S' && header[kSparseGoesOnOffset] != 0 ? size + kBlockBytes : size;
  }
  switch (type) {
    case '1':
      list_.AddHardLink(name, next_.link.value_or(std::string(UpToNul(kLink.Of(header)))));
      return 0;
    case '2':
      list_.AddSymbolicLink(name);
      return 0;
    case '3':
    case '4':
    case '6':
      return 0;  // Devices and pipes.
    case '5':
    case 'D':
      list_.Add(name + "/", {});
      return type == 'D' ? size : 0;
    case 'V':
      return size;  // The label of a tape.
    case 'M':
      list_.Refuse(name, "unsupported", "began in another volume. Unpack the volumes together.");
      return size;
    default:
      list_.Add(name, {at_ + kBlockBytes, size, {.size = size}});
      return size;
  }
}

ArchiveListing TarLister::Finish(uint64_t archive_size) {
  if (!is_after_zeros_ && !damage_start_ && !list_.is_refused()) {
    list_.Report("truncated", archive_size,
                 "the archive is cut short after " + Counted(archive_size, "byte") +
                     ". It may still be being written or copied; everything before the cut was "
                     "read.");
  }
  EndGap();
  list_.CutAt(archive_size);
  return list_.Finish();
}

}  // namespace loupe
