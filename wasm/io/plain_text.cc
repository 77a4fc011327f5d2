#include "io/plain_text.h"

#include "base/text.h"
#include "io/stub_file.h"

namespace loupe {
namespace {

void AppendUtf8(uint32_t code, std::string& text) {
  if (code < 0x80) return text.push_back(static_cast<char>(code));
  int following = code < 0x800 ? 1 : (code < 0x10000 ? 2 : 3);
  text.push_back(static_cast<char>((0xFF80 >> following) | (code >> (6 * following))));
  while (following-- > 0)
    text.push_back(static_cast<char>(0x80 | ((code >> (6 * following)) & 63)));
}

}  // namespace

void TextDecoder::Append(Bytes bytes, std::string& text) {
  if (encoding_ == Encoding::kUnknown) {
    encoding_ = Encoding::kBytes;
    if (IsUtf16(bytes)) {
      encoding_ = bytes[0] == '\xFF' ? Encoding::kLittleEndian : Encoding::kBigEndian;
      bytes.remove_prefix(2);
    } else if (bytes.starts_with("\xEF\xBB\xBF")) {
      bytes.remove_prefix(3);
    }
  }
  size_t kept = text.size();
  if (encoding_ == Encoding::kBytes) {
    text += bytes;
  } else {
    AppendUtf16(bytes, text);
  }
  if (!follows_return_ && text.find('\r', kept) == std::string::npos) return;
  for (const char character : Bytes(text).substr(kept)) {
    const bool is_second_half = follows_return_ && character == '\n';
    follows_return_ = character == '\r';
    if (!is_second_half) text[kept++] = follows_return_ ? '\n' : character;
  }
  text.resize(kept);
}

void TextDecoder::AppendUtf16(Bytes bytes, std::string& text) {
  unfinished_ += bytes;
  const auto unit = [this](size_t at) -> uint32_t {
    const auto bits = Load<uint16_t>(&unfinished_[at]);
    return encoding_ == Encoding::kBigEndian ? __builtin_bswap16(bits) : bits;
  };
  size_t at = 0;
  for (; at + 2 <= unfinished_.size(); at += 2) {
    uint32_t code = unit(at);
    if (code >> 10 == 0xD800 >> 10) {
      if (at + 4 > unfinished_.size()) break;
      if (unit(at + 2) >> 10 == 0xDC00 >> 10) {
        at += 2;
        code = 0x10000 + ((code & 1023) << 10) + (unit(at) & 1023);
      }
    }
    AppendUtf8(code, text);
  }
  unfinished_.erase(0, at);
}

Result<std::string> ReadText(const File& file, uint64_t most_bytes) {
  if (file.size() > most_bytes) {
    return Problem{"too_large", file.path(), 0,
                   "has " + Counted(file.size(), "byte") + ", and the limit for such a file is " +
                       WithCommas(most_bytes) + ". It was not read."};
  }
  std::string text;
  if (file.size() == 0) return text;
  ASSIGN_OR_RETURN(const SharedBytes content, file.Read(0, static_cast<size_t>(file.size())));
  if (auto stub = StubFileProblem(file.path(), content.bytes)) return *stub;
  TextDecoder().Append(content.bytes, text);
  return text;
}

}  // namespace loupe
