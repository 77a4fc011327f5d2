#include "model/series/run.h"

#include <cmath>

namespace loupe {
namespace {

// The element of a real `dtype` that widens to `number`, of which there must be one.
std::string ElementFor(DType dtype, double number) {
  const DTypeInfo& info = InfoOf(dtype);
  std::string element;
  if (dtype == DType::kFloat64) {
    AppendRaw(element, number);
  } else if (dtype == DType::kFloat32) {
    AppendRaw(element, static_cast<float>(number));
  } else if (info.bytes > 2) {
    AppendRaw(element, number < 0 ? static_cast<uint64_t>(static_cast<int64_t>(number))
                                  : static_cast<uint64_t>(number));
  } else {
    // The narrow types have so few values that trying them all is quick, and needs no encoders.
    uint16_t bits = 0;
    for (; bits < UINT16_MAX; ++bits) {
      double widened = 0;
      info.widen(reinterpret_cast<const char*>(&bits), {&widened, 1});
      const bool is_same = widened == number && std::signbit(widened) == std::signbit(number);
      if (is_same || (std::isnan(widened) && std::isnan(number))) break;
    }
    AppendRaw(element, bits);
  }
  element.resize(info.bytes);
  return element;
}

}  // namespace

Result<Tensor> ReadPoint(const Run& run, const Series& series, uint32_t point) {
  if (const StoredValue* stored = series.Stored(point)) return run.ReadTensor(*stored);
  const DType dtype = series.ScalarDType(point);
  return Tensor::OfFixedWidth(dtype, {}, SharedBytes::Own(ElementFor(dtype, series.number(point))));
}

Problem WrongForm(const Tensor& tensor, const std::string& expected) {
  return {.code = "bad_summary",
          .message = "This value is " + NameOf(tensor.dtype()) + " " + FormatShape(tensor.shape()) +
                     ", and not " + expected + "."};
}

}  // namespace loupe
