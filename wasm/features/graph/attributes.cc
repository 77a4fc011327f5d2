#include "features/graph/attributes.h"

#include <array>
#include <cstdio>
#include <cstdlib>
#include <utility>

#include "base/text.h"
#include "features/graph/captions.h"
#include "model/tensor/tensor_proto.h"
#include "proto/graph.pb.h"

namespace loupe::graph {
namespace {

constexpr size_t kMostItems = 32;
constexpr size_t kMostCharacters = 600;
constexpr uint64_t kMostElements = 8;

// With the fewest digits that give the same float32 back.
std::string FloatText(double value) {
  std::array<char, 40> text{};
  for (int digits = 6; digits <= 9; ++digits) {
    std::snprintf(text.data(), text.size(), "%.*g", digits, value);
    if (std::strtof(text.data(), nullptr) == static_cast<float>(value)) break;
  }
  const std::string spelled = text.data();
  if (spelled.ends_with("nan")) return "NaN";
  return spelled == "inf" ? "+Inf" : spelled == "-inf" ? "-Inf" : spelled;
}

// TensorFlow marks a reference to a variable by adding 100.
std::string TypeText(int32_t type) {
  constexpr int32_t kReference = 100;
  return type > kReference && type < 2 * kReference
             ? NameOf(static_cast<DType>(type - kReference)) + "_ref"
             : NameOf(static_cast<DType>(type));
}

class Items {
 public:
  void Add(const std::string& item) {
    if (++count_ <= kMostItems) text_ += (count_ == 1 ? "" : ", ") + item;
  }
  std::string Text() const {
    return "[" + text_ + (count_ > kMostItems ? ", … " + WithCommas(count_) + " in all]" : "]");
  }

 private:
  std::string text_;
  size_t count_ = 0;
};

std::string DimensionsText(const pb::Shape& shape) {
  if (shape.unknown_rank()) return "unknown rank";
  Items items;
  for (const auto& extent : shape.dim()) {
    items.Add(extent.size() < 0 ? "?" : std::to_string(extent.size()));
  }
  return items.Text();
}

std::string ElementText(const Tensor& tensor, uint64_t index) {
  if (tensor.dtype() == DType::kString) return '"' + Abridged(tensor.Element(index), 60) + '"';
  if (tensor.dtype() == DType::kInt64 && tensor.stored_size() > 0) {
    return std::to_string(Load<int64_t>(tensor.Element(index).data()));
  }
  const double number = tensor.Number(index);
  if (tensor.dtype() == DType::kBool) return number == 0 ? "false" : "true";
  if (tensor.info().kind == DTypeKind::kFloat) return FloatText(number);
  return std::to_string(static_cast<int64_t>(number));
}

std::string TensorText(Bytes proto) {
  const Result<Tensor> tensor = DecodeTensor(SharedBytes{proto});
  if (!tensor) return tensor.problem().message;
  const bool is_plain = tensor->dtype() == DType::kString ||
                        (tensor->info().is_real() && tensor->dtype() != DType::kUint64);
  if (!is_plain || tensor->shape().size() > 1 || tensor->size() > kMostElements) {
    return NameOf(tensor->dtype()) + " " + FormatShape(tensor->shape());
  }
  if (tensor->shape().empty()) return ElementText(*tensor, 0);
  Items items;
  for (uint64_t i = 0; i < tensor->size(); ++i) items.Add(ElementText(*tensor, i));
  return items.Text();
}

std::string ListText(const pb::Attribute::List& list) {
  Items items;
  for (const std::string& text : list.s()) items.Add(Abridged(text, 100));
  for (const int64_t number : list.i()) items.Add(std::to_string(number));
  for (const float number : list.f()) items.Add(FloatText(number));
  for (const bool flag : list.b()) items.Add(flag ? "true" : "false");
  for (const int32_t type : list.type()) items.Add(TypeText(type));
  for (const pb::Shape& shape : list.shape()) items.Add(DimensionsText(shape));
  for (const std::string& tensor : list.tensor()) items.Add(TensorText(tensor));
  for (const pb::FunctionCall& call : list.func()) items.Add(call.name());
  return items.Text();
}

}  // namespace

std::string TextOf(const pb::Attribute& attribute) {
  using Value = pb::Attribute::Value;
  const Value& value = attribute.value();
  switch (value.value_case()) {
    case Value::kList:
      return ListText(value.list());
    case Value::kS:
      return Abridged(value.s(), kMostCharacters);
    case Value::kI:
      return std::to_string(value.i());
    case Value::kF:
      return FloatText(value.f());
    case Value::kB:
      return value.b() ? "true" : "false";
    case Value::kType:
      return TypeText(value.type());
    case Value::kShape:
      return DimensionsText(value.shape());
    case Value::kTensor:
      return TensorText(value.tensor());
    case Value::kPlaceholder:
      return "$" + value.placeholder();
    case Value::kFunc:
      return value.func().name();
    case Value::VALUE_NOT_SET:
      break;
  }
  return "";
}

std::vector<std::string> FunctionsOf(const pb::Attribute& attribute) {
  std::vector<std::string> names;
  if (attribute.value().has_func()) names.push_back(attribute.value().func().name());
  for (const pb::FunctionCall& call : attribute.value().list().func()) names.push_back(call.name());
  return names;
}

std::string ConstantText(const pb::Node& node) {
  const bool is_torch = node.op() == "prim::Constant";
  if (!is_torch && node.op() != "Const" && node.op() != "HostConst") return "";
  for (const pb::Attribute& attribute : node.attr()) {
    if (attribute.key() != (is_torch ? "attr" : "value")) continue;
    std::string text = TextOf(attribute);
    if (!is_torch) return text;
    constexpr std::string_view kOpening = "{ value : ";
    if (text == "{}") return "None";
    if (!text.starts_with(kOpening) || !text.ends_with('}')) return text;
    return text.substr(kOpening.size(), text.size() - kOpening.size() - 1);
  }
  return "";
}

Result<Tensor> TensorIn(const pb::Attribute& attribute, std::shared_ptr<const void> owner) {
  return DecodeTensor(SharedBytes{attribute.value().tensor(), std::move(owner)});
}

}  // namespace loupe::graph
