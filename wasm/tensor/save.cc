#include "tensor/save.h"

#include <algorithm>
#include <string>

#include "tensor/window.h"

namespace loupe {
namespace {

constexpr size_t kPieceBytes = 4 << 20;

bool NumPyLacksFloat(const Tensor& tensor) {
  return tensor.info().kind == DTypeKind::kFloat && tensor.info().bytes < sizeof(float) &&
         tensor.dtype() != DType::kFloat16;
}

size_t NpyWidth(const Tensor& tensor) {
  if (tensor.dtype() != DType::kString)
    return NumPyLacksFloat(tensor) ? sizeof(float) : tensor.info().bytes;
  size_t longest = 1;
  for (uint64_t i = 0; i < tensor.stored_size(); ++i)
    longest = std::max(longest, tensor.Element(i).size());
  return longest;
}

std::string NpyHeader(const Tensor& tensor, const Shape& shape, size_t width) {
  constexpr std::string_view kLetterByKind = "VfiubcS";
  constexpr size_t kAlignment = 64;
  constexpr Bytes kMagic("\x93NUMPY\x01\x00", 8);
  const bool has_byte_order = width > 1 && tensor.dtype() != DType::kString;
  std::string text = std::string("{'descr': '") + (has_byte_order ? '<' : '|') +
                     kLetterByKind[static_cast<size_t>(tensor.info().kind)] +
                     std::to_string(width) + "', 'fortran_order': False, 'shape': (";
  for (const int64_t extent : shape) text += std::to_string(extent) + ",";
  text += ")}";
  const size_t length = kMagic.size() + sizeof(uint16_t) + text.size() + 1;
  text.append((kAlignment - length % kAlignment) % kAlignment, ' ') += '\n';
  std::string header(kMagic);
  AppendRaw(header, static_cast<uint16_t>(text.size()));
  return header + text;
}

void AppendNpyElement(const Tensor& tensor, uint64_t index, size_t width, std::string& out) {
  if (NumPyLacksFloat(tensor)) {
    AppendRaw(out, static_cast<float>(tensor.Number(index)));
  } else if (tensor.info().bytes == 1) {
    AppendRaw(out, static_cast<uint8_t>(static_cast<int>(tensor.Number(index))));
  } else {
    const Bytes element = tensor.Element(index);
    out.append(element).append(width - element.size(), '\0');
  }
}

void AppendCsvCell(const Tensor& tensor, uint64_t index, std::string& out) {
  const std::string text = SpellElement(tensor, index);
  if (tensor.info().kind == DTypeKind::kComplex) {
    out.append("(").append(text).append(")");
  } else if (tensor.dtype() != DType::kString) {
    out += text;
  } else {
    out += text.find_first_of("=+-@\t\r") == 0 ? "\"'" : "\"";
    for (const char letter : text) out.append(letter == '"' ? 2 : 1, letter);
    out += '"';
  }
}

}  // namespace

FilePiece SaveSlice(const Tensor& tensor, const Slice& slice, TensorFormat format, uint64_t from) {
  FilePiece piece;
  std::string& out = piece.bytes.bytes;
  const size_t width = NpyWidth(tensor);
  if (format == TensorFormat::kNpy && from == 0) out = NpyHeader(tensor, slice.shape(), width);
  for (; from < slice.size() && out.size() < kPieceBytes; ++from) {
    if (format == TensorFormat::kNpy) {
      AppendNpyElement(tensor, slice.IndexOf(from), width, out);
    } else {
      AppendCsvCell(tensor, slice.IndexOf(from), out);
      out += (from + 1) % slice.columns() == 0 ? '\n' : ',';
    }
  }
  if (from < slice.size()) piece.next = from;
  return piece;
}

}  // namespace loupe
