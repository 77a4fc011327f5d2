#include "tensor/save.h"

#include <algorithm>
#include <string>

#include "tensor/npy.h"
#include "tensor/window.h"

namespace loupe {
namespace {

constexpr size_t kPieceBytes = 4 << 20;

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
