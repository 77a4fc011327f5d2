#include "formats/archive/zip_lister.h"

#include <algorithm>
#include <utility>

#include "base/sort.h"
#include "base/text.h"
#include "formats/archive/limits.h"

namespace loupe {
namespace {

constexpr Bytes kEndSignature = "PK\5\6";
constexpr Bytes kZip64EndSignature = "PK\6\6";
constexpr Bytes kZip64LocatorSignature = "PK\6\7";
constexpr Bytes kDescriptorSignature = "PK\7\10";
constexpr uint32_t kEndBytes = 22;
constexpr uint32_t kZip64EndBytes = 56;
constexpr uint32_t kZip64LocatorBytes = 20;
constexpr uint32_t kTailBytes = kZip64LocatorBytes + kEndBytes + UINT16_MAX;  // With a comment.
constexpr size_t kMostCheckedNames = 200;  // Each may cost a read, and that a request.
constexpr uint32_t kSearchBytes = 4096;
constexpr uint32_t kSearchOverlapBytes = 32;

uint64_t TailStart(uint64_t size) { return size - std::min<uint64_t>(size, kTailBytes); }

template <typename T>
T Get(Bytes bytes, size_t offset) {
  return Load<T>(bytes.data() + offset);
}

}  // namespace

ZipLister::ZipLister(uint64_t size, bool checks_names)
    : Lister(TailStart(size), kTailBytes), size_(size), checks_names_(checks_names) {}

bool ZipLister::Step() {
  switch (stage_) {
    case Stage::kEnd:
      return ReadEnd();
    case Stage::kZip64End:
      return ReadZip64End();
    case Stage::kDirectory:
      return ReadCentralHeader();
    case Stage::kNames:
      return CheckName();
    case Stage::kLocalHeader:
      return ReadLocalHeader();
    case Stage::kDescriptor:
      return FindDescriptor();
  }
  return false;
}

bool ZipLister::ReadEnd() {
  const std::optional<Bytes> tail = At(TailStart(size_), kTailBytes);
  if (!tail) return false;
  // A comment may hold the signature too, so the record must also fit.
  for (size_t at = tail->size();
       at > 0 && (at = tail->rfind(kEndSignature, at - 1)) != Bytes::npos;) {
    const Bytes end = tail->substr(at);
    if (end.size() < kEndBytes || end.size() - kEndBytes < Get<uint16_t>(end, 20)) continue;
    if (at >= kZip64LocatorBytes &&
        tail->substr(at - kZip64LocatorBytes).starts_with(kZip64LocatorSignature)) {
      at_ = std::min(Get<uint64_t>(*tail, at - kZip64LocatorBytes + 8), size_);
      stage_ = Stage::kZip64End;
      return true;
    }
    return BeginDirectory(Get<uint32_t>(end, 16), Get<uint32_t>(end, 12), TailStart(size_) + at);
  }
  return BeginWalk();
}

bool ZipLister::ReadZip64End() {
  const std::optional<Bytes> end = At(at_, kZip64EndBytes);
  if (!end) return false;
  if (end->size() < kZip64EndBytes || !end->starts_with(kZip64EndSignature)) return BeginWalk();
  const auto count = Get<uint64_t>(*end, 32);
  const auto size = Get<uint64_t>(*end, 40);
  if (count <= size / kCentralFixedBytes) list_.CheckCount(count);
  return BeginDirectory(Get<uint64_t>(*end, 48), size, at_);
}

// The directory must reach up to its end record. That of a zip within a cut zip does not.
bool ZipLister::BeginDirectory(uint64_t offset, uint64_t size, uint64_t limit) {
  if (offset + size < limit && static_cast<uint32_t>(limit - offset - size) == 0) {
    list_.Report("too_large", 0,
                 "this zip is over 4 GB, but was written without Zip64, so its entries cannot be "
                 "found. Unpack it and drop the folder.");
    return false;
  }
  if (offset > limit || size != limit - offset) return BeginWalk();
  at_ = offset;
  directory_end_ = limit;
  stage_ = Stage::kDirectory;
  return true;
}

bool ZipLister::ReadCentralHeader() {
  if (at_ == directory_end_) {
    stage_ = Stage::kNames;
    return checks_names_ && headers_.size() <= kMostCheckedNames;
  }
  const std::optional<Bytes> fixed = At(at_, kCentralFixedBytes);
  if (!fixed) return false;
  const uint32_t size = CentralHeaderBytes(*fixed);
  if (size == 0 || size > directory_end_ - at_) return BeginWalk();
  const std::optional<Bytes> header = At(at_, size);
  if (!header) return false;
  if (header->size() < size) return BeginWalk();
  at_ += size;
  return Keep(ParseCentralHeader(*header));
}

// A name has no checksum, but it is stored twice.
bool ZipLister::CheckName() {
  if (checked_names_ == headers_.size()) return false;
  const ZipHeader& listed = headers_[checked_names_];
  const uint64_t offset = std::min(listed.offset, size_);
  std::optional<Bytes> bytes = At(offset, kLocalFixedBytes);
  const uint32_t size = bytes ? LocalHeaderBytes(*bytes) : 0;
  if (size > 0) bytes = At(offset, size);
  if (!bytes) return false;
  ++checked_names_;
  if (size == 0 || bytes->size() < size) return true;  // Opening the entry says so.
  const ZipHeader local = ParseLocalHeader(*bytes, offset);
  if (local.name_crc != listed.name_crc) {
    list_.Report("damaged", offset,
                 "the entry at byte " + WithCommas(offset) + " calls itself '" +
                     ToUtf8(local.name) + "', but the zip's directory calls it '" +
                     ToUtf8(listed.name) +
                     "', and that name is used. Copy the archive again if you can.");
  }
  return true;
}

bool ZipLister::Keep(ZipHeader header) {
  name_bytes_ += header.name.size();
  headers_.push_back(std::move(header));
  list_.CheckCount(name_bytes_ > kMaxAllNamesBytes ? UINT64_MAX : headers_.size());
  return true;
}

bool ZipLister::BeginWalk() {
  list_.Report("damaged", 0,
               "the zip's directory is missing or damaged, as it is after a copy that did not "
               "finish. The entries that could be found without it were read.");
  headers_.clear();
  name_bytes_ = 0;
  at_ = 0;
  stage_ = Stage::kLocalHeader;
  return true;
}

bool ZipLister::ReadLocalHeader() {
  const std::optional<Bytes> bytes = At(at_, kSearchBytes);
  if (!bytes || bytes->size() < kLocalFixedBytes || bytes->starts_with(kCentralSignature)) {
    return false;
  }
  const uint32_t size = LocalHeaderBytes(*bytes);
  if (size == 0) {
    at_ += std::min(bytes->find(kLocalSignature), bytes->size() - kLocalSignature.size());
    return true;
  }
  const std::optional<Bytes> whole = At(at_, size);
  if (!whole || whole->size() < size) return false;
  Keep(ParseLocalHeader(*whole, at_));
  data_start_ = at_ += size;
  const ZipHeader& header = headers_.back();
  if (header.has_descriptor()) {
    stage_ = Stage::kDescriptor;
    return true;
  }
  if (header.packed_size > size_ - at_) return EndInCutEntry();
  at_ += header.packed_size;
  return true;
}

// A descriptor is a checksum and two sizes, after a signature or else just before the next header.
// The true one gives its own distance from the start of the data.
bool ZipLister::FindDescriptor() {
  const std::optional<Bytes> bytes = At(at_, kSearchBytes);
  if (!bytes) return false;
  ZipHeader& header = headers_.back();
  for (size_t mark = bytes->find("PK"); mark != Bytes::npos; mark = bytes->find("PK", mark + 1)) {
    const Bytes signature = bytes->substr(mark, 4);
    const bool is_signed = signature == kDescriptorSignature;
    const bool is_wide = header.is_zip64 || at_ + mark - data_start_ >= UINT32_MAX;
    const size_t length = is_wide ? 20 : 12;
    const bool is_header = signature == kLocalSignature || signature == kCentralSignature;
    if (is_signed ? mark + 4 + length > bytes->size() : !is_header || mark < length) continue;
    const size_t fields = is_signed ? mark + 4 : mark - length;
    const auto size_at = [&](size_t index) -> uint64_t {
      return is_wide ? Get<uint64_t>(*bytes, fields + 4 + 8 * index)
                     : Get<uint32_t>(*bytes, fields + 4 + 4 * index);
    };
    if (size_at(0) != at_ + std::min(mark, fields) - data_start_) continue;
    header.crc = Get<uint32_t>(*bytes, fields);
    header.packed_size = size_at(0);
    header.size = size_at(1);
    at_ += fields + length;
    stage_ = Stage::kLocalHeader;
    return true;
  }
  if (bytes->size() < kSearchBytes) return EndInCutEntry();
  at_ += kSearchBytes - kSearchOverlapBytes;
  return true;
}

bool ZipLister::EndInCutEntry() {
  ZipHeader& header = headers_.back();
  header.packed_size = size_ - data_start_;
  header.size.reset();
  header.crc.reset();
  return false;
}

// Entries that share their bytes would multiply a small file without bound.
ArchiveListing ZipLister::Finish(uint64_t /*archive_size*/) {
  Sort(headers_, [](const ZipHeader& a, const ZipHeader& b) { return a.offset < b.offset; });
  for (size_t i = 0; i < headers_.size(); ++i) {
    const ZipHeader& header = headers_[i];
    const uint64_t limit =
        i + 1 < headers_.size() ? std::min(headers_[i + 1].offset, size_) : size_;
    if (header.offset < limit && header.packed_size < limit - header.offset) {
      AddZipEntry(header, list_);
    } else {
      list_.Refuse(header.name, "bad_entry",
                   "overlaps another entry or the end of the file. Skipped it.");
    }
  }
  return list_.Finish();
}

}  // namespace loupe
