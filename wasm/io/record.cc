#include "io/record.h"

#include <utility>

#include "base/text.h"
#include "io/crc32c.h"

namespace loupe {

Result<SharedBytes> RecordFiles::Read(const RecordPlace& place) const {
  Result<SharedBytes> read =
      files_[place.file]->Read(place.offset + kHeaderBytes, place.payload_bytes + kChecksumBytes);
  if (!read) return read;
  const auto checksum = Load<uint32_t>(read->bytes.data() + place.payload_bytes);
  read->bytes.remove_suffix(kChecksumBytes);
  if (checksum != MaskedCrc32c(read->bytes)) {
    return At(place, "changed", "has changed since it was read. Open the folder again.");
  }
  return read;
}

Problem RecordFiles::At(const RecordPlace& place, std::string code, const std::string& what) const {
  return {std::move(code), path(place.file), place.offset,
          "record at byte " + WithCommas(place.offset) + " " + what};
}

Problem RecordFiles::Undecodable(const RecordPlace& place) const {
  return At(place, "bad_message",
            "has a sound checksum but is not what this kind of file holds. Skipped it.");
}

Problem RecordFiles::Within(const RecordPlace& place, const Problem& problem) const {
  return At(place, problem.code, "holds " + problem.message);
}

}  // namespace loupe
