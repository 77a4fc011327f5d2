#pragma once

#include <cstdint>
#include <vector>

#include "formats/archive/lister.h"
#include "formats/archive/zip_header.h"

namespace loupe {

// Lists a zip or a Zip64 from its directory. If that is damaged, or missing because the file is
// cut short, it walks the local headers from the start instead.
class ZipLister final : public Lister {
 public:
  // `size` is that of the zip file, in bytes. Checking names costs a read of each local header.
  explicit ZipLister(uint64_t size, bool checks_names = true);

  // For a caller that wants the entries as they are stored, and not as a folder.
  const std::vector<ZipHeader>& headers() const { return headers_; }
  bool lacks_directory() const { return stage_ >= Stage::kLocalHeader; }

  ArchiveListing Finish(uint64_t archive_size) override;

 private:
  enum class Stage { kEnd, kZip64End, kDirectory, kNames, kLocalHeader, kDescriptor };

  bool Step() override;
  bool ReadEnd();
  bool ReadZip64End();
  bool BeginDirectory(uint64_t offset, uint64_t size, uint64_t limit);
  bool ReadCentralHeader();
  bool CheckName();
  bool BeginWalk();
  bool ReadLocalHeader();
  bool FindDescriptor();
  bool EndInCutEntry();
  bool Keep(ZipHeader header);

  uint64_t size_;
  bool checks_names_;
  Stage stage_ = Stage::kEnd;
  uint64_t at_ = 0;
  uint64_t directory_end_ = 0;
  uint64_t data_start_ = 0;  // Of the last entry of a walk.
  uint64_t name_bytes_ = 0;
  size_t checked_names_ = 0;
  std::vector<ZipHeader> headers_;
};

}  // namespace loupe
