#include "features/export/tensor_json.h"

#include <algorithm>

namespace loupe {
namespace {

constexpr uint64_t kElementsPerItem = 1024;

JsonStream& WriteReal(DTypeKind kind, double number, JsonStream& out) {
  if (kind == DTypeKind::kBool) return out.Raw(number != 0 ? "true" : "false");
  return kind == DTypeKind::kFloat ? out.Float(number) : out.Int(static_cast<int64_t>(number));
}

template <typename Part>
JsonStream& WriteComplex(const char* at, JsonStream& out) {
  return out.Raw("[").Float(Load<Part>(at)).Raw(",").Float(Load<Part>(at + sizeof(Part))).Raw("]");
}

JsonStream& WriteElement(const Tensor& tensor, uint64_t index, JsonStream& out) {
  const Bytes element = tensor.Element(index);
  switch (tensor.dtype()) {
    case DType::kString:
      return out.Base64(element);
    case DType::kInt64:
      return out.Int(Load<int64_t>(element.data()));
    case DType::kUint64:
      return out.Count(Load<uint64_t>(element.data()));
    case DType::kComplex64:
      return WriteComplex<float>(element.data(), out);
    case DType::kComplex128:
      return WriteComplex<double>(element.data(), out);
    default:
      return WriteReal(tensor.info().kind, tensor.Number(index), out);
  }
}

}  // namespace

JsonStream& WriteElements(const Tensor& tensor, JsonStream& out) {
  const auto write = [tensor](JsonStream& stream, uint64_t item) {
    const uint64_t first = item * kElementsPerItem;
    for (uint64_t i = first; i < std::min(tensor.size(), first + kElementsPerItem); ++i) {
      if (i > first) stream.Raw(",");
      WriteElement(tensor, i, stream);
    }
    return true;
  };
  if (tensor.size() > kElementsPerItem) {
    return out.ArrayLater((tensor.size() - 1) / kElementsPerItem + 1, write);
  }
  write(out.Raw("["), 0);
  return out.Raw("]");
}

JsonStream& WriteTensor(const Tensor& tensor, JsonStream& out) {
  out.Raw("{").Key("dtype").Text(tensor.info().name);
  out.Key("shape").Array(tensor.shape(), [&out](int64_t extent) { out.Int(extent); });
  return WriteElements(tensor, out.Key("values")).Raw("}");
}

JsonStream& WriteScalar(DType dtype, double number, JsonStream& out) {
  out.Raw(R"({"dtype":")").Raw(InfoOf(dtype).name).Raw(R"(","shape":[],"values":[)");
  return WriteReal(InfoOf(dtype).kind, number, out).Raw("]}");
}

}  // namespace loupe
