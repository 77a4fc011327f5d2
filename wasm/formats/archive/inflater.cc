#include "formats/archive/inflater.h"

#define ZLIB_CONST
#include <zlib.h>

#include <new>

#include "base/text.h"
#include "formats/archive/limits.h"

namespace loupe {
namespace {

int WindowBitsOf(Compression compression) {
  if (compression == Compression::kGzip) return MAX_WBITS + 16;
  return compression == Compression::kZlib ? MAX_WBITS : -MAX_WBITS;
}

}  // namespace

Inflater::Inflater(const PackedStream& stream)
    : stream_(stream), zlib_(std::make_unique<z_stream>()) {
  if (inflateInit2(zlib_.get(), WindowBitsOf(stream.compression)) != Z_OK) throw std::bad_alloc();
}

Inflater::Inflater(const Inflater& other)
    : stream_(other.stream_), place_(other.place_), zlib_(std::make_unique<z_stream>()) {
  if (inflateCopy(zlib_.get(), other.zlib_.get()) != Z_OK) throw std::bad_alloc();
}

Inflater::~Inflater() { inflateEnd(zlib_.get()); }

size_t Inflater::Inflate(Bytes input, std::span<char> out) {
  if (place_.is_done) return 0;
  if (place_.is_between_members) {
    SeekMember(input);
    return 0;
  }
  const size_t size =
      stream_.compression == Compression::kStored ? Copy(input, out) : Decode(input, out);
  if (stream_.crc) {
    place_.crc = static_cast<uint32_t>(
        crc32(place_.crc, reinterpret_cast<const Bytef*>(out.data()), static_cast<uInt>(size)));
  }
  if (!place_.problem) Verify();
  return size;
}

size_t Inflater::Copy(Bytes input, std::span<char> out) {
  const size_t size = input.copy(out.data(), out.size());
  place_.consumed += size;
  place_.produced += size;
  place_.is_done = input.empty();
  return size;
}

size_t Inflater::Decode(Bytes input, std::span<char> out) {
  z_stream& zlib = *zlib_;
  zlib.next_in = reinterpret_cast<const Bytef*>(input.data());
  zlib.avail_in = static_cast<uInt>(input.size());
  zlib.next_out = reinterpret_cast<Bytef*>(out.data());
  zlib.avail_out = static_cast<uInt>(out.size());
  const int status = inflate(&zlib, Z_NO_FLUSH);
  const size_t size = out.size() - zlib.avail_out;
  place_.consumed += input.size() - zlib.avail_in;
  place_.produced += size;

  if (status == Z_MEM_ERROR) {
    Fail("out_of_memory", "there is no memory left to inflate it. Open fewer runs.");
  } else if (status == Z_STREAM_END) {
    (stream_.compression == Compression::kDeflate ? place_.is_done : place_.is_between_members) =
        true;
  } else if (status == Z_BUF_ERROR) {  // It had room, so it lacked input.
    Fail("truncated", "its compressed data is cut short after " + Counted(place_.consumed, "byte") +
                          ". It may still be being written or copied; everything before the cut "
                          "was read.");
  } else if (status != Z_OK) {
    Fail("damaged", "its compressed data is damaged at or before byte " +
                        WithCommas(place_.consumed) + " (" +
                        (zlib.msg != nullptr ? zlib.msg : "it needs a dictionary") +
                        "). Nothing after that can be inflated; copy it again if you can.");
  }
  return size;
}

// Tape drives and `tar -z` pad with zeros.
void Inflater::SeekMember(Bytes input) {
  place_.is_done = input.empty();
  const size_t start = input.find_first_not_of('\0');
  place_.consumed += start == Bytes::npos ? input.size() : start;
  if (start == Bytes::npos) return;
  place_.is_between_members = false;
  inflateReset(zlib_.get());
}

void Inflater::Verify() {
  if (!stream_.size) {
    if (ExcessOf(place_.produced, place_.consumed) > kInflationAllowanceBytes) {
      Fail("too_large", kInflatesTooFar);
    }
  } else if (place_.produced > *stream_.size) {
    Fail("damaged", "does not inflate to the " + Counted(*stream_.size, "byte") +
                        " that its archive promises, but to more, as an entry of over 4 GB without "
                        "Zip64 does. Unpack it and drop the folder, or copy the archive again.");
  } else if (place_.is_done && place_.produced != *stream_.size) {
    Fail("damaged", "does not inflate to the " + Counted(*stream_.size, "byte") +
                        " that its archive promises. Copy the archive again if you can.");
  } else if (place_.is_done && stream_.crc && place_.crc != *stream_.crc) {
    Fail("damaged",
         "fails the checksum that its archive keeps, so some of its bytes are wrong. Copy the "
         "archive again if you can.");
  }
}

void Inflater::Fail(const char* code, const std::string& message) {
  place_.is_done = true;
  place_.problem = Problem{.code = code, .offset = place_.consumed, .message = message};
}

}  // namespace loupe
