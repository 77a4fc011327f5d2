// Text files as editors and spreadsheets save them.
#pragma once

#include <cstdint>
#include <string>

#include "base/bytes.h"
#include "io/file.h"

namespace loupe {

// Turns a file's bytes into text without a byte-order mark, whose line ends are all "\n". UTF-16
// with such a mark becomes UTF-8, and other bytes are left as they are.
class TextDecoder {
 public:
  static bool IsUtf16(Bytes head) {
    return head.starts_with("\xFF\xFE") || head.starts_with("\xFE\xFF");
  }

  // Decodes the next block of the file onto the end of `text`. Blocks may be cut anywhere, except
  // that the first must hold all of a byte-order mark.
  void Append(Bytes bytes, std::string& text);

 private:
  enum class Encoding { kUnknown, kBytes, kLittleEndian, kBigEndian };

  void AppendUtf16(Bytes bytes, std::string& text);

  Encoding encoding_ = Encoding::kUnknown;
  std::string unfinished_;  // Less than one character of UTF-16.
  bool follows_return_ = false;
};

// Reads and decodes a whole file, which may be pending. Fails if it has over `most_bytes`, or is a
// stub file (see stub_file.h).
Result<std::string> ReadText(const File& file, uint64_t most_bytes);

}  // namespace loupe
