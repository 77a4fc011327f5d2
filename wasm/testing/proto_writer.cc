#include "testing/proto_writer.h"

#include <utility>

#include "io/wire.h"
#include "model/tensor/tensor_proto.h"

namespace loupe {
namespace {

void AppendVarint(std::string& out, uint64_t value) {
  for (; value >= 0x80; value >>= 7) out += static_cast<char>(value | 0x80);
  out += static_cast<char>(value);
}

}  // namespace

std::string& Proto::Begin(uint32_t key) {
  AppendVarint(fields_.emplace_back(), key);
  return fields_.back();
}

Proto& Proto::Int(uint32_t field, int64_t value) {
  AppendVarint(Begin(VarintField(field)), value);
  return *this;
}

Proto& Proto::Float(uint32_t field, float value) {
  AppendRaw(Begin(Fixed32Field(field)), value);
  return *this;
}

Proto& Proto::Double(uint32_t field, double value) {
  AppendRaw(Begin(Fixed64Field(field)), value);
  return *this;
}

Proto& Proto::Text(uint32_t field, Bytes value) {
  std::string& out = Begin(BytesField(field));
  AppendVarint(out, value.size());
  out += value;
  return *this;
}

Proto& Proto::Packed(uint32_t field, const std::vector<int64_t>& values) {
  std::string packed;
  for (const int64_t value : values) AppendVarint(packed, value);
  return Text(field, packed);
}

Proto& Proto::Scramble(Random& random) {
  if (!fields_.empty() && random.OneIn(12)) fields_.push_back(random.Pick(fields_));
  if (random.OneIn(30)) Int(15, 1);
  if (random.OneIn(30)) Text(1000, "unknown");
  if (random.OneIn(2)) {
    for (size_t i = fields_.size(); i > 1; --i) std::swap(fields_[i - 1], fields_[random.Below(i)]);
  }
  if (!fields_.empty() && random.OneIn(20)) fields_.pop_back();
  return *this;
}

std::string Proto::bytes() const {
  std::string joined;
  for (const std::string& field : fields_) joined += field;
  return joined;
}

Proto TensorHead(DType dtype, const Shape& shape) {
  Proto dimensions;
  for (const int64_t extent : shape) dimensions.Message(2, Proto().Int(1, extent));
  return Proto().Int(1, static_cast<int32_t>(dtype)).Message(2, dimensions);
}

Proto FloatProto(const Shape& shape, const std::vector<float>& elements) {
  return TensorHead(DType::kFloat32, shape).TextUnlessEmpty(5, Raw(elements));
}

Proto DoubleProto(const Shape& shape, const std::vector<double>& elements) {
  return TensorHead(DType::kFloat64, shape).TextUnlessEmpty(6, Raw(elements));
}

Tensor TensorFrom(const Proto& proto) { return *DecodeTensor(SharedBytes::Own(proto.bytes())); }

std::vector<double> NumbersOf(const Tensor& tensor) {
  std::vector<double> numbers(tensor.size());
  tensor.Widen(0, numbers);
  return numbers;
}

std::vector<std::string> StringsOf(const Tensor& tensor) {
  std::vector<std::string> strings(tensor.size());
  for (size_t i = 0; i < strings.size(); ++i) strings[i] = tensor.Element(i);
  return strings;
}

}  // namespace loupe
