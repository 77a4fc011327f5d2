#include "model/tensor/tensor_proto.h"

#include <string>
#include <utility>
#include <vector>

#include "base/text.h"
#include "io/wire.h"
#include "proto/tensor.pb.h"

namespace loupe {
namespace {

bool ScanShape(Bytes shape, ScannedTensor& tensor, uint64_t& size) {
  WireReader in(shape);
  while (in.more()) {
    if (in.Key() != BytesField(2) || tensor.rank == tensor.extents.size()) return false;
    WireReader dimension(in.Delimited());
    uint64_t extent = 0;
    if (dimension.more()) {
      if (dimension.Key() != VarintField(1)) return false;
      extent = dimension.Varint();
    }
    if (dimension.more() || !dimension.ok() || extent > INT32_MAX) return false;
    size *= extent;
    if (size > INT32_MAX) return false;
    tensor.extents[tensor.rank++] = static_cast<int64_t>(extent);
  }
  return in.ok();
}

// Keeps the low `width` bytes of each value.
template <typename List>
std::string Pack(const List& values, size_t width = sizeof(typename List::value_type)) {
  std::string packed;
  packed.reserve(values.size() * width);
  for (const auto& value : values) packed.append(reinterpret_cast<const char*>(&value), width);
  return packed;
}

std::string PackValueList(const pb::Tensor& proto, DType dtype) {
  switch (dtype) {
    case DType::kFloat32:
      return Pack(proto.float_val());
    case DType::kFloat64:
      return Pack(proto.double_val());
    case DType::kComplex64:
      return Pack(proto.scomplex_val());
    case DType::kComplex128:
      return Pack(proto.dcomplex_val());
    case DType::kInt64:
      return Pack(proto.int64_val());
    case DType::kUint32:
      return Pack(proto.uint32_val());
    case DType::kUint64:
      return Pack(proto.uint64_val());
    case DType::kBool:
      return Pack(proto.bool_val());
    case DType::kFloat16:
    case DType::kBfloat16:
      return Pack(proto.half_val(), 2);
    case DType::kFloat8E5m2:
    case DType::kFloat8E4m3fn:
      return proto.float8_val();
    default:
      return Pack(proto.int_val(), InfoOf(dtype).bytes);
  }
}

Problem WrongContent(const Shape& shape, Bytes content) {
  return {.code = "bad_tensor",
          .message = "a tensor of shape " + FormatShape(shape) + " that does not fit its " +
                     Counted(content.size(), "byte") + " of content. Its values are left out."};
}

// The content is one varint length per element, and then all the bytes.
Result<Tensor> UnpackStrings(const Shape& shape, Bytes content) {
  Result<Tensor> sized = Tensor::OfStrings(shape, {});
  if (!sized) return sized;
  if (sized->size() > content.size()) return WrongContent(shape, content);
  WireReader in(content);
  std::vector<uint64_t> lengths(sized->size());
  for (uint64_t& length : lengths) length = in.Varint();
  std::vector<std::string> elements;
  elements.reserve(lengths.size());
  for (const uint64_t length : lengths) elements.emplace_back(in.Take(length));
  if (!in.ok() || in.more()) return WrongContent(shape, content);
  return Tensor::OfStrings(shape, std::move(elements));
}

}  // namespace

bool ScanTensor(Bytes proto, ScannedTensor& tensor) {
  tensor.dtype = DType::kInvalid;
  tensor.rank = 0;
  tensor.elements = {};
  DType list_dtype = DType::kInvalid;
  Bytes shape;
  WireReader in(proto);
  while (in.more()) {
    const uint32_t key = in.Key();
    if (key == VarintField(1)) {
      tensor.dtype = static_cast<DType>(in.Varint());
    } else if (key == BytesField(2)) {
      in.DelimitedOnce(shape);
    } else if (key == BytesField(4)) {
      in.DelimitedOnce(tensor.elements);
    } else if (key == BytesField(5) || key == BytesField(6)) {
      in.DelimitedOnce(tensor.elements);
      list_dtype = key == BytesField(5) ? DType::kFloat32 : DType::kFloat64;
    } else {
      return false;
    }
  }
  if (!in.ok() || (list_dtype != DType::kInvalid && list_dtype != tensor.dtype)) return false;
  uint64_t size = 1;
  const size_t width = InfoOf(tensor.dtype).bytes;
  return width != 0 && ScanShape(shape, tensor, size) && size * width == tensor.elements.size();
}

Result<Tensor> DecodeTensor(const SharedBytes& proto) {
  if (ScannedTensor scanned; ScanTensor(proto.bytes, scanned)) {
    return Tensor::OfFixedWidth(
        scanned.dtype, Shape(scanned.extents.data(), scanned.extents.data() + scanned.rank),
        {scanned.elements, proto.owner});
  }
  pb::Tensor parsed;
  if (!Parse(proto.bytes, parsed)) {
    return Problem{.code = "bad_tensor", .message = "a tensor that cannot be decoded."};
  }
  return DecodeTensor(parsed);
}

Result<Tensor> DecodeTensor(const pb::Tensor& proto) {
  const auto dtype = static_cast<DType>(proto.dtype());
  Shape shape;
  for (const auto& dimension : proto.tensor_shape().dim()) shape.push_back(dimension.size());
  const std::string& content = proto.tensor_content();
  if (dtype == DType::kString) {
    if (!content.empty()) return UnpackStrings(shape, content);
    return Tensor::OfStrings(shape, {proto.string_val().begin(), proto.string_val().end()});
  }
  std::string elements = content.empty() ? PackValueList(proto, dtype) : content;
  Result<Tensor> tensor = Tensor::OfFixedWidth(dtype, shape, SharedBytes::Own(std::move(elements)));
  if (tensor && !content.empty() && tensor->stored_size() != tensor->size()) {
    return WrongContent(shape, content);
  }
  return tensor;
}

bool IsPlaceholderTensor(Bytes proto) {
  constexpr size_t kLongestPlaceholder = 32;
  if (proto.size() > kLongestPlaceholder) return false;
  pb::Tensor parsed;
  return Parse(proto, parsed) && parsed.dtype() == 0;
}

}  // namespace loupe
