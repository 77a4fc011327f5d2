// Text files as editors and spreadsheets save them.
#pragma once

#include <cstdint>
#include <string>

#include "base/bytes.h"
#include "io/file.h"

namespace loupe {

// Turns a file's bytes, cut anywhere after the third, into text with "\n" at the end of each line
// and no byte-order mark. UTF-16 with such a mark becomes UTF-8.
class TextDecoder {
 public:
  static bool IsUtf16(Bytes head) {
    return head.starts_with("\xFF\xFE") || head.starts_with("\xFE\xFF");
  }

  void Append(Bytes bytes, std::string& text);

 private:
  enum class Encoding { kUnknown, kBytes, kLittleEndian, kBigEndian };

  void AppendUtf16(Bytes bytes, std::string& text);

  Encoding encoding_ = Encoding::kUnknown;
  std::string unfinished_;  // Less than one character of UTF-16.
  bool follows_return_ = false;
};

// A whole file, decoded. One of over `most_bytes` is refused, and so is a stub file (stub_file.h).
Result<std::string> ReadText(const File& file, uint64_t most_bytes);

}  // namespace loupe
