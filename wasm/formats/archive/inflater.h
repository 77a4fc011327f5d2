// Streaming decompression of deflate, gzip and zlib.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>

#include "base/bytes.h"
#include "base/reflect.h"
#include "base/result.h"

struct z_stream_s;  // NOLINT(readability-identifier-naming): zlib's own.

namespace loupe {

enum class Compression { kStored, kDeflate, kGzip, kZlib };
LOUPE_ENUM(Compression, "stored, deflate, gzip, zlib")

struct PackedStream {
  Compression compression = Compression::kStored;
  std::optional<uint64_t> size;  // These are what a zip says of its entry.
  std::optional<uint32_t> crc;
  LOUPE_FIELDS(PackedStream, compression, size, crc)
};

// Inflates one stream, given in pieces that may be cut anywhere, and verifies its checksums. Gzip
// members that follow each other are one stream. A copy takes about 40 kB and goes on from the
// same place, which is how a compressed file is read from an offset.
class Inflater {
 public:
  explicit Inflater(const PackedStream& stream);
  Inflater(const Inflater& other);
  Inflater& operator=(const Inflater&) = delete;
  ~Inflater();

  // Inflates into `out`, which must not be empty, and returns how many bytes it wrote, which may be
  // 0. `input` must begin at offset consumed() of the compressed stream, and be empty only if the
  // file ends there. Call it until is_done().
  size_t Inflate(Bytes input, std::span<char> out);

  uint64_t consumed() const { return place_.consumed; }
  bool is_done() const { return place_.is_done; }

  // Set if the stream ended because it is damaged, cut short or too large. The problem has no path.
  const std::optional<Problem>& problem() const { return place_.problem; }

 private:
  struct Place {
    uint64_t consumed = 0;
    uint64_t produced = 0;
    uint32_t crc = 0;
    bool is_between_members = false;
    bool is_done = false;
    std::optional<Problem> problem;
  };

  size_t Copy(Bytes input, std::span<char> out);
  size_t Decode(Bytes input, std::span<char> out);
  void SeekMember(Bytes input);
  void Verify();
  void Fail(const char* code, const std::string& message);

  PackedStream stream_;
  Place place_;
  std::unique_ptr<z_stream_s> zlib_;
};

}  // namespace loupe
