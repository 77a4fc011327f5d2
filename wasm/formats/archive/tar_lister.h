#pragma once

#include <optional>
#include <string>

#include "formats/archive/lister.h"

namespace loupe {

// Whether `bytes` begins with a 512-byte tar header whose checksum is right.
bool IsTarHeader(Bytes bytes);

// Lists a V7, ustar, pax or GNU tar. It never asks for an earlier offset than the last, so a
// compressed one is inflated once. After damage it goes on from the next sound header.
class TarLister final : public Lister {
 public:
  TarLister() : Lister(0) {}

  ArchiveListing Finish(uint64_t archive_size) override;

 private:
  // What extension headers say about the entry that follows them.
  struct Overrides {
    std::optional<std::string> name;
    std::optional<std::string> link;
    std::optional<uint64_t> size;
    bool is_sparse = false;
  };

  bool Step() override;
  void SkipBlock(Bytes block);
  void EndGap();
  void ReadExtension(char type, Bytes content);
  void ReadPaxRecords(Bytes records);
  uint64_t ReadEntry(Bytes header, uint64_t size);

  uint64_t at_ = 0;
  Overrides next_;
  std::optional<uint64_t> damage_start_;
  bool is_after_zeros_ = false;
};

}  // namespace loupe
