#include "formats/numpy/npy_header.h"

#include <algorithm>
#include <charconv>
#include <map>

#include "base/text.h"
#include "formats/numpy/array_type.h"

namespace loupe {
namespace {

constexpr Bytes kNpyMagic = "\x93NUMPY";
constexpr size_t kNpyLengthAt = 8;

Bytes WithoutAny(Bytes text, Bytes edges) {
  text.remove_prefix(std::min(text.find_first_not_of(edges), text.size()));
  return text.substr(0, text.find_last_not_of(edges) + 1);
}

// The text of each value of the dict, by its key. Those of records nest, and hold any names.
std::map<Bytes, Bytes> FieldsOfLiteral(Bytes text) {
  std::map<Bytes, Bytes> fields;
  Bytes key;
  size_t start = 0;
  int depth = 0;
  char quote = 0;
  for (size_t at = 0; at < text.size(); ++at) {
    const char letter = text[at];
    if (quote != 0) {
      at += letter == '\\';
      if (letter == quote) quote = 0;
      continue;
    }
    if (letter == '\'' || letter == '"') quote = letter;
    if (depth == 1 && (letter == ':' || letter == ',' || letter == '}')) {
      const Bytes part = WithoutAny(text.substr(start, at - start), " {'\"");
      if (letter != ':') fields[key] = part;
      key = letter == ':' ? part : "";
      start = at + 1;
    }
    depth += Bytes("{[(").find(letter) != Bytes::npos;
    depth -= Bytes("}])").find(letter) != Bytes::npos;
  }
  return fields;
}

// Python 2 wrote "(3L, 4L)".
std::optional<Shape> ShapeOfLiteral(Bytes tuple) {
  if (!tuple.starts_with('(') || !tuple.ends_with(')')) return std::nullopt;
  Shape shape;
  tuple = WithoutAny(tuple, "(), ");
  if (tuple.empty()) return shape;
  for (const Bytes part : Split(tuple, ",")) {
    const Bytes digits = WithoutAny(part, " L");
    const char* end = digits.data() + digits.size();
    const auto [stop, error] = std::from_chars(digits.data(), end, shape.emplace_back());
    if (stop != end || error != std::errc()) return std::nullopt;
  }
  return shape;
}

bool DescribeArray(Bytes literal, StoredTensor& array) {
  std::map<Bytes, Bytes> fields = FieldsOfLiteral(literal);
  const std::optional<Shape> shape = ShapeOfLiteral(fields["shape"]);
  const Bytes order = fields["fortran_order"];
  if (!shape || fields["descr"].empty() || (order != "True" && order != "False")) return false;
  array.shape = *shape;
  if (order == "True") array.strides = FortranStrides(array.shape);
  if (fields["descr"].starts_with('[')) {
    array.foreign_dtype = "record";
  } else {
    SetArrayType(fields["descr"], array);
  }
  return true;
}

}  // namespace

std::optional<Problem> ReadNpyHeader(const File& npy, StoredTensor& array) {
  const auto spoil = [&](const char* code, const char* what) {
    Spoil(array, npy, code, what);
    return std::nullopt;
  };
  constexpr size_t kStartBytes = kNpyLengthAt + sizeof(uint32_t);
  ASSIGN_OR_RETURN(const SharedBytes start,
                   npy.Read(0, std::min<uint64_t>(npy.size(), kStartBytes)));
  const Bytes bytes = start.bytes;
  if (bytes.size() < kStartBytes || !bytes.starts_with(kNpyMagic) || bytes[6] < 1 || bytes[6] > 3) {
    return spoil("bad_entry", "does not begin as a .npy file of version 1 to 3 does");
  }
  const bool is_short = bytes[6] == 1;
  const uint32_t length =
      is_short ? Load<uint16_t>(&bytes[kNpyLengthAt]) : Load<uint32_t>(&bytes[kNpyLengthAt]);
  if (length > kMaxNpyHeaderBytes) {
    return spoil("too_large", "has a header of over 1 MiB, which is the limit");
  }
  const size_t literal_at = kNpyLengthAt + (is_short ? sizeof(uint16_t) : sizeof(uint32_t));
  ASSIGN_OR_RETURN(const SharedBytes literal, npy.Read(literal_at, length));
  if (!DescribeArray(literal.bytes, array)) return spoil("bad_entry", "has a damaged header");
  array.source = &npy;
  array.offset = literal_at + length;
  Settle(array, npy);
  if (!array.has_values()) array.bytes = npy.size() - array.offset;
  if (array.offset + array.bytes < npy.size()) {
    return spoil("bad_entry", "has more bytes than its shape needs, so it is damaged");
  }
  return std::nullopt;
}

}  // namespace loupe
