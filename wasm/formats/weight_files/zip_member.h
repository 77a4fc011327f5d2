// One member of a zip as a file of its own, which is read by range even if it is deflated.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "formats/archive/inflater.h"
#include "formats/archive/zip_header.h"
#include "io/file.h"

namespace loupe {

// Its path is that of the zip, which it borrows. Reads that follow each other from the start add
// up its checksum on the way, so that no pass is made for that alone.
class ZipMember final : public File {
 public:
  // `limit` is where the next member begins, or the zip ends.
  ZipMember(const File& zip, ZipHeader header, uint64_t limit);

  const std::string& path() const override { return zip_.path(); }
  uint64_t size() const override { return header_.size.value_or(header_.packed_size); }
  Result<SharedBytes> Read(uint64_t offset, size_t size) const override;

  const std::string& name() const { return header_.name; }
  uint64_t place() const { return header_.offset; }
  bool is_cut() const { return !header_.size; }

  // Why none of it can be read, as far as the zip's directory tells.
  const std::optional<Problem>& problem() const { return problem_; }

  // None if it is cut short, or if the writer put 0, as PyTorch does when told to skip checksums.
  std::optional<uint32_t> crc() const;

  // How much of it the checksum has taken in, and the verdict once that is all.
  uint64_t summed_bytes() const { return summed_bytes_; }
  std::optional<Problem> damage() const;

 private:
  struct Cursor {
    Inflater inflater;
    uint64_t offset = 0;  // Of the next byte that it gives.
  };

  Problem Trouble(const char* code, const std::string& what) const;
  std::optional<Problem> CheckHeader() const;
  Result<uint64_t> DataStart() const;
  Result<SharedBytes> ReadDeflated(uint64_t start, uint64_t offset, size_t size) const;
  std::optional<Problem> Inflate(uint64_t start, Cursor& cursor, std::span<char> out) const;

  const File& zip_;
  ZipHeader header_;
  uint64_t limit_;
  std::optional<Problem> problem_;
  mutable std::optional<uint64_t> data_start_;
  mutable uint64_t summed_bytes_ = 0;
  mutable uint32_t sum_ = 0;
  mutable std::vector<std::unique_ptr<const Cursor>> restarts_;  // In order of offset.
  mutable std::unique_ptr<Cursor> latest_;
};

}  // namespace loupe
