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
  void Give(Bytes bytes);  // `bytes` is used only during the call.

  // Call once wanted_size() is 0. The size is passed here because that of a compressed archive is
  // known only by then. Damage does not fail the listing, but is among its problems.
  virtual ArchiveListing Finish(uint64_t archive_size) = 0;

 protected:
  static constexpr uint32_t kLeastReadBytes = 16 << 10;

  explicit Lister(uint64_t first_offset, uint32_t first_size = kLeastReadBytes)
      : offset_(first_offset), size_(first_size) {}

  // Takes in one header. Returns false when it is done, or when At() has given nothing.
  virtual bool Step() = 0;

  // Returns the range, or as much of it as the archive has. Returns nullopt if it has not been
  // given yet: Step() must then return false, and is called again once it has. All ranges that one
  // step asks for must start at the same offset.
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
