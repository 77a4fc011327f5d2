#include "formats/numpy/npy.h"

#include <algorithm>

namespace loupe {

bool NumPyLacksFloat(DType dtype) {
  const DTypeInfo& info = InfoOf(dtype);
  return info.kind == DTypeKind::kFloat && info.bytes < sizeof(float) && dtype != DType::kFloat16;
}

size_t NpyWidth(const Tensor& tensor) {
  if (tensor.dtype() != DType::kString)
    return NumPyLacksFloat(tensor.dtype()) ? sizeof(float) : tensor.info().bytes;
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
  if (NumPyLacksFloat(tensor.dtype())) {
    AppendRaw(out, static_cast<float>(tensor.Number(index)));
  } else if (tensor.info().bytes == 1) {
    AppendRaw(out, static_cast<uint8_t>(static_cast<int>(tensor.Number(index))));
  } else {
    const Bytes element = tensor.Element(index);
    out.append(element).append(width - element.size(), '\0');
  }
}

}  // namespace loupe
