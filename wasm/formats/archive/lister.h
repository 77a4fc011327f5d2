#pragma once

#include <cstdint>
#include <optional>

#include "base/bytes.h"
#include "formats/archive/entry_list.h"

namespace loupe {

// Lists an archive from the ranges that it asks for. While wanted_size() is not 0, the caller
// reads that range and calls Give(), with fewer bytes only where the archive ends.
class Lister {
 public:
  virtual ~Lister() = default;

  uint64_t wanted_offset() const { return offset_; }
  uint32_t wanted_size() const { return size_; }
  void Give(Bytes bytes);

  // Only now is the size of a compressed archive known.
  virtual ArchiveListing Finish(uint64_t archive_size) = 0;

 protected:
  static constexpr uint32_t kLeastReadBytes = 16 << 10;

  explicit Lister(uint64_t first_offset, uint32_t first_size = kLeastReadBytes)
      : offset_(first_offset), size_(first_size) {}

  // Takes in one header. Returns false when it is done, or when At() has given nothing.
  virtual bool Step() = 0;

  // The range, or as much of it as the archive has. Nothing if it has yet to be given: the step
  // is then repeated. The ranges of one step must start at one offset.
  std::optional<Bytes> At(uint64_t offset, uint32_t size);

  EntryList list_;

 private:
  uint64_t offset_;
  uint32_t size_;
  uint64_t given_offset_ = 0;
  uint32_t given_room_ = 0;
  Bytes given_;
};

}  // namespace loupe
