#include "formats/numpy/array_type.h"

#include <charconv>

#include "base/text.h"

namespace loupe {
namespace {

DTypeKind KindOfLetter(char letter) {
  if (letter == 'b') return DTypeKind::kBool;
  if (letter == 'i') return DTypeKind::kSigned;
  if (letter == 'u') return DTypeKind::kUnsigned;
  if (letter == 'f') return DTypeKind::kFloat;
  return letter == 'c' ? DTypeKind::kComplex : DTypeKind::kOpaque;
}

}  // namespace

void SetArrayType(Bytes code, StoredTensor& array) {
  array.is_big_endian = code.starts_with('>');
  if (code.find_first_of("<>=|") == 0) code.remove_prefix(1);
  const char letter = code.empty() ? '?' : code[0];
  const Bytes digits = code.substr(code.empty() ? 0 : 1);
  uint64_t width = 0;
  const char* end = digits.data() + digits.size();
  if (std::from_chars(digits.data(), end, width).ptr == end) {
    array.dtype = PlainTypeOf(KindOfLetter(letter), width);
  }
  if (array.dtype != DType::kInvalid) return;
  if (letter == 'O') {
    array.foreign_dtype = "object";
    array.why_no_values = "is an array of Python objects, which are never unpickled";
  } else if (Bytes("USMm").find(letter) != Bytes::npos) {
    array.foreign_dtype = letter == 'U' || letter == 'S' ? "text" : "time";
    array.cannot_hold_nan = true;
  } else {
    array.foreign_dtype = code.empty() ? "unnamed" : ToUtf8(code.substr(0, 20));
  }
}

}  // namespace loupe
