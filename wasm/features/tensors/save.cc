#include "features/tensors/save.h"

#include <algorithm>
#include <string>

#include "base/csv_cell.h"
#include "features/tensors/window.h"
#include "formats/numpy/npy.h"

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
    // A line with nothing on it would be no row.
    out += text.empty() ? "\"\"" : CsvCell(text);
  }
}

}  // namespace

Result<FilePiece> SaveSlice(const TensorSource& source, const Slice& slice, TensorFormat format,
                            uint64_t from) {
  ASSIGN_OR_RETURN(const Tensor block, from < slice.size() ? Gather(source, slice, from, UINT64_MAX)
                                                           : source.Read(0, 0));
  size_t width = NpyWidth(block);
  if (format == TensorFormat::kNpy && source.dtype() == DType::kString) {
    ASSIGN_OR_RETURN(const uint64_t longest, source.LongestString());
    width = std::max(width, static_cast<size_t>(longest));
  }
  FilePiece piece;
  std::string& out = piece.bytes.bytes;
  if (format == TensorFormat::kNpy && from == 0) out = NpyHeader(block, slice.shape(), width);
  for (uint64_t i = 0; i < block.size() && out.size() < kPieceBytes; ++i, ++from) {
    if (format == TensorFormat::kNpy) {
      AppendNpyElement(block, i, width, out);
    } else {
      AppendCsvCell(block, i, out);
      out += (from + 1) % slice.columns() == 0 ? '\n' : ',';
    }
  }
  if (from < slice.size()) piece.next = from;
  return piece;
}

}  // namespace loupe
