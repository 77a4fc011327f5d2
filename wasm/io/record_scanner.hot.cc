#include "io/record_scanner.h"

#include <algorithm>
#include <array>
#include <utility>

#include "base/limits.h"
#include "base/text.h"
#include "io/crc32c.h"
#include "io/crc32c_tables.h"
#include "io/stub_file.h"

namespace loupe {
namespace {

constexpr size_t kShortLengths = 1024;

[[gnu::always_inline]] inline bool ChecksumFollows(const char* at, size_t size) {
  const uint32_t crc =
      size < kShortLengths ? ~crc::ByTables(UINT32_MAX, at, size) : Crc32c(Bytes(at, size));
  return Load<uint32_t>(at + size) == MaskCrc(crc);
}

const auto kChecksumsOfShortLengths = []() noexcept {
  std::array<uint32_t, kShortLengths> checksums{};
  for (uint64_t length = 0; length < kShortLengths; ++length) {
    uint32_t crc = UINT32_MAX;  // Bit by bit, since the tables may not have been made yet.
    for (int bit = 0; bit < 64; ++bit) {
      crc = (crc >> 1) ^ (((crc ^ (length >> bit)) & 1) * kCrc32cPolynomial);
    }
    checksums[length] = MaskCrc(~crc);
  }
  return checksums;
}();

bool IsHeader(const char* at, uint64_t length) {
  if (length >= kShortLengths)
    return length <= kMaxRecordBytes &&
           Load<uint32_t>(at + kLengthBytes) == MaskedCrc32c(Bytes(at, kLengthBytes));
  return Load<uint32_t>(at + kLengthBytes) == kChecksumsOfShortLengths[length];
}

}  // namespace

RecordScanner::RecordScanner(uint32_t file, std::string path, RecordSink& sink,
                             Diagnostics& diagnostics)
    : file_(file), path_(std::move(path)), sink_(sink), diagnostics_(diagnostics) {}

uint64_t RecordScanner::Begin(uint64_t file_size) {
  file_size_ = file_size;
  offset_ = sound_end_;
  carry_.clear();
  head_.clear();
  failed_checksum_bytes_ = 0;
  tail_.reset();
  return offset_;
}

void RecordScanner::Feed(Bytes block) {
  if (sound_end_ == 0) head_ += block.substr(0, kStubFileHeadBytes - head_.size());
  // Copy only as much as finishes the carried record, and scan the rest where it lies.
  size_t taken = 0;
  while (carry_.size() > taken) {
    if (taken == block.size()) return;
    const Bytes more = block.substr(taken, wanted_bytes_ - carry_.size());
    if (offset_ + wanted_bytes_ <= file_size_) carry_.reserve(wanted_bytes_);
    carry_ += more;
    taken += more.size();
    carry_.erase(0, Scan(carry_));
  }
  block.remove_prefix(taken - carry_.size());
  carry_ = block.substr(Scan(block));
}

size_t RecordScanner::Scan(Bytes data) {
  size_t done = 0;
  wanted_bytes_ = kHeaderBytes;
  while (data.size() - done >= kHeaderBytes) {
    const char* header = data.data() + done;
    const auto length = Load<uint64_t>(header);
    if (!IsHeader(header, length)) {
      ++done;
      continue;
    }
    const auto payload_bytes = static_cast<uint32_t>(length);
    const size_t record_bytes = payload_bytes + kFramingBytes;
    if (data.size() - done < record_bytes) {
      wanted_bytes_ = record_bytes;
      break;
    }
    const uint64_t offset = offset_ + done;
    if (!ChecksumFollows(header + kHeaderBytes, payload_bytes)) {
      // A writer that died mid-record and then appended leaves sound records inside this one's
      // claimed length, so search there too, unless such searches have stopped being linear.
      failed_checksum_bytes_ += record_bytes;
      done += failed_checksum_bytes_ <= 4 * (offset + record_bytes) ? 1 : record_bytes;
      continue;
    }
    if (offset != sound_end_) ReportDamage(offset);
    done += record_bytes;
    sink_.OnRecord(Bytes(header + kHeaderBytes, payload_bytes), {offset, payload_bytes, file_});
    done += sink_.TakeExpected(data.substr(done), offset_ + done, file_);
    sound_end_ = offset_ + done;
  }
  offset_ += done;
  return done;
}

void RecordScanner::ReportDamage(uint64_t end) {
  diagnostics_.Report({"damaged", path_, sound_end_,
                       "record at byte " + WithCommas(sound_end_) +
                           " fails its checksum. Skipped " + Counted(end - sound_end_, "byte") +
                           " to the next sound record and read on."});
}

void RecordScanner::End() {
  const uint64_t lost_bytes = offset_ + carry_.size() - sound_end_;
  const bool is_damaged = offset_ != sound_end_;
  std::string().swap(carry_);
  if (lost_bytes == 0) return;
  const std::string record = "record at byte " + WithCommas(sound_end_);
  if (auto stub = sound_end_ == 0 ? StubFileProblem(path_, head_) : std::nullopt) {
    tail_ = std::move(stub);
  } else if (!is_damaged) {
    tail_ = {"truncated", path_, sound_end_,
             "the last " + record + " is cut short after " + Counted(lost_bytes, "byte") +
                 ". The job may still be writing; everything before it was read."};
  } else if (sound_end_ == 0) {
    tail_ = {"not_records", path_, 0,
             "no sound record in its " + Counted(lost_bytes, "byte") +
                 ". It may be compressed, or another kind of file with a similar name."};
  } else {
    tail_ = {"damaged", path_, sound_end_,
             record + " fails its checksum, and no sound record follows in the last " +
                 Counted(lost_bytes, "byte") + ". Everything before it was read."};
  }
}

}  // namespace loupe
