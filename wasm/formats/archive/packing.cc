#include "formats/archive/packing.h"

#include <array>

#include "formats/archive/inflater.h"
#include "formats/archive/tar_lister.h"
#include "io/crc32c.h"
#include "io/record.h"

namespace loupe {
namespace {

// bzip2, xz, Zstandard, LZ4, 7z and RAR.
constexpr std::array<Bytes, 6> kOtherSignatures = {
    "BZh", "\xFD\x37zXZ", "\x28\xB5\x2F\xFD", "\x04\x22\x4D\x18", "7z\xBC\xAF", "Rar!"};

bool StartsWithRecord(Bytes head) {
  return head.size() >= kHeaderBytes &&
         Load<uint32_t>(head.data() + kLengthBytes) == MaskedCrc32c(head.substr(0, kLengthBytes));
}

// The ZLIB option of TensorFlow's record writer. That header is too short to trust by itself.
bool InflatesToRecord(Bytes head) {
  if (head.empty() || (head[0] & 15) != 8) return false;
  std::array<char, kHeaderBytes> header{};
  const size_t size = Inflater({Compression::kZlib}).Inflate(head, header);
  return StartsWithRecord({header.data(), size});
}

}  // namespace

Packing PackingOf(Bytes head) {
  if (StartsWithRecord(head)) return Packing::kNone;
  if (IsTarHeader(head)) return Packing::kTar;
  if (head.starts_with("\x1F\x8B\x08")) return Packing::kGzip;
  if (head.starts_with("PK\3\4") || head.starts_with("PK\5\6")) return Packing::kZip;
  for (const Bytes signature : kOtherSignatures) {
    if (head.starts_with(signature)) return Packing::kOther;
  }
  return InflatesToRecord(head) ? Packing::kZlib : Packing::kNone;
}

}  // namespace loupe
