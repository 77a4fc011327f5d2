#include "formats/weight_files/zip_member.h"

#include <zlib.h>

#include <algorithm>
#include <utility>

#include "base/text.h"

namespace loupe {
namespace {

constexpr uint64_t kMostDeflateRatio = 1032;
constexpr size_t kInflatePieceBytes = 256 << 10;

// A restart point takes 40 kB.
constexpr uint64_t kLeastRestartGap = 8 << 20;
constexpr uint64_t kMostRestarts = 256;

// Starting again costs less than keeping an inflater for each member whose header was read.
constexpr uint64_t kLeastKeptOffset = 64 << 10;

}  // namespace

ZipMember::ZipMember(const File& zip, ZipHeader header, uint64_t limit)
    : zip_(zip), header_(std::move(header)), limit_(limit), problem_(CheckHeader()) {}

Problem ZipMember::Trouble(const char* code, const std::string& what) const {
  return {code, path(), std::min(header_.offset, zip_.size()),
          "its member " + Quoted(name()) + " " + what};
}

std::optional<Problem> ZipMember::CheckHeader() const {
  if (header_.is_encrypted()) return Trouble("encrypted", "is encrypted. Save it again without.");
  if (!header_.is_stored() && !header_.is_deflated()) {
    return Trouble("unsupported", "is compressed with " + NameOfZipMethod(header_.method) +
                                      ", and only deflate is read. Zip it again.");
  }
  if (!header_.size && header_.is_deflated()) {
    return Trouble("short_file", "is cut short. Copy or save the file again.");
  }
  const bool fits = header_.offset < limit_ && header_.packed_size < limit_ - header_.offset;
  if (fits && (header_.is_stored() ? size() == header_.packed_size
                                   : size() / kMostDeflateRatio <= header_.packed_size)) {
    return std::nullopt;
  }
  return Trouble("bad_entry", "has an impossible place or size. Copy the file again.");
}

std::optional<uint32_t> ZipMember::crc() const {
  return problem_ || (header_.crc == 0U && size() > 0) ? std::nullopt : header_.crc;
}

std::optional<Problem> ZipMember::damage() const {
  if (!crc() || summed_bytes_ < size() || sum_ == crc()) return std::nullopt;
  return Trouble("bad_checksum",
                 "fails its checksum, so some of its bytes are not those saved. Copy the file "
                 "again if you can.");
}

// A name has no checksum, but it is stored twice.
Result<uint64_t> ZipMember::DataStart() const {
  if (problem_) return *problem_;
  if (data_start_) return *data_start_;
  const uint64_t room = limit_ - header_.offset - header_.packed_size;
  ASSIGN_OR_RETURN(const SharedBytes fixed,
                   zip_.Read(header_.offset, std::min<uint64_t>(room, kLocalFixedBytes)));
  if (const uint32_t size = LocalHeaderBytes(fixed.bytes); size > 0 && size <= room) {
    ASSIGN_OR_RETURN(const SharedBytes local, zip_.Read(header_.offset, size));
    if (ParseLocalHeader(local.bytes, 0).name_crc == header_.name_crc) {
      return data_start_.emplace(header_.offset + size);
    }
  }
  return Trouble("damaged", "has a header that the zip's directory does not match. Copy it again.");
}

Result<SharedBytes> ZipMember::Read(uint64_t offset, size_t size) const {
  ASSIGN_OR_RETURN(const uint64_t start, DataStart());
  if (offset > this->size() || size > this->size() - offset) {
    return Trouble("short_file", "ends before the bytes that it refers to. Copy the file again.");
  }
  if (size == 0) return SharedBytes{};
  ASSIGN_OR_RETURN(SharedBytes read, header_.is_stored() ? zip_.Read(start + offset, size)
                                                         : ReadDeflated(start, offset, size));
  if (crc() && offset <= summed_bytes_ && summed_bytes_ < offset + size) {
    const Bytes fresh = read.bytes.substr(static_cast<size_t>(summed_bytes_ - offset));
    sum_ = static_cast<uint32_t>(
        crc32_z(sum_, reinterpret_cast<const Bytef*>(fresh.data()), fresh.size()));
    summed_bytes_ = offset + size;
  }
  return read;
}

// What has been skipped stays skipped if a read is pending, so a far offset is reached in steps.
Result<SharedBytes> ZipMember::ReadDeflated(uint64_t start, uint64_t offset, size_t size) const {
  const auto later =
      std::partition_point(restarts_.begin(), restarts_.end(),
                           [offset](const auto& at) { return at->offset <= offset; });
  const Cursor* restart = later == restarts_.begin() ? nullptr : std::prev(later)->get();
  if (!latest_ || latest_->offset > offset || (restart && restart->offset > latest_->offset)) {
    latest_ = std::make_unique<Cursor>(
        restart ? *restart : Cursor{Inflater({Compression::kDeflate, header_.size})});
  }
  std::optional<Problem> problem;
  std::string out(std::min<uint64_t>(offset - latest_->offset, kInflatePieceBytes), '\0');
  while (!problem && latest_->offset < offset) {
    const uint64_t skipped = std::min<uint64_t>(offset - latest_->offset, out.size());
    problem = Inflate(start, *latest_, {out.data(), static_cast<size_t>(skipped)});
  }
  if (!problem) {
    auto cursor = std::make_unique<Cursor>(*latest_);
    out.resize(size);
    problem = Inflate(start, *cursor, out);
    if (!problem) latest_ = std::move(cursor);
  }
  if (latest_->offset < kLeastKeptOffset || latest_->offset == this->size()) latest_.reset();
  if (problem) return *problem;
  return SharedBytes::Own(std::move(out));
}

std::optional<Problem> ZipMember::Inflate(uint64_t start, Cursor& cursor,
                                          std::span<char> out) const {
  const uint64_t gap = std::max(kLeastRestartGap, size() / kMostRestarts);
  for (Inflater& inflater = cursor.inflater; !out.empty();) {
    if (inflater.is_done()) {
      return Trouble("damaged", "cannot be inflated, so it is damaged. Copy the file again.");
    }
    const uint64_t at = start + inflater.consumed();
    const uint64_t left = header_.packed_size - inflater.consumed();
    // Enough for all of `out`, so that a large read is fetched in one round.
    SharedBytes packed;
    if (left > 0) {
      ASSIGN_OR_RETURN(packed, zip_.Read(at, std::min<uint64_t>(left, out.size() + 1024)));
    }
    const size_t written = inflater.Inflate(packed.bytes, out);
    out = out.subspan(written);
    cursor.offset += written;
    if (cursor.offset >= (restarts_.empty() ? 0 : restarts_.back()->offset) + gap) {
      restarts_.push_back(std::make_unique<Cursor>(cursor));
    }
  }
  return std::nullopt;
}

}  // namespace loupe
